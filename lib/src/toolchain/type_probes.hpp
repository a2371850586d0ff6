#pragma once

#include "toolchain/typed_build.hpp"

// nvcc's DWARF lacks alignments, namespaces, empty bases, templates that the code only points to, and some parameters
// that it never uses. So where a kernel or a variable leads to a class, the source is built again with "probes" at its
// end: variables that point to a function template's instance for the class in question.
namespace ptxsig {

struct Probes {
  std::string text;
  std::size_t count = 0;
};

// For every class that the build's kernels and variables lead to, and for the names.
Probes probes_for(const TypedBuild& build, std::span<const std::string> type_names);

// For the names alone, which needs no earlier build.
std::string probes_for_names(std::span<const std::string> type_names);

bool is_probe(std::string_view symbol) noexcept;

// Before any type is read.
void learn_from_probes(const dwarf::Tree& tree, dwarf::TypeReader& types);

// Gives the kernels the parameters that they lacked, and takes the probes out. Returns the types of the names.
TypeTable take_answers(DebugInfo& info, std::span<const std::string> type_names);

}  // namespace ptxsig
