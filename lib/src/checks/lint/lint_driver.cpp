#include <algorithm>
#include <set>

#include "checks/lint/lint.hpp"
#include "checks/serving.hpp"
#include "formats/releases.hpp"
#include "signature/builds.hpp"
#include "support/text.hpp"

// What is too new for the oldest driver.
namespace ptxsig {

void lint_driver(const Module& module, const LintOptions& options, Findings& findings) {
  std::set<std::tuple<std::string, std::string_view, Severity>> reported;
  // nvcc gives even a file of host code its images, which nothing ever loads.
  const bool has_kernels =
      std::ranges::any_of(module.images(), [](const Image& image) { return !image.entries.empty(); });
  const auto check = [&](const Image& image, Version cuda, Severity severity) {
    if (has_kernels && image.entries.empty() && image.functions.empty() && image.unit.host_file != HostFile::none)
      return;
    const DriverNeed need = driver_needed_by(image);
    if (need.cuda <= cuda || !reported.emplace(need.what, image.unit.zip_member, severity).second) return;
    const std::string message =
        fmt::format("{} needs a driver for CUDA {} or later, not {}", need.what, to_string(need.cuda), to_string(cuda));
    Finding& finding = findings.emplace_back(Rule::version_too_new, "", message, image.locate(image.extent.begin),
                                             fmt::format("build it with CUDA {} or older", to_string(cuda)));
    finding.severity = severity;
    finding.cause = message;
    if (!image.member.empty()) finding.message += fmt::format("; the first is {}, {}", image.member, image.code_name());
  };
  for (const Arch gpu : options.gpus) {
    for (const Image* image : images_serving(module, gpu))
      check(*image, nearest_cuda_for(gpu, options.cuda), Severity::error);
  }
  if (!options.gpus.empty()) return;
  for (const std::span<const Image> unit : units_of(module.images())) {
    const bool has_cubin = std::ranges::count(unit, ImageKind::cubin, &Image::kind) != 0;
    for (const Image& image : unit)
      check(image, options.cuda, has_cubin && image.kind == ImageKind::ptx ? Severity::warning : Severity::error);
  }
}

}  // namespace ptxsig
