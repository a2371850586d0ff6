#pragma once

#include <set>
#include <span>
#include <vector>

#include "ptxsig/module.hpp"

// The driver chooses one image of a fatbin, and looks in no other.
namespace ptxsig {

// Of each unit, the images that the driver would load on `gpu`.
std::vector<const Image*> images_serving(const Module& module, Arch gpu);

class LoadedImages {
 public:
  LoadedImages(const Module& module, Arch gpu);

  // Whether the GPU may get the kernel. Among separate files, it is the program that chooses.
  [[nodiscard]] bool hold(std::span<const Definition> kernel) const;

 private:
  Arch gpu_;
  std::set<const Image*> serving_;
};

}  // namespace ptxsig
