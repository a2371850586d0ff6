#pragma once

#include "ptxsig/image.hpp"

namespace ptxsig::ptx {

// What a kernel's code counts on, and the driver does not check.
struct LaunchNeeds {
  const Variable* dynamic_shared = nullptr;  // An `.extern .shared` array that it uses.
  bool synchronises_grid = false;
};

// Reads its body, and those of the functions that it calls.
LaunchNeeds launch_needs(const Image& image, const Entry& entry);

}  // namespace ptxsig::ptx
