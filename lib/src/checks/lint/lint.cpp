#include "checks/lint/lint.hpp"

#include <algorithm>

#include "signature/definitions.hpp"
#include "signature/state.hpp"
#include "support/text.hpp"

namespace ptxsig {
namespace {

Location module_location(const Module& module) {
  return module.images().empty() ? Location{module.source()}
                                 : module.images().front().locate(module.images().front().extent.begin);
}

// Why a driver of this release cannot load the image; empty where it can.
std::string why_too_new(const Image& image, Version cuda) {
  if (image.kind == ImageKind::cubin) {
    // Cubins are compatible within a major release.
    if (image.toolkit.major_number <= cuda.major_number) return {};
    return fmt::format("a cubin from CUDA {} needs a driver for CUDA {}.0", to_string(image.toolkit),
                       image.toolkit.major_number);
  }
  const Version needed = image.version ? first_cuda_for(image.version) : cuda;
  if (needed && needed <= cuda) return {};
  // Since CUDA 11, PTX x.y has come with CUDA (x + 4).y, or a release or so later.
  const Version expected{static_cast<std::uint16_t>(image.version.major_number + 4), image.version.minor_number};
  if (!needed && expected <= cuda) return {};
  return fmt::format("PTX {} needs a driver for CUDA {}", to_string(image.version),
                     to_string(needed ? needed : expected));
}

void lint_versions(const Module& module, const LintOptions& options, Findings& findings) {
  std::map<std::uint32_t, bool> unit_has_cubin;
  for (const Image& image : module.images()) {
    if (image.kind == ImageKind::cubin && (!options.gpu || image.runs_on(options.gpu)))
      unit_has_cubin[image.unit.number] = true;
  }
  std::vector<std::pair<std::string, bool>> reported;
  for (const Image& image : module.images()) {
    const bool is_fallback = image.kind == ImageKind::ptx && unit_has_cubin.contains(image.unit.number);
    const std::pair problem{why_too_new(image, options.cuda), is_fallback};
    if (problem.first.empty() || (is_fallback && options.gpu) || std::ranges::count(reported, problem) != 0) continue;
    reported.push_back(problem);
    Finding& finding = findings.emplace_back(
        Rule::version_too_new, "", fmt::format("{} or later, not {}", problem.first, to_string(options.cuda)),
        image.locate(image.extent.begin), fmt::format("build it with CUDA {} or older", to_string(options.cuda)));
    if (is_fallback) finding.severity = Severity::warning;
  }
}

void lint_architectures(const Module& module, Arch gpu, Findings& findings) {
  const std::string help = fmt::format("add -gencode arch=compute_{0},code=sm_{0}", gpu.number);
  const auto runs = [&](const Image& image) { return image.runs_on(gpu); };
  if (!module.images().empty() && std::ranges::none_of(module.images(), runs)) {
    findings.emplace_back(Rule::arch_unsupported, "",
                          fmt::format("{} is built for {}, which cannot run on {}", module.source(),
                                      code_names(codes_of(module.images())), to_string(gpu)),
                          module_location(module), help);
    return;
  }
  for (std::size_t i = 0; i < module.kernel_count(); ++i) {
    const std::span<const Definition> definitions = module_state(module).kernels().definitions[i];
    if (best_for(definitions, gpu) != nullptr) continue;
    const std::string name = source_name(definitions.front().entry->symbol);
    findings.emplace_back(Rule::arch_unsupported, name,
                          fmt::format("{} is built for {}, which cannot run on {}", shown_name(name),
                                      code_names(codes_of(definitions)), to_string(gpu)),
                          definitions.front().location(), help);
  }
}

void lint_agreement(std::span<const Definition> definitions, Findings& findings) {
  const auto groups = group_by_parameters(definitions);
  if (groups.size() == 1) return;
  const Definition& first = groups.front().front();
  const std::string name = source_name(first.entry->symbol);
  const std::string builds = joined(groups, " and ", [](const auto& group) { return code_names(codes_of(group)); });
  Finding& finding = findings.emplace_back(
      Rule::images_disagree, name, fmt::format("{}: the parameters differ between {}", shown_name(name), builds),
      first.location(), "keep parameter types independent of __CUDA_ARCH__");
  const auto spell = [](const DeclaredParam& param) {
    return param.type.name.empty() ? counted(param.size, "byte") : to_string(param, param.align);
  };
  for (const auto& group : groups) {
    finding.excerpts.push_back({.label = code_names(codes_of(group)),
                                .text = fmt::format("({})", joined(group.front().entry->params, ", ", spell))});
  }
}

}  // namespace

Findings lint(std::span<const Module> modules, const LintOptions& options) {
  Findings findings;
  for (const Module& module : modules) {
    append(findings, unread_findings(module));
    for (const Image& image : module.images()) lint_image(image, &image == module.images().data(), options, findings);
    if (options.cuda) lint_versions(module, options, findings);
    if (options.gpu) lint_architectures(module, options.gpu, findings);
    for (std::size_t i = 0; module.images().size() > 1 && i < module.kernel_count(); ++i)
      lint_agreement(module_state(module).kernels().definitions[i], findings);
    // A module of variables or device functions alone is normal among those to be linked.
    const bool has_kernels =
        std::ranges::any_of(module.images(), [](const Image& image) { return !image.entries.empty(); });
    const bool is_linked = options.link && modules.size() > 1;
    if (!has_kernels && !is_linked && module.unread_images().empty()) {
      findings.emplace_back(Rule::no_kernels, "", module.source() + " has no kernels", module_location(module),
                            "a template kernel has no code until it is instantiated");
    }
    module.require_unchanged();
  }
  if (options.link) lint_link(modules, findings);
  sort_findings(findings);
  return findings;
}

Findings lint(const Inputs& inputs, const LintOptions& options) {
  Findings findings = lint(inputs.modules, options);
  append(findings, inputs.passed_over);
  sort_findings(findings);
  return findings;
}

}  // namespace ptxsig
