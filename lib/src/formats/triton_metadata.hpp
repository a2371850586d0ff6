#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "ptxsig/image.hpp"

// The JSON file that Triton writes beside each kernel.
namespace ptxsig {

// Empty unless it is Triton's, and for this image's only kernel. Throws where it is no JSON.
std::optional<TritonMetadata> read_triton_metadata(std::string_view json, const std::string& name, const Image& image);

// From the file of the same stem as the image's own, if there is one.
std::optional<TritonMetadata> triton_metadata_beside(const Image& image);

}  // namespace ptxsig
