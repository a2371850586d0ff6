#pragma once

#include <functional>
#include <string_view>

#include "ptxsig/export.hpp"

namespace ptxsig {

/// Turns the library's spdlog logger on, writing to standard error.
PTXSIG_API void log_to_stderr();

/// Hands each message to `sink`, one call at a time. An empty sink makes the library silent again.
PTXSIG_API void log_to(std::function<void(std::string_view)> sink);

}  // namespace ptxsig
