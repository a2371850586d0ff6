#include "checks/caller/caller.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "checks/caller/common_form.hpp"
#include "checks/caller/pairing_key.hpp"
#include "checks/caller/program_types.hpp"
#include "checks/interface.hpp"
#include "signature/doubts.hpp"
#include "support/text.hpp"
#include "types/identifier.hpp"
#include "types/judge.hpp"
#include "types/type.hpp"

// Pairs a program's own copies of structs with the kernels', and compares them.
namespace ptxsig {
namespace {

bool is_worth_pairing(const Type& type) {
  const bool is_class = type.kind == Kind::structure || type.kind == Kind::vector || type.kind == Kind::opaque;
  return type.is_named() && (is_class || type.role == Role::enumeration);
}

// A line for each field, or enumerator.
std::vector<std::string> layout_of(const Type& type) {
  std::vector<Field> fields = type.is_partial() ? std::vector<Field>() : type.fields;
  std::ranges::stable_sort(fields, {}, &Field::offset);
  std::vector<std::string> lines;
  lines.reserve(fields.size() + type.enumerators.size());
  for (const Field& field : fields) lines.push_back(layout_line(field));
  for (const auto& [name, value] : type.enumerators) lines.push_back(fmt::format("{:>4}  {}", value, name));
  return lines;
}

std::string description_of(const Type& type) { return fmt::format("{}\n{}", type.size, joined(layout_of(type), "\n")); }

std::size_t shared_field_names(const Type& a, const Type& b) {
  std::set<std::string> names;
  for (const Field& field : a.fields) names.insert(folded(field.name));
  return static_cast<std::size_t>(
      std::ranges::count_if(b.fields, [&](const Field& field) { return names.contains(folded(field.name)); }));
}

bool has_bit_fields(const Type& type) {
  return std::ranges::any_of(type.fields, [](const Field& field) {
    return narrowed_width(field) != 0 || has_bit_fields(without_arrays(*field.type));
  });
}

std::string fix_for(const Type& kernel, CallerLanguage language) {
  const std::string bits = std::to_string(kernel.size * 8);
  const bool is_enum = kernel.role == Role::enumeration;
  const bool is_over_aligned = kernel.align > sizeof(std::uint64_t);
  const std::string fields = "give the fields the kernel's order and types";
  if (language == CallerLanguage::rust) {
    if (is_enum)
      return fmt::format("write #[repr({}{})], and give the variants the kernel's values",
                         kernel.sign == Sign::is_unsigned ? 'u' : 'i', bits);
    return fmt::format("write #[repr(C{})], and {}", is_over_aligned ? fmt::format(", align({})", kernel.align) : "",
                       fields);
  }
  if (language == CallerLanguage::go)
    return is_enum ? fmt::format("base it on int{}", bits)
                   : fields + " (C's int is int32), with `_ [N]byte` for padding that Go does not add";
  if (is_enum) return fmt::format("base it on int{}_t, and give it the kernel's values", bits);
  return fields + (is_over_aligned ? fmt::format(", and write alignas({})", kernel.align) : "");
}

class CallerCheck {
 public:
  CallerCheck(const Interface& interface, CheckReport& report) : roots_(interface.outermost_types()), report_(report) {
    for (const Type* type : reachable_types(roots_)) {
      if (is_worth_pairing(*type)) kernel_types_[type->name].try_emplace(description_of(*type), type);
    }
    std::map<std::string, std::set<std::string>> instances;
    for (auto& [name, layouts] : kernel_types_) {
      // Another kernel may know more of the same class.
      const auto fullness = [](const auto& layout) {
        return std::pair(!layout_of(*layout.second).empty(), layout.second->size != 0);
      };
      const auto most = fullness(*std::ranges::max_element(layouts, {}, fullness));
      std::erase_if(layouts, [&](const auto& layout) { return fullness(layout) != most; });
      const std::string key = pairing_key(name);
      for (const std::string& each : {key, replaced(key, " ", ""), folded(identifier_for(name))})
        names_by_key_[each].insert(name);
      instances[key.substr(0, key.find(' '))].insert(name);
    }
    // A language with no templates has one struct for a template's only instance.
    for (const auto& [word, names] : instances) {
      if (names.size() == 1) names_by_key_.try_emplace(word, names);
    }
  }

  void check(const std::string& path) {
    const auto is_wanted = [&](const std::string& name) { return names_by_key_.contains(pairing_key(name)); };
    std::map<std::string, std::map<std::string, ProgramType>>
        copies;  // By the kernel's name, and once for each layout.
    for (const ProgramType& copy : program_types(path, is_wanted)) {
      for (const std::string& name : names_for(copy))
        copies[name].try_emplace(copy.name + description_of(*copy.type), copy);
    }
    for (const auto& [name, candidates] : copies) {
      for (const auto& [description, type] : kernel_types_.at(name)) compare_with_all(*type, candidates, path);
    }
    if (!copies.empty()) return;
    const std::string message = kernel_types_.empty()
                                    ? "the kernels have no struct or enum of a known name, so nothing was checked"
                                    : fmt::format("{} has no type named like {}, so nothing was checked",
                                                  printable(path), some_of(unpaired(false), kernel_types_.size()));
    report_.findings.emplace_back(
        Rule::nothing_checked, "", message, Location{path},
        kernel_types_.empty() ? "give the kernels' source"
                              : "a type is in the debug information only where the program "
                                "uses it, and only in full (-g, or `debug = 2`), with no split DWARF or type units",
        kernel_types_.empty() ? Setting::source : Setting::none);
  }

