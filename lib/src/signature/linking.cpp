#include "signature/linking.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "formats/binary/fatbin.hpp"
#include "signature/builds.hpp"

namespace ptxsig {
namespace {

// Each as the member of a zip file that has it, and its symbol.
using LinkedKernels = std::set<std::pair<std::string_view, std::string_view>>;

LinkedKernels linked_kernels(std::span<const Image> images) {
  LinkedKernels linked;
  for (const Image& image : images) {
    if (image.unit.is_relocatable) continue;
    for (const Entry& entry : image.entries) linked.emplace(image.unit.zip_member, entry.symbol);
  }
  return linked;
}

// For each program, by its member of a zip file, the targets that all its links are sure to be for.
std::map<std::string_view, std::set<Arch>> certain_link_targets(std::span<const Image> images) {
  std::map<std::string_view, std::set<Arch>> by_program;
  for (const std::span<const Image> unit : units_of(images)) {
    if (!may_be_link_result(unit.front().unit)) continue;
    std::set<Arch> own;
    for (const Image& image : unit) {
      if (image.kind == ImageKind::cubin) own.insert(image.target);
    }
    std::set<Arch>& common = by_program.try_emplace(unit.front().unit.zip_member, own).first->second;
    std::erase_if(common, [&](Arch target) { return !own.contains(target); });
  }
  return by_program;
}

}  // namespace

bool may_be_link_result(const Unit& unit) {
  return unit.host_file == HostFile::program && !unit.is_relocatable && !unit.is_loose;
}

void drop_parts_for_linking(ModuleState& module) {
  std::set<std::string> built_by_nvcc;
  std::set<std::uint32_t> parts;
  for (const SkippedImage& image : module.skipped) {
    if (image.unit.host_file == HostFile::program && !image.unit.is_loose) built_by_nvcc.insert(image.unit.zip_member);
  }
  for (const Image& image : module.images) {
    if (image.unit.host_file != HostFile::program) continue;
    if (!image.unit.is_loose) built_by_nvcc.insert(image.unit.zip_member);
    if (image.unit.is_loose && image.needs_linking && built_by_nvcc.contains(image.unit.zip_member))
      parts.insert(image.unit.number);
  }
  std::erase_if(module.images, [&](const Image& image) { return parts.contains(image.unit.number); });
  std::erase_if(module.unread, [&](const UnreadImage& image) {
    return image.reason == binary::lto_ir_name && image.unit.is_loose && image.unit.host_file == HostFile::program &&
           built_by_nvcc.contains(image.unit.zip_member);
  });
}

void mark_superseded_cubins(ModuleState& module) {
  if (std::ranges::none_of(module.images, [](const Image& image) { return image.unit.is_relocatable; })) return;
  // An archive may hold the result of a link, or be an input to one that is still to come.
  const LinkedKernels linked = linked_kernels(module.images);
  for (Image& image : module.images) {
    const auto is_linked = [&](const Entry& entry) { return linked.contains({image.unit.zip_member, entry.symbol}); };
    image.is_superseded = image.unit.is_relocatable && image.kind == ImageKind::cubin &&
                          (image.unit.host_file == HostFile::program ||
                           (!image.entries.empty() && std::ranges::all_of(image.entries, is_linked)));
  }
}

DroppedKernels::DroppedKernels(const Module& module) {
  if (std::ranges::none_of(module.images(), &Image::is_superseded)) return;
  const LinkedKernels linked = linked_kernels(module.images());
  auto link_targets = certain_link_targets(module.images());
  for (const Image& image : module.images()) {
    if (!image.is_superseded) continue;
    const bool is_linked_for_target =
        image.unit.went_into_link && link_targets[image.unit.zip_member].contains(image.target);
    // A template's instance may have come into the link from another unit.
    const auto proves_link = [&](const Entry& entry) {
      return entry.linkage != Linkage::weak && linked.contains({image.unit.zip_member, entry.symbol});
    };
    if (is_linked_for_target || std::ranges::any_of(image.entries, proves_link))
      linked_inputs_.insert(image.unit.number);
  }
}

bool DroppedKernels::has(std::span<const Definition> kernel) const {
  return std::ranges::all_of(
      kernel, [&](const Definition& definition) { return linked_inputs_.contains(definition.image->unit.number); });
}

}  // namespace ptxsig
