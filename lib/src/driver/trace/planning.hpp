#pragma once

#include <optional>

#include "driver/trace/protocol.hpp"

// What to check in each launch of a kernel.
namespace ptxsig::tracing {

// The kernel among the code that the function was loaded from, laid out as the driver has it.
std::optional<Kernel> find_loaded(const FunctionMessage& function, const Module& module);

// From its symbol and the driver's slots alone.
Kernel described_by_driver(const FunctionMessage& function);

// With no counters yet.
Plan plan_for(const Kernel& kernel);

}  // namespace ptxsig::tracing
