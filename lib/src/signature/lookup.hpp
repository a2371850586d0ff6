#pragma once

#include "ptxsig/error.hpp"
#include "ptxsig/module.hpp"

namespace ptxsig {

// The kernels that `name` means, or else `declaration`, or else the only ones there are: one symbol, in each file and
// unit that has it. Throws where there is none, or where several symbols fit equally well.
std::vector<Kernel> choose_kernels(std::span<const Module> modules, std::string_view name,
                                   const Prototype* declaration);

// What the symbol of any kernel that `name`, or else `declaration`, can mean contains. Empty where that is not known.
std::string word_in_symbol(std::string_view name, std::string_view declaration);

// Throws unless there is one, or all take the same arguments.
Kernel only_kernel(std::span<const Kernel> kernels);

// A kernel that seems to be missing may be in an image that was skipped.
template <class Ask>
Kernel ask_all_images_if_missing(const Module& module, Ask ask) {
  try {
    return ask(module);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kernel_missing || !module.only_gpu()) throw;
    return ask(module.compiled_for({}));
  }
}

}  // namespace ptxsig
