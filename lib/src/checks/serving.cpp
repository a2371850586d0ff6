#include "checks/serving.hpp"

#include <algorithm>

#include "checks/linked_functions.hpp"
#include "signature/builds.hpp"
#include "signature/definitions.hpp"

namespace ptxsig {
namespace {

// Where a program was not linked for a GPU, the driver links the PTX of its objects.
struct DriverLink {
  std::vector<const Image*> ptx;
  std::vector<const Image*> left_out;  // Of the objects that have nothing for the GPU.

  // Empty where there is none.
  [[nodiscard]] std::string first_unresolved() const {
    if (ptx.empty() || left_out.empty()) return "";
    std::set<std::string> lost;
    for (const Image* image : left_out) {
      for (LinkedFunction& function : functions_of(*image, true).exported) {
        if (function.linkage == Linkage::visible) lost.insert(std::move(function.symbol));
      }
      for (const Variable& variable : image->variables) {
        if (variable.linkage == Linkage::visible) lost.insert(variable.symbol);
      }
    }
    for (const Image* image : ptx) {
      for (const LinkedFunction& function : functions_of(*image, false).missing) {
        if (lost.contains(function.symbol)) return function.symbol;
      }
      for (const Variable& variable : image->variables) {
        if (variable.linkage == Linkage::external && lost.contains(variable.symbol)) return variable.symbol;
      }
    }
    return "";
  }
};

std::map<std::string_view, DriverLink> driver_links(const Module& module, Arch gpu) {
  std::map<std::string_view, DriverLink> by_program;
  for (const std::span<const Image> unit : units_of(module.images())) {
    if (!unit.front().unit.is_relocatable || unit.front().unit.host_file != HostFile::program) continue;
    DriverLink& link = by_program[unit.front().unit.zip_member];
    const bool has_code = std::ranges::any_of(codes_of_unit(unit), [&](Code code) { return code.runs_on(gpu); });
    for (const Image& image : unit) {
      if (!has_code) link.left_out.push_back(&image);
      if (image.runs_on(gpu)) link.ptx.push_back(&image);
    }
  }
  return by_program;
}

}  // namespace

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
  for (const auto& [program, link] : driver_links(module, gpu)) unresolved_[program] = link.first_unresolved();
}

std::string_view LoadedImages::unresolved_symbol(const Unit& unit) const {
  const auto found = unit.is_relocatable ? unresolved_.find(unit.zip_member) : unresolved_.end();
  return found != unresolved_.end() ? std::string_view(found->second) : "";
}

bool LoadedImages::hold(std::span<const Definition> kernel) const {
  return std::ranges::any_of(kernel, [&](const Definition& definition) {
    const Unit& unit = definition.image->unit;
    return definition.image->runs_on(gpu_) && unresolved_symbol(unit).empty() &&
           (unit.is_joined || unit.is_relocatable || unit.is_loose || serving_.contains(definition.image));
  });
}

}  // namespace ptxsig
