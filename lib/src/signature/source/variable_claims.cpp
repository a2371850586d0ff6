#include "signature/source/variable_claims.hpp"

#include <algorithm>
#include <map>

#include "ptxsig/error.hpp"
#include "signature/doubts.hpp"
#include "signature/state.hpp"
#include "support/text.hpp"
#include "types/judge.hpp"

namespace ptxsig {
namespace {

using Declared = std::pair<const Reading*, const VariableDeclaration*>;

// The files that are known to be a unit's, as they declare one of its kernels.
std::set<const Reading*> files_of_unit(const Module& module, const Unit& unit, const Claims& claims) {
  std::set<const Reading*> files;
  for (const Image& image : module.images()) {
    if (image.unit.number != unit.number) continue;
    for (const Entry& entry : image.entries) {
      for (const Claim& claim : claims.on({&image, &entry})) files.insert(claim.file);
    }
  }
  return files;
}

bool has_several_definitions(std::span<const Declared> declared) {
  std::set<std::string_view> paths;
  for (const auto& [file, declaration] : declared) {
    if (declaration->is_definition) paths.insert(declaration->location.file);
  }
  return paths.size() > 1;
}

Findings check_variable(const VariableRef& variable, std::span<const VariableDeclaration* const> declarations,
                        Doubts& doubts) {
  Findings findings;
  TypeRef known = type_of(variable);
  for (const VariableDeclaration* declaration : declarations) {
    const TypeRef& type = declaration->type;
    const auto report = [&](Rule rule, std::string_view text) {
      findings.emplace_back(rule, declaration->name,
                            fmt::format("the variable {} {}", backquoted(declaration->name), text),
                            declaration->location,
                            declaration->is_definition ? "build it again, with the same defines as here"
                                                       : "declare it as the device does");
    };
    if (type->size != 0 && type->size != variable.variable->size) {
      report(Rule::variable_size, fmt::format("has {} on the device, and {} in the source",
                                              counted(variable.variable->size, "byte"), type->size));
      continue;
    }
    Judge judge;
    Verdict verdict{.doubt = Doubt::size_only};
    if (known && type->size != 0) verdict = judge.types(*known, *type);
    // `extern float table[];`
    if (known && type->size == 0 && type->kind == Kind::array && known->kind == Kind::array)
      verdict = judge.types(*known->element, *type->element);
    if (verdict.is_different()) {
      report(Rule::variable_type, verdict.detail.empty()
                                      ? fmt::format("is {} on the device, and {} in the source",
                                                    backquoted(to_string(*known)), backquoted(to_string(*type)))
                                      : "differs: " + verdict.detail);
    } else if (verdict.other_sign) {
      report(Rule::variable_type, "has another sign on the device than in the source");
      findings.back().severity = Severity::warning;
    } else if (verdict.outcome() == Verdict::Outcome::unproven && (known || declarations.size() == 1)) {
      doubts.add(to_string(verdict.doubt), {.name = declaration->name, .symbol = declaration->name, .noun = "variable"},
                 [&] { return declaration->location; });
    }
    if (!known && type->size != 0) known = type;
  }
  return findings;
}

}  // namespace

VariableClaims::VariableClaims(std::span<const Reading> files, std::span<const Module> modules,
                               const Claims& kernel_claims) {
  std::map<std::string, std::vector<Declared>> declared;
  for (const Reading& file : files) {
    for (const VariableDeclaration& variable : file.variables) declared[variable.name].emplace_back(&file, &variable);
  }
  if (declared.empty()) return;

  std::map<std::string, std::vector<std::pair<const Module*, std::span<const VariableRef>>>> namesakes;
  for (const Module& module : modules) {
    for (const std::vector<VariableRef>& builds : module_state(module).variables().definitions) {
      std::string name = variable_name(*builds.front().variable);
      if (declared.contains(name)) namesakes[std::move(name)].emplace_back(&module, builds);
    }
  }
  std::map<std::pair<const Module*, std::uint32_t>, std::set<const Reading*>> files_by_unit;
  for (const auto& [name, variables] : namesakes) {
    std::vector<Declared>& candidates = declared[name];
    std::ranges::stable_partition(candidates, [](const Declared& each) { return each.second->is_definition; });
    // Any number of files may have a `static` variable by one name.
    const bool is_shared_name = variables.size() > 1 || has_several_definitions(candidates);
    for (const auto& [module, builds] : variables) {
      const Unit& unit = builds.front().image->unit;
      const std::pair key(module, unit.number);
      if (is_shared_name && !files_by_unit.contains(key))
        files_by_unit.emplace(key, files_of_unit(*module, unit, kernel_claims));
      for (const VariableRef& build : builds) {
        for (const auto& [file, declaration] : candidates) {
          if (file->scope.has(build.image) && (!is_shared_name || files_by_unit.at(key).contains(file)))
            by_variable_[build.variable].push_back(declaration);
        }
        if (by_variable_.contains(build.variable)) in_order_.push_back(build);
      }
    }
  }
}

TypeRef VariableClaims::type_of(const VariableRef& variable) const {
  const auto found = by_variable_.find(variable.variable);
  TypeRef own = ptxsig::type_of(variable);
  if (found == by_variable_.end()) return own;
  Doubts unsaid;
  if (Findings findings = check_variable(variable, found->second, unsaid); has_errors(findings))
    throw Error(ErrorCode::mismatch, std::move(findings));
  const VariableDeclaration& first = *found->second.front();
  return first.type->size != 0 && (first.is_definition || !own) ? first.type : own;
}

Findings VariableClaims::check() const {
  Findings findings;
  Doubts doubts;
  std::set<std::string> said;  // Each build of a variable mostly has the same faults.
  for (const VariableRef& variable : in_order_) {
    for (Finding& finding : check_variable(variable, by_variable_.at(variable.variable), doubts)) {
      if (said.insert(to_string(finding)).second) findings.push_back(std::move(finding));
    }
  }
  append(findings, doubts.notes());
  return findings;
}

}  // namespace ptxsig
