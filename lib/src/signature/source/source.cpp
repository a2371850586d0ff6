#include "ptxsig/source.hpp"

#include <algorithm>

#include "ptxsig/error.hpp"
#include "signature/check_prototype.hpp"
#include "signature/definitions.hpp"
#include "signature/source/variable_claims.hpp"
#include "signature/state.hpp"
#include "support/text.hpp"
#include "types/stable_name.hpp"

// Source files as a provider of evidence.
namespace ptxsig {

namespace {

bool declare_the_same(const Claim& a, const Claim& b) {
  const std::vector<Param>& ours = a.declaration->prototype.params;
  const std::vector<Param>& theirs = b.declaration->prototype.params;
  Judge judge;
  return a.declaration == b.declaration || std::ranges::equal(ours, theirs, [&](const Param& one, const Param& other) {
           const Verdict verdict = judge.types(*one.type, *other.type);
           return one.name == other.name && !verdict.is_different() && !verdict.other_sign;
         });
}

// Only warnings, since the header may be the device's alone.
Findings check_hosts_view(const Kernel& kernel, const Claim& claim) {
  Findings findings = kernel.check(claim.declaration->prototype);
  std::erase_if(findings, [](const Finding& finding) { return finding.severity != Severity::error; });
  for (Finding& finding : findings) {
    finding.severity = Severity::warning;
    finding.message += " (as host code sees the header)";
    finding.help = "let no parameter's type depend on __CUDA_ARCH__, __NVCC__ or the host compiler's flags";
  }
  return findings;
}

}  // namespace

struct Source::State {
  std::vector<Module> modules;  // The claims point into them.
  std::vector<Kernel> kernels;
  std::vector<Reading> files;
  Claims claims;
  VariableClaims variables;
  Findings doubts;
  Findings coverage;
  Findings missing;
  TypeTable types;

  void report_missing(const Reading& file) {
    const std::string holder = modules.size() == 1 ? modules.front().source() + " has no" : "no module has the";
    for (const Declaration& declaration : file.functions) {
      if (!declaration.is_required || claims.placed.contains(&declaration)) continue;
      const Prototype& prototype = declaration.prototype;
      missing.emplace_back(Rule::kernel_missing, prototype.name,
                           fmt::format("{} kernel {}, which the source declares", holder, backquoted(prototype.name)),
                           prototype.location, "build it again, with the same defines as here");
    }
  }

  // Each further file is checked against what the earlier ones showed, fields included.
  [[nodiscard]] Findings check_claims(const Kernel& kernel, Doubts& unproven) const {
    const std::span<const Claim> own = claims.on(kernel);
    Findings all;
    Kernel known = own.empty() ? kernel : with_casts_explained(kernel, own.front());
    for (const Claim& claim : own) {
      if (claim.is_second_view) {
        if (!has_errors(all)) append(all, check_hosts_view(known, claim));
        continue;
      }
      Findings findings = check_prototype(known, claim.declaration->prototype, unproven);
      if (&claim != &own.back() && !has_errors(findings)) known = known.with(claim.declaration->prototype);
      append(all, std::move(findings));
    }
    return all;
  }

  [[nodiscard]] std::string_view why_undeclared(const Kernel& kernel) const {
    if (claims.disputed.contains(kernel.definitions().front().entry)) {
      return "defined differently in several source files, and none of them has the name of the file that was built";
    }
    return cxx::cannot_be_spelled(kernel.name()) ? "instantiated with a type that source code cannot name"
                                                 : "not declared in the source";
  }

