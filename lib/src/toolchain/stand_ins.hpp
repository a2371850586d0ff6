#pragma once

#include <cstdint>
#include <string>
#include <vector>

// Small versions of the standard headers that kernels commonly include, for where there is no standard library.
namespace ptxsig {

// `foreign_target` is libclang reading for a platform whose headers this machine lacks.
enum class StandInFor : std::uint8_t { nvrtc, foreign_target };

struct StandIn {
  std::string name;
  std::string text;
};

std::vector<StandIn> stand_in_headers(StandInFor user);

}  // namespace ptxsig
