#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ptxsig/image.hpp"

namespace ptxsig::ptx {

// One image for each module in the text; never none. The caller fills in where they came from.
std::vector<Image> parse(std::string_view bytes, const std::string& name);

}  // namespace ptxsig::ptx
