#include <fmt/core.h>

#include <algorithm>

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
    Listed& listed = listing.emplace_back(Listed{&module, std::nullopt});
    if (name.empty() && !source) continue;
    std::vector<Kernel>& kernels = listed.kernels.emplace(name.empty() ? module.kernels() : module.find(name));
    if (source)
      std::ranges::transform(kernels, kernels.begin(), [&](const Kernel& kernel) { return source->refine(kernel); });
  }
  if (!name.empty() && std::ranges::all_of(listing, [](const Listed& listed) { return listed.kernels->empty(); })) {
    if (modules.size() == 1) static_cast<void>(modules.front().kernel(name));  // Throws, listing the nearest names.
    throw Error(ErrorCode::kernel_missing,
                {Finding(Rule::kernel_missing, name,
                         fmt::format("none of the {} files has a kernel {}", modules.size(), backquoted(name)))});
  }
  (options.format == "json" ? print_listing_json : print_listing_text)(listing, options);
  print_remarks(inputs.passed_over);
  if (source && name.empty()) print_remarks(source->coverage());
  return fine;
}

}  // namespace ptxsig::command
