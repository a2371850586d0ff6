#pragma once

#include <span>

#include "ptxsig/module.hpp"

namespace ptxsig {

// While an image is unread, it may hold what the findings say is missing or gone. They are then warnings.
void doubt_what_is_missing(Findings& findings, std::span<const Module> modules);

}  // namespace ptxsig
