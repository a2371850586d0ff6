#include "formats/triton_metadata.hpp"

#include <algorithm>
#include <filesystem>

#include "ptxsig/error.hpp"
#include "support/file.hpp"
#include "support/log.hpp"
#include "support/stored_json.hpp"

namespace ptxsig {

std::optional<TritonMetadata> read_triton_metadata(std::string_view json, const std::string& name, const Image& image) {
  const StoredJson document(json, name, "metadata");
  if (image.entries.size() != 1) return std::nullopt;
  const auto member = [&](const char* key) { return document.root().find(key); };
  const auto number = [&](const char* key) {
    return member(key) != nullptr ? document.number<std::uint32_t>(*member(key), key, INT32_MAX / 32) : 0;
  };
  const auto is_set = [&](const char* key) {
    return member(key) != nullptr && member(key)->is(JsonValue::Kind::boolean) && member(key)->number != 0;
  };
  const Entry& entry = image.entries.front();
  if (member("num_warps") == nullptr || member("name") == nullptr ||
      document.text(*member("name"), "name") != entry.symbol)
    return std::nullopt;

  constexpr std::uint32_t warp_size = 32;
  TritonMetadata metadata{.shared = number("shared"),
                          .threads = number("num_warps") * warp_size,
                          .blocks_per_program = std::max(number("num_ctas"), 1U),
                          .cooperative = is_set("launch_cooperative_grid"),
                          .pdl = is_set("launch_pdl"),
                          .json = std::string(json)};
  // Each is a parameter in the versions that have it. These are in order from the last.
  for (const char* scratch : {"profile_scratch_size", "global_scratch_size"}) {
    metadata.scratch_bytes = number(scratch);
    if (metadata.scratch_bytes != 0) break;
    if (member(scratch) != nullptr && metadata.scratch_slots < entry.params.size()) ++metadata.scratch_slots;
  }
  return metadata;
}

std::optional<TritonMetadata> triton_metadata_beside(const Image& image) {
  // Triton always states a block's size, which saves looking beside most other files.
  if (image.entries.size() != 1) return std::nullopt;
  const LaunchBounds& bounds = image.entries.front().bounds;
  if (!bounds.required_threads && !bounds.max_threads) return std::nullopt;
  const std::string path = std::filesystem::path(image.source).replace_extension(".json").string();
  if (!stamp_of(path)) return std::nullopt;
  try {
    return read_triton_metadata(read_file(path).view, path, image);
  } catch (const Error& error) {
    log_step("passing over {}", error.what());  // It may well be someone else's.
    return std::nullopt;
  }
}

}  // namespace ptxsig
