#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ptxsig/image.hpp"

// Lists and unpacks a fatbin's images.
namespace ptxsig::binary {

inline constexpr std::string_view fatbin_magic = "\x50\xed\x55\xba";

enum class Compression : std::uint8_t { none, lz4, zstd };

// An image inside a fatbin, not yet unpacked.
struct PackedImage {
  std::optional<ImageKind> kind;  // Empty where it cannot be read.
  std::string unread_reason;
  Arch target;
  Unit unit;
  std::string member;
  Compression compression = Compression::none;
  std::string_view payload;
  std::uint64_t unpacked_size = 0;
};

// `like`, with the number that follows those of the images.
Unit next_unit(const std::vector<PackedImage>& images, Unit like);

// Appends the images of fatbins that lie back to back, each of which is the next unit.
void list_fatbins(std::string_view bytes, const Unit& like, std::vector<PackedImage>& images);

// Unpacks a compressed image into `unpacked_size` bytes at `out`.
void unpack(const PackedImage& image, char* out);

}  // namespace ptxsig::binary
