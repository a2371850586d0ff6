#include <fmt/core.h>

#include <algorithm>

#include "formats/listing.hpp"
#include "inputs.hpp"
#include "ptxsig/error.hpp"
#include "ptxsig/text.hpp"

// ptxsig inspect: chooses the kernels to list.
namespace ptxsig::command {

namespace {

void refuse_clashes(const Options& options) {
  if (options.summary && (options.resources || options.chooses_kernels() || options.images != ImageFilter::all))
    throw Error(ErrorCode::usage,
                "--summary is about all the code, so it goes with none of --resources, --match, -k and --images");
  if (options.sort && (!options.resources || options.format == "json"))
    throw Error(ErrorCode::usage, "--sort orders the table of --resources");
}

std::vector<Kernel> chosen_kernels(const Module& module, const Options& options) {
  const std::string& name = options.request.kernel;
  if (options.match.empty()) return name.empty() ? module.kernels() : module.find(name);
  std::vector<Kernel> kernels;
  if (!name.empty()) {
    kernels = module.find(name);
    std::erase_if(kernels, [&](const Kernel& kernel) { return !matches_glob(options.match, kernel.name()); });
    return kernels;
  }
  for (std::size_t i = 0; i < module.kernel_count(); ++i) {
    if (matches_glob(options.match, source_name(module.definitions_at(i).front().entry->symbol)))
      kernels.push_back(module.kernel_at(i));
  }
  return kernels;
}

[[noreturn]] void refuse_missing(std::span<const Module> modules, const Options& options) {
  const std::string& name = options.request.kernel;
  if (!options.match.empty()) {
    throw Error(ErrorCode::kernel_missing, {Finding(Rule::kernel_missing, options.match,
                                                    "no kernel's whole name matches " + backquoted(options.match))});
  }
  if (modules.size() == 1) static_cast<void>(modules.front().kernel(name));  // Throws, listing the nearest names.
  throw Error(ErrorCode::kernel_missing,
              {Finding(Rule::kernel_missing, name,
                       fmt::format("none of the {} files has a kernel {}", modules.size(), backquoted(name)))});
}

// A listing is of the builds that serve the GPU. PTX is added for a kernel that was named, or whose symbol has no
// types.
LoadOptions images_to_list(const Options& options) {
  LoadOptions load = load_options_for(options.request);
  if (options.request.has_sources()) return load;
  load.skips_unserved_units = true;
  if (options.resources) {
    load.needs_ptx = [](std::string_view /*symbol*/) { return false; };
  } else if (options.request.kernel.empty()) {
    load.needs_ptx = [](std::string_view symbol) { return !contains(symbol, "_Z"); };
  }
  return load;
}

void remark_on_skipped_images(std::span<const Module> modules, Arch gpu) {
  std::size_t count = 0;
  for (const Module& module : modules) count += module.only_gpu() ? module.skipped_images().size() : 0;
  if (count != 0)
    print_remark(fmt::format("left out {} that {} does not load", counted(count, "image"), to_string(gpu)));
}

int list_kernels(const Inputs& inputs, const Options& options) {
  const std::span<const Module> modules = inputs.modules;
  const bool chooses = options.chooses_kernels();
  const std::optional<Source> source = read_sources(modules, options.request);
  std::vector<Listed> listing;
  for (const Module& module : modules) {
    Listed& listed = listing.emplace_back(Listed{&module, source ? &*source : nullptr, std::nullopt});
    if (!chooses && !source) continue;
    std::vector<Kernel>& kernels = listed.kernels.emplace(chosen_kernels(module, options));
    if (!source) continue;
    kernels = source->refined_variants(kernels);
    // A stale declaration is reported before anything is printed.
    for (const Image& image : module.images()) {
      for (const Variable& variable : image.variables) static_cast<void>(listed.type_of({&image, &variable}));
    }
  }
  if (chooses && std::ranges::all_of(listing, [](const Listed& listed) { return listed.kernels->empty(); })) {
    if (const std::optional<Inputs> whole = for_all_gpus(inputs)) return list_kernels(*whole, options);
    refuse_missing(modules, options);
  }
  if (options.format == "json") {
    print_listing_json(listing, options);
  } else if (options.resources) {
    print_resources(listing, options);
    for (const Module& module : modules) print_remarks(unread_findings(module));
  } else {
    print_listing_text(listing, options);
  }
  remark_on_skipped_images(modules, options.request.gpu);
  print_remarks(inputs.passed_over);
  if (source) print_remarks(chooses ? source->doubts() : source->coverage());
  return fine;
}

}  // namespace

int inspect(const Options& options) {
  refuse_clashes(options);
  if (!options.summary) return list_kernels(load_files(options, images_to_list(options)), options);
  const Inputs& inputs = load_files(options);
  print_summary(inputs.modules, options);
  print_remarks(gaps_in(inputs));
  return fine;
}

}  // namespace ptxsig::command
