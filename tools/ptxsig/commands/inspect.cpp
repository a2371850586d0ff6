#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "formats/listing.hpp"
#include "inputs.hpp"
#include "ptxsig/error.hpp"
#include "ptxsig/text.hpp"

// ptxsig inspect: chooses the kernels to list.
namespace ptxsig::command {

int inspect(const Options& options) {
  const Inputs& inputs = load_files(options);
  const std::span<const Module> modules = inputs.modules;
  const std::string& name = options.request.kernel;
  const std::optional<Source> source = read_sources(modules, options.request);
  std::vector<Listed> listing;
  for (const Module& module : modules) {
    Listed& listed = listing.emplace_back(Listed{&module, source ? &*source : nullptr, std::nullopt});
    if (name.empty() && !source) continue;
    std::vector<Kernel>& kernels = listed.kernels.emplace(name.empty() ? module.kernels() : module.find(name));
    if (!source) continue;
    for (const Kernel& whole : std::exchange(kernels, {})) {
      for (const Kernel& part : source->variants(whole)) kernels.push_back(source->refine(part));
    }
    // A stale declaration is reported before anything is printed.
    for (const Image& image : module.images()) {
      for (const Variable& variable : image.variables) static_cast<void>(listed.type_of({&image, &variable}));
    }
  }
  if (!name.empty() && std::ranges::all_of(listing, [](const Listed& listed) { return listed.kernels->empty(); })) {
    if (modules.size() == 1) static_cast<void>(modules.front().kernel(name));  // Throws, listing the nearest names.
    throw Error(ErrorCode::kernel_missing,
                {Finding(Rule::kernel_missing, name,
                         fmt::format("none of the {} files has a kernel {}", modules.size(), backquoted(name)))});
  }
  (options.format == "json" ? print_listing_json : print_listing_text)(listing, options);
  print_remarks(inputs.passed_over);
  if (source) print_remarks(name.empty() ? source->coverage() : source->doubts());
  return fine;
}

}  // namespace ptxsig::command