  [[nodiscard]] Findings coverage_of(std::span<const Kernel> wanted) const {
    Doubts undeclared;
    // A declared variable counts where the whole of the modules is checked.
    bool has_checked_something = wanted.size() == kernels.size() && !variables.empty();
    for (const Kernel& kernel : wanted) {
      if (!claims.on(kernel).empty()) {
        has_checked_something = true;
      } else {
        undeclared.add(why_undeclared(kernel), {kernel.name(), kernel.symbol()}, [&] { return kernel.location(); });
      }
    }
    Findings findings = doubts;
    append(findings, undeclared.notes());
    if (has_checked_something) return findings;
    if (!claims.disputed.empty()) {
      findings.emplace_back(Rule::nothing_checked, "",
                            "no kernel was checked: nothing shows which source file each unit was built from",
                            Location{files.front().path}, "give the objects, or the build's compile_commands.json");
      return findings;
    }
    std::vector<std::string> paths;
    for (const Reading& file : files) {
      if (paths.empty() || paths.back() != file.path) paths.push_back(file.path);
    }
    findings.emplace_back(Rule::nothing_checked, "",
                          fmt::format("no kernel was checked: {} declares none of them",
                                      paths.empty() ? "the build" : joined(paths, ", ")),
                          Location{files.empty() ? "" : files.front().path},
                          doubts.empty()
                              ? "give the file that declares the kernels, with its include folders and defines"
                              : doubts.front().message);
    return findings;
  }
};

Source Source::read(std::span<const std::string> paths, std::span<const Module> modules, const SourceOptions& options) {
  const auto state = std::make_shared<State>();
  state->modules.assign(modules.begin(), modules.end());
  std::vector<Kernel>& kernels = state->kernels;
  for (const Module& module : modules) std::ranges::move(module.kernels(), std::back_inserter(kernels));

  Readings readings = read_listed(list_sources(paths, modules, options.compile), modules, kernels, options);
  state->files = std::move(readings.files);
  state->doubts = std::move(readings.notes);
  state->claims = pair_declarations(state->files, kernels);
  state->variables = VariableClaims(state->files, modules, state->claims);
  for (const Reading& file : state->files) {
    state->types.insert(file.types.begin(), file.types.end());
    state->report_missing(file);
    append(state->missing, near_misses(file, kernels, state->claims));
  }
  // A file that was read for several architectures mostly lacks the same in each.
  std::unordered_set<std::string> said;
  std::erase_if(state->missing, [&](const Finding& finding) { return !said.insert(to_string(finding)).second; });
  state->coverage = state->coverage_of(kernels);
  return Source(state);
}

const Prototype* Source::declaration_of(const Kernel& kernel) const {
  const auto claims = state_->claims.on(kernel);
  return claims.empty() ? nullptr : &claims.front().declaration->prototype;
}

std::vector<Kernel> Source::refined_variants(std::span<const Kernel> kernels) const {
  std::vector<Kernel> refined;
  for (const Kernel& whole : kernels) {
    for (const Kernel& part : variants(whole)) refined.push_back(refine(part));
  }
  return refined;
}

std::vector<Kernel> Source::variants(const Kernel& kernel) const {
  const Claims& claims = state_->claims;
  if (kernel.definitions().size() == 1 || (kernel.gpu() && best_for(kernel.definitions(), kernel.gpu()) != nullptr))
    return {kernel};
  std::vector<std::vector<Definition>> groups;
  for (const Definition& definition : kernel.definitions()) {
    const auto group = std::ranges::find_if(groups, [&](const std::vector<Definition>& members) {
      const auto [ours, theirs] =
          std::ranges::mismatch(claims.on(members.front()), claims.on(definition), declare_the_same);
      return ours == claims.on(members.front()).end() || theirs == claims.on(definition).end();
    });
    std::vector<Definition>& members = group != groups.end() ? *group : groups.emplace_back();
    members.push_back(definition);
  }
  if (groups.size() == 1) return {kernel};
  std::vector<Kernel> all;
  all.reserve(groups.size());
  for (std::vector<Definition>& group : groups) all.push_back(part_of(kernel, std::move(group)));
  return all;
}

Kernel Source::refine(const Kernel& kernel) const {
  const std::span<const Claim> claims = state_->claims.on(kernel);
  if (claims.empty()) return kernel;
  if (variants(kernel).size() > 1) {
    throw Error(ErrorCode::unknown_layout,
                fmt::format("the source gives {} other types in each of its images ({})\n  help: name the GPU",
                            backquoted(kernel.name()), joined(kernel.architectures(), ", ")),
                {}, Setting::gpu);
  }
  Kernel refined = with_casts_explained(kernel, claims.front());
  for (const Claim& claim : claims) {
    if (!claim.is_second_view) refined = refined.with(claim.declaration->prototype);
  }
  return refined;
}

TypeRef Source::type_of(const VariableRef& variable) const { return state_->variables.type_of(variable); }

CheckReport Source::check(std::span<const Kernel> kernels) const {
  CheckReport report{.findings = state_->coverage_of(kernels), .checked = 0, .undeclared = {}};
  Doubts doubts;
  for (const Kernel& whole : kernels) {
    if (state_->claims.on(whole).empty()) {
      report.undeclared.push_back(whole.name());
      continue;
    }
    const std::vector<Kernel> parts = variants(whole);
    for (const Kernel& part : parts) {
      for (Finding& finding : state_->check_claims(part, doubts)) {
        if (parts.size() > 1) finding.message += fmt::format(" (in {})", joined(part.architectures(), ", "));
        report.findings.push_back(std::move(finding));
      }
    }
  }
  report.checked = kernels.size() - report.undeclared.size();
  append(report.findings, doubts.notes());
  sort_findings(report.findings);
  return report;
}

Findings Source::check_variables() const {
  Findings findings = state_->variables.check();
  Doubts unknown;
  for (const Reading& file : state_->files) {
    for (const Mention& variable : file.unknown_variables) {
      unknown.add("the source declares it, but no module has it",
                  {.name = variable.name, .symbol = variable.name, .noun = "variable"},
                  [&] { return variable.location; });
    }
  }
  append(findings, unknown.notes());
  return findings;
}

const Findings& Source::doubts() const noexcept { return state_->doubts; }

const Findings& Source::coverage() const noexcept { return state_->coverage; }

const Findings& Source::missing_kernels() const noexcept { return state_->missing; }

const TypeTable& Source::types() const noexcept { return state_->types; }

}  // namespace ptxsig
