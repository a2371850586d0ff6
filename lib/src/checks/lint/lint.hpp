#pragma once

#include "ptxsig/lint.hpp"

// The parts of `lint`. Each appends to `findings`.
namespace ptxsig {

// What the driver would refuse in one image, whichever GPU it is for. `previous` is the one before it in its module, if
// any.
void lint_image(const Image& image, const Image* previous, const LintOptions& options, Findings& findings);

// What ptxas would refuse in the declarations of a PTX image.
void lint_declarations(const Image& image, Findings& findings);

// An image that the linker would be given.
struct LinkInput {
  const Image* image;
  std::size_t unit;  // The same for all builds of one, and different for any other.
};

// These take modules whose builds are joined.
void lint_driver(const Module& module, const LintOptions& options, Findings& findings);
void lint_gpus(const Module& module, std::span<const std::vector<Definition>> kernels, const LintOptions& options,
               Findings& findings);
void lint_instructions(std::span<const Module> modules, const LintOptions& options, Findings& findings);
void lint_unlinked_calls(std::span<const Module> modules, Findings& findings);

void lint_variable_links(std::span<const LinkInput> inputs, Findings& findings);
void lint_function_links(std::span<const LinkInput> inputs, std::span<const Arch> gpus, Findings& findings);

// One that says `cause` of a kernel.
Finding kernel_finding(Rule rule, const Definition& definition, std::string cause, std::string help);

}  // namespace ptxsig
