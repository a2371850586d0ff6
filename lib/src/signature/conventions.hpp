#pragma once

#include <optional>

#include "ptxsig/prototype.hpp"
#include "ptxsig/signature.hpp"

// Triton and Numba give a kernel other parameters than its author wrote.
namespace ptxsig {

// Each leaves the signature as it is where the kernel is not its compiler's. Triton's needs the body's evidence.
void add_triton_convention(const Definition& definition, Signature& signature);
void add_numba_convention(Signature& signature);

// A prototype of the author's arguments, with one parameter for each slot. Empty for any other prototype.
std::optional<Prototype> in_slots(const Prototype& prototype, const Signature& signature);

}  // namespace ptxsig
