#pragma once

#include <span>

#include "tracer.hpp"

namespace ptxsig::tracing {

// What the tracer does about one of the driver's functions.
struct Handler {
  cupti::Call call;
  void (*handle)(Tracer&, const cupti::CallbackData&);
};

std::span<const Handler> handlers();

}  // namespace ptxsig::tracing
