#include "ptxsig/source.hpp"

#include <algorithm>
#include <deque>
#include <unordered_map>

#include "ptxsig/error.hpp"
#include "support/text.hpp"
#include "toolchain/libclang/declarations.hpp"
#include "types/name.hpp"

// Pairs declarations with kernels by their qualified names.
namespace ptxsig {

struct Source::State {
  std::vector<Module> modules;
  std::vector<std::string> paths;
  std::deque<Declarations> files;
  // For each kernel, its declaration in each file that has one.
  struct Claim {
    const Declarations* file;
    const Prototype* prototype;
  };
  std::unordered_map<const Entry*, std::vector<Claim>> by_entry;
  Findings missing;
  TypeTable types;

  void pair(const Kernel& kernel, Claim claim) {
    for (const Definition& definition : kernel.definitions()) by_entry[definition.entry].push_back(claim);
  }

  [[nodiscard]] std::span<const Claim> claims_on(const Kernel& kernel) const {
    const auto found = by_entry.find(kernel.definitions().front().entry);
    return found != by_entry.end() ? std::span(found->second) : std::span<const Claim>();
  }

  // Pairs the declaration with a kernel of its name in each module; false where its file has taken them all.
  bool take(Claim claim, bool must_fit) {
    bool has_taken = false;
    for (const Module& module : modules) {
      const Kernel* best = nullptr;
      std::ptrdiff_t fewest = 0;
      const std::vector<Kernel> named = module.find("::" + claim.prototype->name);
      for (const Kernel& kernel : named) {
        if (is_template(kernel) || std::ranges::count(claims_on(kernel), claim.file, &Claim::file) != 0) continue;
        const Findings findings = kernel.check(*claim.prototype);
        // Another file's kernel of the same name, which that file's declaration fits.
        const bool is_elsewhere = modules.size() > 1 && !claims_on(kernel).empty();
        if ((must_fit || is_elsewhere) && has_errors(findings)) continue;
        const std::ptrdiff_t faults =
            std::ssize(findings) - std::ranges::count(findings, Severity::note, &Finding::severity);
        if (best == nullptr || faults < fewest) std::tie(best, fewest) = std::pair(&kernel, faults);
      }
      if (best != nullptr) pair(*best, claim);
      has_taken = has_taken || best != nullptr;
    }
    return has_taken;
  }

  // Overloads that fit choose first, and kernels before the host functions that share their names.
  void pair_functions() {
    std::vector<std::pair<const Declarations*, const Declaration*>> open;
    for (const Declarations& file : files) {
      for (const Declaration& declaration : file.functions) open.emplace_back(&file, &declaration);
    }
    for (const bool is_global : {true, false}) {
      for (const bool must_fit : {true, false}) {
        std::erase_if(open, [&](const auto& item) {
          return item.second->is_global == is_global && take({item.first, &item.second->prototype}, must_fit);
        });
      }
    }
    for (const auto& [file, declaration] : open) {
      if (!declaration->is_required) continue;
      const Prototype& prototype = declaration->prototype;
      const std::string holder = modules.size() == 1 ? modules.front().source() + " has no" : "no module has the";
      missing.emplace_back(Rule::kernel_missing, prototype.name,
                           fmt::format("{} kernel {}, which the source declares", holder, backquoted(prototype.name)),
                           prototype.location, "build it again, with the same -D options as here");
    }
  }
};

Source Source::read(std::span<const std::string> paths, std::span<const Module> modules, const SourceOptions& options) {
  const auto state = std::make_shared<State>();
  state->modules.assign(modules.begin(), modules.end());
  state->paths.assign(paths.begin(), paths.end());
  std::vector<Kernel> kernels;
  for (const Module& module : modules) std::ranges::move(module.kernels(), std::back_inserter(kernels));

  for (const std::string& path : paths) {
    const Declarations& file = state->files.emplace_back(read_declarations(path, kernels, options));
    for (const auto& [index, prototype] : file.instances) state->pair(kernels[index], {&file, &prototype});
    state->types.insert(file.types.begin(), file.types.end());
  }
  state->pair_functions();
  return Source(state);
}

const Prototype* Source::declaration_of(const Kernel& kernel) const {
  const auto claims = state_->claims_on(kernel);
  return claims.empty() ? nullptr : claims.front().prototype;
}

Kernel Source::refine(const Kernel& kernel) const {
  Kernel refined = kernel;
  for (const State::Claim& claim : state_->claims_on(kernel)) refined = refined.with(*claim.prototype);
  return refined;
}

CheckReport Source::check(std::span<const Kernel> kernels) const {
  CheckReport report;
  for (const Kernel& kernel : kernels) {
    // Each further file is checked against what the earlier ones showed, fields included.
    Kernel known = kernel;
    for (const State::Claim& claim : state_->claims_on(kernel)) {
      Findings findings = known.check(*claim.prototype);
      if (!has_errors(findings)) known = known.with(*claim.prototype);
      std::ranges::move(findings, std::back_inserter(report.findings));
    }
    if (declaration_of(kernel) != nullptr) {
      ++report.checked;
      continue;
    }
    report.undeclared.push_back(kernel.name());
    const Definition& lead = kernel.definitions().front();
    const char* const reason = cxx::is_unspeakable(kernel.name()) ? "source code cannot name this instantiation"
                                                                  : "the source has no declaration of it";
    report.findings.emplace_back(Rule::not_checked, kernel.name(),
                                 fmt::format("{}: {}", elided(kernel.name(), 120), reason),
                                 lead.image->locate(lead.entry->position));
  }
  if (report.checked == 0) {
    const std::string files = joined(state_->paths, ", ");
    report.findings.emplace_back(Rule::nothing_checked, "",
                                 fmt::format("no kernel was checked: {} declares none of them", files),
                                 Location{state_->paths.empty() ? "" : state_->paths.front()},
                                 "give the file that declares the kernels, with its -I and -D options");
  }
  sort_findings(report.findings);
  return report;
}

const Findings& Source::missing_kernels() const noexcept { return state_->missing; }

const TypeTable& Source::types() const noexcept { return state_->types; }

}  // namespace ptxsig
