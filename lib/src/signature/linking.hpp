#pragma once

#include "signature/state.hpp"

// What device linking leaves behind in a file.
namespace ptxsig {

// A library that nvcc built may keep, among its data, parts that it links at run time. Those are nothing that callers
// load.
void drop_parts_for_linking(ModuleState& module);

// Sets `Image::is_superseded` on the relocatable cubins that a link has taken.
void mark_superseded_cubins(ModuleState& module);

}  // namespace ptxsig
