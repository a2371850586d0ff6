#pragma once

#include <optional>
#include <span>
#include <vector>

#include "ptxsig/signature.hpp"

namespace ptxsig {

// Indices into the two lists. One is empty for an argument that is missing or extra.
struct Pairing {
  std::optional<std::size_t> kernel;
  std::optional<std::size_t> caller;
};

// Aligns lists of different lengths by leaving out those of the longer one that fit worst.
std::vector<Pairing> pair_params(std::span<const Param> kernel, std::span<const Param> caller);

}  // namespace ptxsig
