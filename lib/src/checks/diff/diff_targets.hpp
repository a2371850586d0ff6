#pragma once

#include "checks/lock/data.hpp"

// Changes to where code can run.
namespace ptxsig {

// `kernel` is empty for a whole module.
Findings diff_codes(std::span<const Code> was, std::span<const Code> is, const std::string& kernel,
                    const Location& where);

// Their address sizes, versions and architectures.
Findings diff_targets(const ModuleContract& was, const ModuleContract& is, const Location& where);

}  // namespace ptxsig
