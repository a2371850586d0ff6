#pragma once

#include "ptxsig/driver.hpp"

// What launching and tracing both need to know of the launch rules.
namespace ptxsig {

inline LaunchShape shape_of(const LaunchConfig& config) {
  return {config.grid, config.block, config.shared, config.cluster, config.cooperative};
}

// The driver refuses a launch that breaks any other rule.
inline bool passes_the_driver(const Finding& finding) {
  return finding.rule == Rule::shared_missing || finding.rule == Rule::cooperative_missing;
}

}  // namespace ptxsig
