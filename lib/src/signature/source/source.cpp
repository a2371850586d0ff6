#include "ptxsig/source.hpp"

#include <algorithm>

#include "signature/check_prototype.hpp"
#include "signature/source/claims.hpp"
#include "support/text.hpp"
#include "types/stable_name.hpp"

// Source files as a provider of evidence.
namespace ptxsig {

struct Source::State {
  std::vector<Module> modules;  // The claims point into them.
  std::vector<Kernel> kernels;
  std::vector<Declarations> files;
  Claims claims;
  Findings missing;
  TypeTable types;

  void report_missing(const Declarations& file) {
    const std::string holder = modules.size() == 1 ? modules.front().source() + " has no" : "no module has the";
    for (const Declaration& declaration : file.functions) {
      if (!declaration.is_required || claims.placed.contains(&declaration)) continue;
      const Prototype& prototype = declaration.prototype;
      missing.emplace_back(Rule::kernel_missing, prototype.name,
                           fmt::format("{} kernel {}, which the source declares", holder, backquoted(prototype.name)),
                           prototype.location, "build it again, with the same defines as here");
    }
  }

  [[nodiscard]] std::string_view why_undeclared(const Kernel& kernel) const {
    if (claims.disputed.contains(kernel.definitions().front().entry)) {
      return "defined differently in several source files, and none of them has the name of the file that was built";
    }
    return cxx::cannot_be_spelled(kernel.name()) ? "instantiated with a type that source code cannot name"
                                                 : "not declared in the source";
  }

  [[nodiscard]] Findings coverage(std::span<const Kernel> wanted) const {
    Doubts doubts;
    bool has_declared_kernel = false;
    for (const Kernel& kernel : wanted) {
      if (!claims.on(kernel).empty()) {
        has_declared_kernel = true;
      } else {
        doubts.add(why_undeclared(kernel), {kernel.name(), kernel.symbol()}, [&] { return kernel.location(); });
      }
    }
    Findings findings = doubts.notes();
    if (has_declared_kernel) return findings;
    if (!claims.disputed.empty()) {
      findings.emplace_back(Rule::nothing_checked, "",
                            "no kernel was checked: nothing shows which source file each unit was built from",
                            Location{files.front().path}, "give the objects, or an archive of them");
      return findings;
    }
    const std::string paths = joined(files, ", ", [](const Declarations& file) { return file.path; });
    findings.emplace_back(Rule::nothing_checked, "",
                          fmt::format("no kernel was checked: {} declares none of them", paths),
                          Location{files.empty() ? "" : files.front().path},
                          "give the file that declares the kernels, with its include folders and defines");
    return findings;
  }
};

Source Source::read(std::span<const std::string> paths, std::span<const Module> modules, const SourceOptions& options) {
  const auto state = std::make_shared<State>();
  state->modules.assign(modules.begin(), modules.end());
  std::vector<Kernel>& kernels = state->kernels;
  for (const Module& module : modules) std::ranges::move(module.kernels(), std::back_inserter(kernels));
  std::vector<WantedKernel> wanted;
  std::unordered_set<std::string_view> symbols;
  for (const Kernel& kernel : kernels) {
    if (symbols.insert(kernel.symbol()).second) wanted.push_back({kernel.name(), kernel.symbol(), kernel.params()});
  }
  const std::uint8_t pointer_size = !kernels.empty() && kernels.front().signature().model.pointer_size == 4 ? 4 : 8;

  for (const std::string& path : paths) {
    const Declarations& file = state->files.emplace_back(read_declarations(path, wanted, pointer_size, options));
    state->types.insert(file.types.begin(), file.types.end());
  }
  state->claims = pair_declarations(state->files, kernels);
  for (const Declarations& file : state->files) {
    state->report_missing(file);
    append(state->missing, near_misses(file, kernels, state->claims));
  }
  return Source(state);
}

const Prototype* Source::declaration_of(const Kernel& kernel) const {
  const auto claims = state_->claims.on(kernel);
  return claims.empty() ? nullptr : &claims.front().declaration->prototype;
}

Kernel Source::refine(const Kernel& kernel) const {
  Kernel refined = kernel;
  for (const Claim& claim : state_->claims.on(kernel)) refined = refined.with(claim.declaration->prototype);
  return refined;
}

CheckReport Source::check(std::span<const Kernel> kernels) const {
  CheckReport report{.findings = state_->coverage(kernels), .checked = 0, .undeclared = {}};
  Doubts doubts;
  for (const Kernel& kernel : kernels) {
    const std::span<const Claim> claims = state_->claims.on(kernel);
    if (claims.empty()) report.undeclared.push_back(kernel.name());
    // Each further file is checked against what the earlier ones showed, fields included.
    Kernel known = kernel;
    for (const Claim& claim : claims) {
      Findings findings = check_prototype(known, claim.declaration->prototype, doubts);
      if (&claim != &claims.back() && !has_errors(findings)) known = known.with(claim.declaration->prototype);
      append(report.findings, std::move(findings));
    }
  }
  report.checked = kernels.size() - report.undeclared.size();
  append(report.findings, doubts.notes());
  sort_findings(report.findings);
  return report;
}

Findings Source::coverage() const { return state_->coverage(state_->kernels); }

const Findings& Source::missing_kernels() const noexcept { return state_->missing; }

const TypeTable& Source::types() const noexcept { return state_->types; }

}  // namespace ptxsig
