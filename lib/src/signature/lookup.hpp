#pragma once

#include "ptxsig/module.hpp"

namespace ptxsig {

// The kernels that `name` means, or else `declaration`, or else the only ones there are: one symbol, in each file and
// unit that has it. Throws where there is none, or where several symbols fit equally well.
std::vector<Kernel> choose_kernels(std::span<const Module> modules, std::string_view name,
                                   const Prototype* declaration);

// Throws unless there is one, or all take the same arguments.
Kernel only_kernel(std::span<const Kernel> kernels);

}  // namespace ptxsig
