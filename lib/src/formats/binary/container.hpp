#pragma once

#include <string_view>
#include <vector>

#include "formats/binary/fatbin.hpp"

// Tells formats apart, and finds the images inside archives, objects and fatbins.
namespace ptxsig::binary {

enum class Format : std::uint8_t { text, cubin, fatbin, host_elf, archive };

// By content. Known forms that cannot be read, such as a Windows DLL, are refused by name.
Format identify(std::string_view bytes);

// The images of a fatbin, a host ELF file or an archive. It unpacks nothing.
std::vector<PackedImage> list_images(std::string_view bytes);

}  // namespace ptxsig::binary
