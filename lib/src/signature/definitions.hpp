#pragma once

#include <optional>
#include <span>
#include <vector>

#include "formats/arch.hpp"
#include "ptxsig/kernel.hpp"
#include "ptxsig/resources.hpp"

// Questions about the several builds of one kernel.
namespace ptxsig {

// Hidden parameters aside, and as far as each records them.
bool take_same_parameters(const Definition& a, const Definition& b);

// Groups that do. PTX leads its group, since it records the most.
std::vector<std::vector<Definition>> group_by_parameters(std::span<const Definition> definitions);

// Each once: cubins, then PTX, by architecture.
std::vector<Code> codes_of(std::span<const Definition> definitions);

// The same, with those of its images that were skipped.
std::vector<Code> codes_of_unit(std::span<const Image> unit);

// For asking about whole images: definitions with no entry.
std::vector<Definition> as_definitions(std::span<const Image> images);

std::vector<std::string> architectures_of(std::span<const Definition> definitions);

// The kernel's first definition if that is PTX, or else the PTX that the same unit has for the same architecture.
std::optional<Definition> ptx_of(const Kernel& kernel);

// "sm_80, compute_90"
std::string code_names(std::span<const Code> codes);

}  // namespace ptxsig
