#pragma once

#include <string_view>
#include <vector>

#include "formats/binary/fatbin.hpp"

// Tells formats apart, and finds the images inside zip files, archives, programs, objects and fatbins.
namespace ptxsig::binary {

enum class Format : std::uint8_t { text, cubin, fatbin, host_elf, pe, coff, archive, zip };

// By content. Known forms that cannot be read, such as LLVM bitcode, are refused by name.
Format identify(std::string_view bytes);

// The images of any container. It unpacks a zip file's members, and no image.
std::vector<PackedImage> list_images(std::string_view bytes);

}  // namespace ptxsig::binary
