#include "signature/source/claims.hpp"

#include <algorithm>
#include <functional>
#include <map>

#include "signature/check_prototype.hpp"
#include "signature/definitions.hpp"
#include "signature/state.hpp"
#include "support/folders.hpp"
#include "support/matching.hpp"
#include "support/text.hpp"
#include "types/demangle.hpp"

namespace ptxsig {
namespace {

// A translation unit, by its module's name and its number there.
using UnitKey = std::pair<std::string_view, std::uint32_t>;
using Overloads = std::vector<const Declaration*>;

// All that has one qualified name.
struct Namesakes {
  std::map<UnitKey, std::vector<Kernel>> units;  // With what the files so far have said of each kernel.
  std::map<const Reading*, Overloads> files;
};

// How much of its name a build took from a source file: a.cu becomes a.ptx, a.cu.o or a_sm90.cubin. 0 for none.
std::size_t shared_stem(std::string_view source, const Definition& definition) {
  // nvcc writes the whole name into the symbols of anonymous namespaces, and of `static` kernels under -rdc: _4_a_cu_.
  std::string mark(file_name(source));
  std::ranges::replace_if(mark, std::not_fn(is_word_char), '_');
  if (contains(definition.entry->symbol, fmt::format("_{}_{}_", mark.size(), mark))) return mark.size();

  const Image& image = *definition.image;
  const std::string_view built = file_name(image.unit.name.empty() ? image.source : image.unit.name);
  const std::string_view stem = file_name(source).substr(0, file_name(source).rfind('.'));
  if (!built.starts_with(stem) || built.size() == stem.size()) return 0;
  return contains("._-", built.substr(stem.size(), 1)) ? stem.size() : 0;
}

std::string spelling_in_any_build(std::string_view symbol) {
  const std::string stable = cxx::stable_symbol(symbol);
  return stable.empty() ? cxx::stable_declaration(symbol) : stable;
}

bool defines_kernel(const Reading& file, const Overloads& overloads) {
  const auto is_defined_kernel = [](const Declaration* d) { return d->is_global && d->is_definition; };
  return file.path.ends_with(".cu") && std::ranges::any_of(overloads, is_defined_kernel);
}

struct Match {
  const Declaration* declaration;
  Kernel* kernel;
  bool fits;
};

// One file's overloads with one unit's. Kernels choose before the host functions that share their names.
std::vector<Match> match_overloads(const Overloads& overloads, std::vector<Kernel>& kernels) {
  std::vector<Match> matches;
  const auto cost = [](const Declaration* declaration, const Kernel* kernel) {
    return misfit(*kernel, declaration->prototype);
  };
  const auto add = [&](const Declaration* declaration, Kernel* kernel) {
    matches.push_back({declaration, kernel, cost(declaration, kernel).errors == 0});
  };
  std::multimap<std::string, Kernel*> open;
  for (Kernel& kernel : kernels) open.emplace(spelling_in_any_build(kernel.symbol()), &kernel);
  Overloads globals;
  Overloads host_functions;
  for (const Declaration* declaration : overloads) {
    if (const auto same = open.extract(spelling_in_any_build(declaration->symbol))) {
      add(declaration, same.mapped());
    } else {
      Overloads& unmatched = declaration->is_global ? globals : host_functions;
      unmatched.push_back(declaration);
    }
  }
  std::vector<Kernel*> rest;
  for (const auto& [symbol, kernel] : open) rest.push_back(kernel);
  for (Overloads* declarations : {&globals, &host_functions}) {
    for (const auto& [declaration, kernel] : take_cheapest_pairs(*declarations, rest, cost)) add(declaration, kernel);
  }
  return matches;
}

class Pairer {
 public:
  Pairer(std::span<const Reading* const> files, std::span<const Kernel> kernels) {
    for (const Reading* file : files) {
      for (const Declaration& declaration : file->functions)
        by_name_[to_string(*declaration.name)].files[file].push_back(&declaration);
    }
    for (const Kernel& kernel : kernels) {
      const auto named = by_name_.find(to_string(*cxx::structured_name(kernel.symbol())));
      const Image& image = *kernel.definitions().front().image;
      if (named != by_name_.end()) named->second.units[{image.source, image.unit.number}].push_back(kernel);
    }
    for (const auto& [name, namesakes] : by_name_) {
      for (const auto& [file, overloads] : namesakes.files) {
        for (const auto& [unit, members] : namesakes.units) ++shared_names_[{file, unit}];
      }
    }
  }

