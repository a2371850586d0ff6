#include "signature/linking.hpp"

#include <algorithm>
#include <set>

#include "formats/binary/fatbin.hpp"

namespace ptxsig {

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
  std::set<std::pair<std::string_view, std::string_view>> linked;
  for (const Image& image : module.images) {
    for (const Entry& entry : image.entries) {
      if (!image.unit.is_relocatable) linked.emplace(image.unit.zip_member, entry.symbol);
    }
  }
  for (Image& image : module.images) {
    const auto is_linked = [&](const Entry& entry) { return linked.contains({image.unit.zip_member, entry.symbol}); };
    image.is_superseded = image.unit.is_relocatable && image.kind == ImageKind::cubin &&
                          (image.unit.host_file == HostFile::program ||
                           (!image.entries.empty() && std::ranges::all_of(image.entries, is_linked)));
  }
}

}  // namespace ptxsig
