#include "ptxsig/summary.hpp"

#include <array>
#include <map>
#include <unordered_map>

#include "checks/serving.hpp"
#include "formats/gpus.hpp"
#include "formats/releases.hpp"
#include "signature/builds.hpp"
#include "signature/definitions.hpp"
#include "signature/linking.hpp"

namespace ptxsig {
namespace {

void add_support(const Module& module, Summary& summary) {
  std::unordered_map<const Image*, Version> drivers;
  for (const Image& image : module.images()) drivers.emplace(&image, driver_needed_by(image).cuda);
  std::vector<std::vector<Definition>> kernels = builds_by_kernel(module);
  const DroppedKernels dropped(module);
  std::erase_if(kernels, [&](const std::vector<Definition>& definitions) { return dropped.has(definitions); });
  summary.kernels += kernels.size();
  const UnreadBuilds unread(module.unread_images());
  for (GpuSupport& support : summary.gpus) {
    const LoadedImages loaded(module, support.gpu);
    for (const std::vector<Definition>& definitions : kernels) {
      const Definition* best = loaded.hold(definitions) ? best_for(definitions, support.gpu) : nullptr;
      const bool has_driver =
          best != nullptr && nearest_cuda_for(support.gpu, drivers.at(best->image)) >= drivers.at(best->image);
      if (!has_driver) {
        ++(unread.may_be_of(definitions.front().image->unit) ? support.unknown : support.missing);
        continue;
      }
      const Image& image = *best->image;
      ++(image.kind == ImageKind::cubin ? support.native : support.jit);
      support.cuda = std::max(support.cuda, drivers.at(&image));
      support.has_desktop_cubins |=
          image.kind == ImageKind::cubin && image.target.number != support.gpu.number && is_jetson(support.gpu);
    }
  }
}

std::vector<CodeSize> sizes_in(std::span<const Module> modules) {
  // Cubins, then PTX, then the rest.
  std::map<std::tuple<int, Arch, std::string>, CodeSize> by_code;
  const auto add = [&](int rank, Arch target, const std::string& name, std::uint64_t bytes) {
    CodeSize& size = by_code.try_emplace({rank, target, name}, CodeSize{name}).first->second;
    ++size.images;
    size.bytes += bytes;
  };
  const auto add_code = [&](const auto& image, std::uint64_t bytes) {
    add(image.kind == ImageKind::cubin ? 0 : 1, image.target, image.code_name(), bytes);
  };
  for (const Module& module : modules) {
    for (const Image& image : module.images()) add_code(image, image.storage.size);
    for (const SkippedImage& image : module.skipped_images()) add_code(image, image.size);
    for (const UnreadImage& image : module.unread_images()) add(2, {}, image.reason, image.size);
  }
  std::vector<CodeSize> sizes;
  sizes.reserve(by_code.size());
  for (auto& [key, size] : by_code) sizes.push_back(std::move(size));
  return sizes;
}

}  // namespace

GpuSupport::Verdict GpuSupport::verdict() const noexcept {
  const bool runs_any = native + jit != 0;
  if (missing != 0 && runs_any) return Verdict::partial;
  if (unknown != 0 || (missing == 0 && !runs_any)) return Verdict::unknown;
  if (!runs_any) return Verdict::none;
  return jit != 0 ? Verdict::jit : Verdict::native;
}

Summary summarize(std::span<const Module> modules, std::span<const Arch> gpus) {
  Summary summary{.gpus = {}, .sizes = sizes_in(modules)};
  for (const Arch gpu : gpus) summary.gpus.push_back({gpu});
  if (gpus.empty()) {
    for (const Gpu& gpu : known_gpus()) summary.gpus.push_back({{gpu.number}});
  }
  for (const Module& module : with_builds_joined(with_all_images(modules))) add_support(module, summary);
  for (GpuSupport& support : summary.gpus) {
    if (support.native + support.jit != 0) support.cuda = std::max(support.cuda, first_cuda_for(support.gpu));
  }
  return summary;
}

std::string_view to_string(GpuSupport::Verdict verdict) noexcept {
  constexpr std::array<std::string_view, 5> names{"native", "jit", "partial", "none", "unknown"};
  return names[static_cast<std::size_t>(verdict)];
}

}  // namespace ptxsig
