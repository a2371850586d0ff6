#pragma once

#include <optional>
#include <span>
#include <vector>

#include "types/judge.hpp"

namespace ptxsig {

// Indices into the two lists. One is empty for an argument that is missing or extra.
struct Pairing {
  std::optional<std::size_t> kernel;
  std::optional<std::size_t> caller;
};

// Aligns lists of different lengths by leaving out those of the longer one that fit worst.
std::vector<Pairing> pair_params(std::span<const Param> kernel, std::span<const Param> caller, Judge& judge);

// How badly a list of arguments fits, for choosing among overloads. Less is better.
struct Misfit {
  std::size_t errors = 0;
  std::size_t warnings = 0;
  std::size_t other_spellings = 0;

  friend auto operator<=>(const Misfit&, const Misfit&) = default;
};

Misfit misfit(std::span<const Param> kernel, std::span<const Param> caller, Judge& judge);

}  // namespace ptxsig
