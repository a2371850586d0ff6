#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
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

  // A symbol with no code for the GPU, which keeps the driver from linking the PTX of this unit's program. Mostly
  // empty.
  [[nodiscard]] std::string_view unresolved_symbol(const Unit& unit) const;

 private:
  Arch gpu_;
  std::set<const Image*> serving_;
  std::map<std::string_view, std::string> unresolved_;  // By the program's member of a zip file.
};

}  // namespace ptxsig
