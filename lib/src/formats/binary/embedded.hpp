#pragma once

#include "formats/binary/packed_image.hpp"

// Finds device code that a program holds as plain data, as Rust's include_str! and Go's embed leave it.
namespace ptxsig::binary {

// Appends the PTX, cubins and fatbins that it finds, as units of their own.
void list_embedded_code(std::string_view data, const Unit& like, std::vector<PackedImage>& images);

}  // namespace ptxsig::binary
