#pragma once

#include "formats/binary/packed_image.hpp"

// Lists and unpacks a fatbin's images.
namespace ptxsig::binary {

inline constexpr std::string_view fatbin_magic = "\x50\xed\x55\xba";
inline constexpr std::string_view lto_ir_name = "LTO IR";

struct FatbinHeader {
  std::uint32_t magic;
  std::uint16_t version;
  std::uint16_t own_size;
  std::uint64_t size_of_entries;
};

// Appends the images of fatbins that lie back to back, each of which is the next unit.
void list_fatbins(std::string_view bytes, const Unit& like, std::vector<PackedImage>& images);

// Unpacks a compressed image into `unpacked_size` bytes at `out`.
void unpack(const PackedImage& image, char* out);

}  // namespace ptxsig::binary
