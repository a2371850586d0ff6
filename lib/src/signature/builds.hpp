#pragma once

#include <set>
#include <span>
#include <vector>

#include "signature/state.hpp"

// Files with the same kernels and different targets are builds of one module.
namespace ptxsig {

// Makes one unit of such members of a zip file, or such texts in a program.
void join_loose_builds(ModuleState& module);

// The same modules with the images that `LoadOptions::gpu` left out. They live as long as the given ones.
std::vector<Module> with_all_images(std::span<const Module> modules);

// The same modules, but with one in place of each set of such files.
std::vector<Module> with_builds_joined(std::span<const Module> modules);

// The definitions of each kernel. Those of joined builds are one kernel's even where their symbols differ.
std::vector<std::vector<Definition>> builds_by_kernel(const Module& module);

bool has_unread_images(std::span<const Module> modules);

// Whether an image that could not be read may hold a unit's code for further GPUs.
class UnreadBuilds {
 public:
  explicit UnreadBuilds(std::span<const UnreadImage> unread);

  [[nodiscard]] bool may_be_of(const Unit& unit) const;

 private:
  std::set<std::uint32_t> units_;
  std::set<std::string_view> members_with_relocatable_;
  bool has_loose_ = false;
};

// A module's images, in runs of one unit.
std::vector<std::span<const Image>> units_of(std::span<const Image> images);

}  // namespace ptxsig
