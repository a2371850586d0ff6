#pragma once

#include <string>

#include "ptxsig/image.hpp"

// CUDA's releases, and what each one's driver loads.
namespace ptxsig {

// The first release whose driver loads this PTX version.
Version first_cuda_for(Version ptx) noexcept;

// The first release whose driver knows the GPU; none for a GPU that the table lacks.
Version first_cuda_for(Arch gpu) noexcept;

// `cuda`, or else the closest release whose driver knows the GPU, as old ones are dropped too.
Version nearest_cuda_for(Arch gpu, Version cuda) noexcept;

struct DriverNeed {
  Version cuda{};
  std::string what{};  // "PTX 8.7"
};

// The most recent thing about an image.
DriverNeed driver_needed_by(const Image& image);

}  // namespace ptxsig
