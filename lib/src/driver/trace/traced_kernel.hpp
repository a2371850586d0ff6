#pragma once

#include "driver/trace/protocol.hpp"
#include "ptxsig/trace.hpp"

namespace ptxsig::tracing {

// A kernel as a session knows it, however often and in however many processes it is loaded.
struct TracedKernel {
  Kernel kernel;
  Plan plan;
  bool is_nvidias =
      false;  // Of a library that fills in the arguments itself, and leaves anything in those it does not need.

  [[nodiscard]] TracedLaunch decoded(const LaunchMessage& launch, std::uint32_t process) const;

  [[nodiscard]] Findings findings_of(const LaunchMessage& launch, Suspicion suspicion) const;

  // Why the driver refused the launch.
  [[nodiscard]] Findings explain_refusal(const LaunchMessage& launch) const;
};

}  // namespace ptxsig::tracing
