#pragma once

#include <span>
#include <vector>

#include "formats/arch.hpp"
#include "ptxsig/kernel.hpp"

// Questions about the several builds of one kernel.
namespace ptxsig {

// The one that the driver would load on `gpu`; null where none runs there.
const Definition* best_for(std::span<const Definition> definitions, Arch gpu) noexcept;

bool takes_same_sizes(const Entry& a, const Entry& b) noexcept;

// Groups that take the same sizes, alignments and kinds of parameter, as far as each records them.
std::vector<std::vector<Definition>> group_by_signature(std::span<const Definition> definitions);

// Each once: cubins, then PTX, by architecture.
std::vector<Code> codes_of(std::span<const Definition> definitions);
std::vector<Code> codes_of(std::span<const Image> images);

// For asking about whole images: definitions with no entry.
std::vector<Definition> as_definitions(std::span<const Image> images);

// "sm_80, compute_90"
std::string code_names(std::span<const Code> codes);

// Copies the names and types that a prototype or source gave to `from`, which has the same parameters.
void keep_caller_evidence(Signature& signature, const Signature& from);

}  // namespace ptxsig