  void finish() {
    append(report_.findings, doubts_.notes());
    const std::vector<std::string> names = unpaired(true);
    if (!names.empty() && !report_.paired.empty())
      report_.findings.emplace_back(Rule::not_checked, "",
                                    fmt::format("no caller has a type named like {}", some_of(names, names.size())));
  }

 private:
  // Of several namespaces' classes of one name, those that it resembles most.
  [[nodiscard]] std::vector<std::string> names_for(const ProgramType& copy) const {
    const std::set<std::string>& all = names_by_key_.at(pairing_key(copy.name));
    const auto likeness = [&](const std::string& name) {
      const Type& type = *kernel_types_.at(name).begin()->second;
      return std::pair(name == copy.name, shared_field_names(type, *copy.type));
    };
    const auto most = likeness(*std::ranges::max_element(all, {}, likeness));
    std::vector<std::string> names;
    std::ranges::copy_if(all, std::back_inserter(names), [&](const std::string& name) {
      // A number that happens to have a struct's name is no copy of it.
      const bool is_number = copy.type->kind == Kind::integer || copy.type->kind == Kind::floating;
      return likeness(name) == most && (!is_number || kernel_types_.at(name).begin()->second->kind == Kind::integer);
    });
    return names;
  }

  [[nodiscard]] std::vector<std::string> unpaired(bool leaves_out_paired) const {
    std::vector<std::string> names;
    for (const auto& [name, layouts] : kernel_types_) {
      const bool is_cudas_own = layouts.begin()->second->kind == Kind::vector;
      if (!leaves_out_paired || (!paired_.contains(name) && !is_cudas_own)) names.push_back(name);
    }
    return names;
  }

  // Where one copy has some of the fields' names, another that has none is only a namesake from some library.
  void compare_with_all(const Type& kernel, const std::map<std::string, ProgramType>& copies, const std::string& path) {
    const auto resembles = [&](const auto& copy) { return shared_field_names(kernel, *copy.second.type) != 0; };
    const bool has_likeness = std::ranges::any_of(copies, resembles);
    for (const auto& copy : copies) {
      if (!has_likeness || resembles(copy)) compare(kernel, copy.second, path);
    }
  }

  void compare(const Type& kernel, const ProgramType& copy, const std::string& path) {
    kept_.push_back(copy.type);
    if (paired_.insert(kernel.name).second || report_.paired.back().caller != copy.name)
      report_.paired.push_back({kernel.name, copy.name});
    const auto doubt = [&](std::string_view cause) {
      doubts_.add(cause, {.name = kernel.name, .symbol = kernel.name, .noun = "type"}, [&] { return Location{path}; });
    };
    if (kernel.size == 0) return doubt("only its name is known on the kernel's side");
    const bool is_c = copy.language == CallerLanguage::c;
    std::string difference;
    if (kernel.size != copy.type->size) {
      difference =
          fmt::format("the kernel's has {}, and the caller's {}", counted(kernel.size, "byte"), copy.type->size);
    } else if (has_bit_fields(kernel) && !has_bit_fields(*copy.type)) {
      return doubt("it has bit-fields, which the caller's copy does not, so only its size was compared");
    } else {
      const Verdict verdict = judge_.types(kernels_form_.of(kernel, is_c), callers_form_.of(*copy.type, is_c));
      if (verdict.other_sign)
        report_.findings.emplace_back(
            Rule::param_sign, kernel.name,
            fmt::format("{}: an integer has the other sign in {}", shown_name(kernel.name), backquoted(copy.name)),
            Location{path});
      if (verdict.outcome() == Verdict::Outcome::unproven) doubt(to_string(verdict.doubt));
      if (!kernel.enumerators.empty() && copy.type->enumerators.empty())
        doubt("the caller's is a plain integer, whose constants were not compared");
      if (!verdict.is_different()) return;
      difference = verdict.detail.empty() ? "its bytes mean something else" : verdict.detail;
    }
    Finding& finding = report_.findings.emplace_back(
        Rule::caller_layout, kernel.name,
        fmt::format("{} differs from {}: {}", backquoted(copy.name), backquoted(kernel.name), difference),
        Location{path}, fix_for(kernel, copy.language));
    add_layout(finding, "kernel", kernel.name, kernel);
    add_layout(finding, "caller", copy.name, *copy.type);
  }

  static void add_layout(Finding& finding, const char* label, const std::string& name, const Type& type) {
    constexpr std::size_t most_lines = 64;
    finding.excerpts.push_back({.label = label, .text = fmt::format("{}: {}", name, counted(type.size, "byte"))});
    const std::vector<std::string> lines = layout_of(type);
    for (const std::string& text : std::span(lines).first(std::min(lines.size(), most_lines)))
      finding.excerpts.push_back({.text = text});
  }

  std::vector<TypeRef> roots_;
  CheckReport& report_;
  std::map<std::string, std::map<std::string, const Type*>> kernel_types_;  // By name, and once for each layout.
  std::map<std::string, std::set<std::string>> names_by_key_;
  std::set<std::string> paired_;
  std::vector<TypeRef> kept_;  // The judge remembers types by address.
  CommonForm kernels_form_{CommonForm::Side::kernel};
  CommonForm callers_form_{CommonForm::Side::caller};
  Judge judge_;
  Doubts doubts_;
};

}  // namespace

void check_callers(const Inputs& inputs, const Request& request, CheckReport& report) {
  Interface interface = interface_of(inputs, request);
  CallerCheck check(interface, report);
  for (const std::string& path : request.callers) check.check(path);
  check.finish();
}

}  // namespace ptxsig
