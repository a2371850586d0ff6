#pragma once

#include <set>
#include <span>

#include "signature/state.hpp"

// What device linking leaves behind in a file.
namespace ptxsig {

// Nothing tells a link's result from a unit that was built without -rdc.
bool may_be_link_result(const Unit& unit);

// A library that nvcc built may keep, among its data, parts that it links at run time. Those are nothing that callers
// load.
void drop_parts_for_linking(ModuleState& module);

// Sets `Image::is_superseded` on the relocatable cubins that a link has taken.
void mark_superseded_cubins(ModuleState& module);

// A device link leaves out the kernels that no host code uses, but the program keeps the link's inputs, which have
// them.
class DroppedKernels {
 public:
  explicit DroppedKernels(const Module& module);

  [[nodiscard]] bool has(std::span<const Definition> kernel) const;

 private:
  std::set<std::uint32_t> linked_inputs_;  // The relocatable units that a link is known to have taken.
};

}  // namespace ptxsig
