#include "ptxsig/request.hpp"

#include <algorithm>

#include "ptxsig/error.hpp"
#include "ptxsig/lint.hpp"
#include "support/text.hpp"

namespace ptxsig {
namespace {

// The request's text, read.
struct Evidences {
  std::optional<Prototype> prototype;
  std::optional<Source> source;

  Evidences(const Module& module, const Request& request) {
    if (request.prototype) prototype = Prototype::parse(*request.prototype, request.options.host);
    if (request.sources.empty()) return;
    SourceOptions options = request.options;
    if (prototype) options.type_names = prototype->undeclared_types();
    source = Source::read(request.sources, {&module, 1}, options);
    if (request.prototype) prototype = Prototype::parse(*request.prototype, options.host, source->types());
  }

  [[nodiscard]] Kernel choose(const Module& module, const Request& request) const {
    const Kernel kernel =
        request.kernel.empty() && prototype ? module.kernel(*prototype) : module.kernel(request.kernel);
    return request.gpu ? kernel.on(request.gpu) : kernel;
  }
};

void append(Findings& findings, const Findings& more) { findings.insert(findings.end(), more.begin(), more.end()); }

CheckReport check_all(const Module& module, const Source& source, Arch gpu) {
  std::vector<Kernel> kernels = module.kernels();
  for (Kernel& kernel : kernels) {
    if (gpu) kernel = kernel.on(gpu);
  }
  CheckReport report = source.check(kernels);
  append(report.findings, source.missing_kernels());
  return report;
}

CheckReport check_one(Kernel kernel, const Evidences& evidences, const std::optional<LaunchShape>& launch) {
  CheckReport report{.findings = {}, .checked = 1, .undeclared = {}};
  // With a prototype, the source may be there only for its types.
  if (evidences.source && (!evidences.prototype || evidences.source->declaration_of(kernel) != nullptr)) {
    report = evidences.source->check({&kernel, 1});
    if (!has_errors(report.findings)) kernel = evidences.source->refine(kernel);
  }
  if (evidences.prototype) append(report.findings, kernel.check(*evidences.prototype));
  if (launch) append(report.findings, check_launch(kernel, *launch));
  if (!evidences.source && !evidences.prototype && !launch) {
    const Definition& lead = kernel.definitions().front();
    report.findings.emplace_back(Rule::not_checked, kernel.name(),
                                 elided(kernel.name(), 120) + " exists; its arguments were not checked",
                                 lead.image->locate(lead.entry->position));
  }
  return report;
}

}  // namespace

Kernel resolve(const Module& module, const Request& request) {
  const Evidences evidences(module, request);
  Kernel kernel = evidences.choose(module, request);
  if (evidences.source) kernel = evidences.source->refine(kernel);
  return evidences.prototype ? kernel.with(*evidences.prototype) : kernel;
}

CheckReport check(const Module& module, const Request& request, const std::optional<LaunchShape>& launch) {
  const bool names_kernel = !request.kernel.empty() || request.prototype || launch;
  if (!names_kernel && request.sources.empty()) {
    throw Error(
        ErrorCode::usage,
        "there is nothing to check against\n  help: give --proto, --source, or a launch with --block or --grid");
  }
  const Evidences evidences(module, request);
  CheckReport report;
  try {
    report = !names_kernel && evidences.source ? check_all(module, *evidences.source, request.gpu)
                                               : check_one(evidences.choose(module, request), evidences, launch);
  } catch (const Error& error) {
    if (error.findings().empty()) throw;
    report.findings = error.findings();
  }
  append(report.findings, unread_findings(module));
  sort_findings(report.findings);
  return report;
}

}  // namespace ptxsig
