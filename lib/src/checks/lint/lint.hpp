#pragma once

#include "ptxsig/lint.hpp"

// The parts of `lint`. Each appends to `findings`.
namespace ptxsig {

// What the driver would refuse in one image, whichever GPU it is for.
void lint_image(const Image& image, bool is_first_module, const LintOptions& options, Findings& findings);

void lint_link(std::span<const Module> modules, Findings& findings);

}  // namespace ptxsig
