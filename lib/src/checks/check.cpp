#include "ptxsig/check.hpp"

#include <algorithm>

#include "checks/caller/caller.hpp"
#include "checks/request.hpp"
#include "checks/unread.hpp"
#include "ptxsig/error.hpp"
#include "ptxsig/resources.hpp"
#include "signature/builds.hpp"
#include "signature/check_prototype.hpp"
#include "support/text.hpp"

namespace ptxsig {
namespace {

// Where what was checked is not the code that the GPU loads.
Findings doubts_about_builds(std::span<const Kernel> kernels) {
  Doubts doubts;
  for (const Kernel& kernel : kernels) {
    if (!kernel.gpu()) continue;
    const auto add = [&](std::string_view cause) {
      doubts.add(cause, {kernel.name(), kernel.symbol()}, [&] { return kernel.location(); });
    };
    const Definition* loaded = best_for(kernel.definitions(), kernel.gpu());
    if (loaded == nullptr) {
      add("no build of it runs on that GPU, so the others were checked");
      continue;
    }
    const Image& code = *loaded->image;
    const std::uint16_t compiled_for = code.compiled_for != 0 ? code.compiled_for : code.target.number;
    if (kernel.definitions().front().image->target.number != compiled_for &&
        std::ranges::count(kernel.params(), Evidence::body, &Param::evidence) != 0)
      add("its types come from the instructions of PTX for another architecture than that GPU loads");
  }
  return doubts.notes();
}

CheckReport check_all(std::span<const Module> modules, const Source& source, Arch gpu) {
  std::vector<Kernel> kernels;
  for (const Module& module : modules) {
    for (const Kernel& kernel : module.kernels()) kernels.push_back(kernel.on(gpu));
  }
  CheckReport report = source.check(kernels);
  append(report.findings, doubts_about_builds(kernels));
  append(report.findings, source.check_variables());
  append(report.findings, source.missing_kernels());
  return report;
}

CheckReport check_named(std::vector<Kernel> kernels, const ReadRequest& request,
                        const std::optional<LaunchShape>& launch) {
  CheckReport report{.findings = {}, .checked = kernels.size(), .undeclared = {}};
  // A launch's own rules say where no build runs.
  const Findings about_builds = launch && !request.prototype ? Findings() : doubts_about_builds(kernels);
  // With a prototype, the source is not the caller, and may be there only for its types.
  const auto is_declared = [&](const Kernel& kernel) { return request.source->declaration_of(kernel) != nullptr; };
  if (request.source && (!request.prototype || std::ranges::any_of(kernels, is_declared))) {
    report = request.source->check(kernels);
    if (request.prototype) {
      std::erase_if(report.findings, [](const Finding& f) { return f.rule == Rule::not_checked; });
      append(report.findings, request.source->doubts());
    }
    if (!has_errors(report.findings)) kernels = request.source->refined_variants(kernels);
  }
  Doubts doubts;
  for (const Kernel& kernel : kernels) {
    if (request.prototype) append(report.findings, check_prototype(kernel, *request.prototype, doubts));
    if (launch) append(report.findings, check_launch(kernel, *launch));
    if (!request.source && !request.prototype && !launch) {
      doubts.add("it exists; its arguments were not checked", {kernel.name(), kernel.symbol()},
                 [&] { return kernel.location(); });
    }
  }
  append(report.findings, doubts.notes());
  append(report.findings, about_builds);
  return report;
}

}  // namespace

CheckReport check(const Inputs& inputs, const Request& request, const std::optional<LaunchShape>& launch) {
  const bool names_kernel = !request.kernel.empty() || request.prototype || launch;
  if (!names_kernel && !request.has_sources() && request.callers.empty()) {
    throw Error(
        ErrorCode::usage,
        "there is nothing to check against\n  help: give a launch's shape, a prototype, source files or a caller", {},
        Setting::prototype_or_source);
  }
  // A launch uses the one build that serves its GPU.
  const std::vector<Module> modules = launch && request.gpu ? with_builds_joined(inputs.modules) : inputs.modules;
  const ReadRequest read(modules, request);
  CheckReport report;
  try {
    if (names_kernel) {
      report = check_named(read.kernels(), read, launch);
    } else if (read.source) {
      report = check_all(modules, *read.source, request.gpu);
    }
    if (!request.callers.empty() && !has_errors(report.findings)) check_callers(inputs, request, report);
  } catch (const Error& error) {
    if (error.findings().empty()) throw;
    report.findings = error.findings();
  }
  if (std::ranges::count(report.findings, Rule::kernel_missing, &Finding::rule) != 0) {
    if (const std::optional<Inputs> whole = for_all_gpus(inputs)) return check(*whole, request, launch);
  }
  doubt_what_is_missing(report.findings, inputs.modules);
  append(report.findings, gaps_in(inputs));
  sort_findings(report.findings);
  return report;
}

}  // namespace ptxsig
