#include "checks/lint/lint.hpp"

#include <algorithm>
#include <utility>

#include "checks/unread.hpp"
#include "formats/gpus.hpp"
#include "formats/releases.hpp"
#include "ptxsig/error.hpp"
#include "ptxsig/parallel.hpp"
#include "signature/builds.hpp"
#include "signature/definitions.hpp"
#include "support/text.hpp"

namespace ptxsig {
namespace {

void lint_agreement(std::span<const Definition> definitions, Findings& findings) {
  const auto groups = group_by_parameters(definitions);
  if (groups.size() == 1) return;
  const std::string builds = joined(groups, " and ", [](const auto& group) { return code_names(codes_of(group)); });
  Finding& finding = findings.emplace_back(kernel_finding(Rule::images_disagree, groups.front().front(),
                                                          "the parameters differ between " + builds,
                                                          "keep parameter types independent of __CUDA_ARCH__"));
  const auto spell = [](const DeclaredParam& param) {
    return param.type.name.empty() ? counted(param.size, "byte") : to_string(param, param.align);
  };
  for (const auto& group : groups) {
    finding.excerpts.push_back({.label = code_names(codes_of(group)),
                                .text = fmt::format("({})", joined(group.front().entry->params, ", ", spell))});
  }
}

void lint_options(const LintOptions& options, Findings& findings) {
  if (options.no_jit && options.gpus.empty())
    throw Error(ErrorCode::usage, "whether PTX must be compiled depends on the GPU\n  help: name the GPUs", {},
                Setting::gpu);
  const auto lacks_driver = [&](Arch gpu) {
    return options.cuda && nearest_cuda_for(gpu, options.cuda) != options.cuda;
  };
  for (const Arch gpu : options.gpus) {
    if (find_gpu(gpu) == nullptr) {
      findings.emplace_back(
          Rule::not_checked, "",
          fmt::format("{} is no known GPU; what runs on it is inferred from its number", to_string(gpu)));
    }
    if (!lacks_driver(gpu)) continue;
    // In a list, the driver is that of the other GPUs.
    const bool is_fatal = std::ranges::all_of(options.gpus, lacks_driver);
    findings.emplace_back(
        is_fatal ? Rule::version_too_new : Rule::not_checked, "",
        fmt::format("the driver for CUDA {} does not know {}, which was checked with that for CUDA {}",
                    to_string(options.cuda), to_string(gpu), to_string(nearest_cuda_for(gpu, options.cuda))));
  }
}

void lint_images(std::span<const Module> modules, const LintOptions& options, Findings& findings) {
  std::vector<std::pair<const Image*, const Image*>> images;
  for (const Module& module : modules) {
    const Image* previous = nullptr;
    for (const Image& image : module.images()) images.emplace_back(&image, std::exchange(previous, &image));
  }
  std::vector<Findings> found(images.size());
  parallel_for(images.size(), [&](std::size_t i, std::size_t /*worker*/) {
    lint_image(*images[i].first, images[i].second, options, found[i]);
  });
  for (Findings& each : found) append(findings, std::move(each));
}

// Not what has been linked already, nor the result of that, nor what was compiled to need no linking.
std::vector<LinkInput> link_inputs(std::span<const Module> modules) {
  std::vector<LinkInput> inputs;
  std::size_t count = 0;
  for (const Module& module : modules) {
    const bool has_result =
        std::ranges::any_of(module.images(), [](const Image& image) { return !image.unit.is_relocatable; });
    for (const std::span<const Image> images : units_of(module.images())) {
      const Unit& unit = images.front().unit;
      if (unit.is_relocatable ? unit.host_file == HostFile::program && has_result : unit.host_file != HostFile::none)
        continue;
      for (const Image& image : images) inputs.push_back({&image, count});
      ++count;
    }
  }
  return inputs;
}

void lint_emptiness(const Module& module, Findings& findings) {
  const std::span<const Image> images = module.images();
  if (!module.unread_images().empty() ||
      std::ranges::any_of(images, [](const Image& image) { return !image.entries.empty(); }))
    return;
  findings.emplace_back(Rule::no_kernels, "", module.source() + " has no kernels",
                        images.empty() ? Location{module.source()} : images.front().locate(images.front().extent.begin),
                        "a template kernel has no code until it is instantiated");
}

}  // namespace

Finding kernel_finding(Rule rule, const Definition& definition, std::string cause, std::string help) {
  const std::string name = source_name(definition.entry->symbol);
  Finding finding(rule, name, fmt::format("{}: {}", shown_name(name), cause), definition.location(), std::move(help));
  finding.cause = std::move(cause);
  return finding;
}

Findings lint(std::span<const Module> given, const LintOptions& options) {
  const std::vector<Module> modules = with_all_images(given);
  Findings findings;
  lint_options(options, findings);
  lint_images(modules, options, findings);
  for (const Module& module : modules) {
    append(findings, unread_findings(module));
    // A module of variables or device functions alone is normal among those to be linked.
    if (!options.link || modules.size() == 1) lint_emptiness(module, findings);
  }

  const std::vector<Module> wholes = with_builds_joined(modules);
  for (const Module& module : wholes) {
    if (options.cuda) lint_driver(module, options, findings);
    if (module.images().size() < 2 && options.gpus.empty()) continue;
    const std::vector<std::vector<Definition>> kernels = builds_by_kernel(module);
    lint_gpus(module, kernels, options, findings);
    for (const std::vector<Definition>& definitions : kernels) lint_agreement(definitions, findings);
  }
  if (options.link) {
    const std::vector<LinkInput> inputs = link_inputs(wholes);
    lint_variable_links(inputs, findings);
    lint_function_links(inputs, options.gpus, findings);
    doubt_what_is_missing(findings, modules);
  } else {
    lint_unlinked_calls(wholes, findings);
  }
  if (options.assemble) lint_instructions(wholes, options, findings);
  for (const Module& module : modules) module.require_unchanged();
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