  Claims run() && {
    for (auto& [name, namesakes] : by_name_) {
      const Likenesses likenesses = likenesses_of(namesakes);
      for (const bool is_definer : {true, false}) {
        for (const auto& [file, overloads] : namesakes.files) {
          if (defines_kernel(*file, overloads) == is_definer) place(*file, namesakes, likenesses);
        }
      }
    }
    return std::move(claims_);
  }

 private:
  // How likely it is that a unit was built from a file: by name, or else by fit and by the kernels that they share.
  using Likeness = std::tuple<std::size_t, bool, std::size_t>;

  // Only for a name that several units have, and the files that define it.
  struct Likenesses {
    std::map<std::pair<const Reading*, UnitKey>, Likeness> of_pair;
    std::map<const Reading*, Likeness> best_of_file;
    std::map<UnitKey, std::pair<Likeness, std::vector<const Reading*>>> best_of_unit;
  };

  Likenesses likenesses_of(Namesakes& namesakes) {
    Likenesses all;
    if (namesakes.units.size() < 2) return all;
    const auto definer_count =
        std::ranges::count_if(namesakes.files, [](const auto& f) { return defines_kernel(*f.first, f.second); });
    for (const auto& [file, overloads] : namesakes.files) {
      if (!defines_kernel(*file, overloads)) continue;
      for (auto& [unit, kernels] : namesakes.units) {
        const Definition& lead = kernels.front().definitions().front();
        Likeness likeness{shared_stem(file->path, lead), true, 0};
        if (std::get<0>(likeness) == 0) {
          // With one definition of an external kernel, a unit that does not fit is stale, and not another file's.
          const bool must_be_its_own = definer_count == 1 && lead.entry->linkage != Linkage::internal;
          likeness = {0, must_be_its_own || std::ranges::any_of(match_overloads(overloads, kernels), &Match::fits),
                      shared_names_[{file, unit}]};
        }
        all.of_pair[{file, unit}] = likeness;
        all.best_of_file[file] = std::max(all.best_of_file[file], likeness);
        auto& [best, files] = all.best_of_unit[unit];
        if (likeness > best) files.clear();
        if (likeness >= best) files.push_back(file);
        best = std::max(best, likeness);
      }
    }
    return all;
  }

  // An archive may hold the objects of a/k.cu and b/k.cu under one name, each with a `static` kernel of its own.
  static bool has_namesake(const UnitKey& unit, const Namesakes& namesakes) {
    const Definition& own = namesakes.units.at(unit).front().definitions().front();
    if (own.entry->linkage != Linkage::internal || own.image->unit.name.empty()) return false;
    return std::ranges::any_of(namesakes.units, [&](const auto& other) {
      const Image& image = *other.second.front().definitions().front().image;
      return other.first != unit && other.first.first == unit.first && image.unit.name == own.image->unit.name;
    });
  }

  // Whether a file's declarations are for a unit. A header's are for all, and a definition only for its own.
  bool is_for(const Reading& file, const UnitKey& unit, Namesakes& namesakes, const Likenesses& likenesses) {
    const auto pair = likenesses.of_pair.find({&file, unit});
    if (pair == likenesses.of_pair.end()) return true;
    const auto& [best, rivals] = likenesses.best_of_unit.at(unit);
    if (pair->second != best || pair->second != likenesses.best_of_file.at(&file)) return false;

    const Overloads& own = namesakes.files[&file];
    const auto agrees = [&](const Reading* rival) {
      if (likenesses.best_of_file.at(rival) != best) return true;  // It is another unit's.
      const std::vector<Param>& ours = own.front()->prototype.params;
      const std::vector<Param>& theirs = namesakes.files[rival].front()->prototype.params;
      Judge judge;
      return misfit(ours, theirs, judge).errors == 0 &&
             std::ranges::equal(ours, theirs, {}, &Param::name, &Param::name);
    };
    if (std::ranges::all_of(rivals, agrees) && !has_namesake(unit, namesakes)) return true;
    claims_.placed.insert(own.begin(), own.end());
    for (const Kernel& kernel : namesakes.units[unit]) claims_.disputed.insert(kernel.definitions().front().entry);
    return false;
  }

