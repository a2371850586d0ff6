#pragma once

#include "ptxsig/inputs.hpp"
#include "ptxsig/request.hpp"

namespace ptxsig {

// Adds to the report what the request's callers have of the kernels' types, and where that differs.
void check_callers(const Inputs& inputs, const Request& request, CheckReport& report);

}  // namespace ptxsig
