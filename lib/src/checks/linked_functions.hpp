#pragma once

#include <string>
#include <vector>

#include "ptxsig/image.hpp"

// The device functions that an image offers to a link, and those that it needs from one.
namespace ptxsig {

struct LinkedFunction {
  std::string symbol;
  std::uint64_t position;
  Linkage linkage;
};

struct LinkedFunctions {
  std::vector<LinkedFunction> exported;
  std::vector<LinkedFunction> missing;
};

LinkedFunctions functions_of(const Image& image, bool wants_exported);

}  // namespace ptxsig