  void place(const Reading& file, Namesakes& namesakes, const Likenesses& likenesses) {
    std::vector<Match> matches;
    for (auto& [unit, kernels] : namesakes.units) {
      if (is_for(file, unit, namesakes, likenesses))
        std::ranges::copy(match_overloads(namesakes.files[&file], kernels), std::back_inserter(matches));
    }
    std::map<const Declaration*, std::string> fitting_symbols;
    for (const Match& match : matches) {
      if (match.fits) fitting_symbols.emplace(match.declaration, match.kernel->symbol());
    }
    for (const auto& [declaration, kernel, fits] : matches) {
      // What fits one kernel does not accuse another overload, nor a namesake that has a declaration of its own.
      const auto fitting = fitting_symbols.find(declaration);
      const bool is_for_another = !fits && fitting != fitting_symbols.end() &&
                                  (fitting->second != kernel->symbol() || !claims_.on(*kernel).empty());
      if (is_for_another) continue;
      claims_.placed.insert(declaration);
      const auto is_its_first_view = [&](const Claim& claim) {
        return claim.file->path == file.path && claim.file->view != file.view;
      };
      const bool is_second_view = std::ranges::any_of(claims_.on(*kernel), is_its_first_view);
      for (const Definition& definition : kernel->definitions())
        claims_.by_entry[definition.entry].push_back({&file, declaration, is_second_view});
      if (fits && namesakes.files.size() > 1 && !has_errors(kernel->check(declaration->prototype)))
        *kernel = kernel->with(declaration->prototype);
    }
  }

  std::map<std::string, Namesakes> by_name_;
  std::map<std::pair<const Reading*, UnitKey>, std::size_t> shared_names_;
  Claims claims_;
};

}  // namespace

std::span<const Claim> Claims::on(const Definition& definition) const {
  const auto found = by_entry.find(definition.entry);
  return found != by_entry.end() ? std::span(found->second) : std::span<const Claim>();
}

std::span<const Claim> Claims::on(const Kernel& kernel) const {
  const Definition* loaded = kernel.gpu() ? best_for(kernel.definitions(), kernel.gpu()) : nullptr;
  if (loaded != nullptr && !on(*loaded).empty()) return on(*loaded);
  for (const Definition& definition : kernel.definitions()) {
    if (!on(definition).empty()) return on(definition);
  }
  return {};
}

// The images that the same files hold for are paired together.
Claims pair_declarations(std::span<const Reading> files, std::span<const Kernel> kernels) {
  using Files = std::vector<const Reading*>;
  std::map<Files, std::vector<Kernel>> groups;
  std::unordered_map<const Image*, std::vector<Kernel>*> group_of;
  for (const Kernel& kernel : kernels) {
    std::map<std::vector<Kernel>*, std::vector<Definition>> parts;
    for (const Definition& definition : kernel.definitions()) {
      std::vector<Kernel>*& group = group_of[definition.image];
      if (group == nullptr) {
        Files holding;
        for (const Reading& file : files) {
          if (file.scope.has(definition.image)) holding.push_back(&file);
        }
        group = &groups[holding];
      }
      parts[group].push_back(definition);
    }
    for (auto& [group, definitions] : parts)
      group->push_back(parts.size() == 1 ? kernel : part_of(kernel, std::move(definitions)));
  }

  Claims all;
  for (const auto& [holding, members] : groups) {
    Claims claims = Pairer(holding, members).run();
    all.by_entry.merge(claims.by_entry);
    all.placed.merge(claims.placed);
    all.disputed.merge(claims.disputed);
  }
  return all;
}

}  // namespace ptxsig
