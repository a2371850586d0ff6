#include "checks/serving.hpp"

#include <algorithm>

#include "signature/builds.hpp"
#include "signature/definitions.hpp"

namespace ptxsig {

std::vector<const Image*> images_serving(const Module& module, Arch gpu) {
  std::vector<const Image*> serving;
  for (const std::span<const Image> unit : units_of(module.images())) {
    const std::vector<Definition> all = as_definitions(unit);
    const Definition* best = best_for(all, gpu);
    for (const Image& image : unit) {
      if (best != nullptr && code_of(image) == code_of(*best->image)) serving.push_back(&image);
    }
  }
  return serving;
}

LoadedImages::LoadedImages(const Module& module, Arch gpu) : gpu_(gpu) {
  for (const Image* image : images_serving(module, gpu)) serving_.insert(image);
}

bool LoadedImages::hold(std::span<const Definition> kernel) const {
  return std::ranges::any_of(kernel, [&](const Definition& definition) {
    const Unit& unit = definition.image->unit;
    return definition.image->runs_on(gpu_) &&
           (unit.is_joined || unit.is_relocatable || unit.is_loose || serving_.contains(definition.image));
  });
}

}  // namespace ptxsig
