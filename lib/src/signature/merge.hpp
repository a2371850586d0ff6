#pragma once

#include <span>

#include "ptxsig/signature.hpp"

// Puts the evidence of several providers into one signature. `describe` is the first step.
namespace ptxsig {

// Adds what `given` says beyond what is known. `compare` must have found no contradiction between them.
void merge(std::span<Param> known, std::span<const Param> given);

// Copies what a prototype or source gave to `from`, where that has parameters of the same sizes.
void carry_over(Signature& signature, const Signature& from);

}  // namespace ptxsig
