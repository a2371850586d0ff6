#include "signature/pairing.hpp"

#include <algorithm>

#include "ptxsig/limits.hpp"

namespace ptxsig {
namespace {

unsigned cost_of(const Param& kernel, const Param& caller, Judge& judge) {
  const Verdict verdict = judge.params(kernel, caller);
  const bool other_name = !kernel.name.empty() && !caller.name.empty() && kernel.name != caller.name;
  return (verdict.error ? 8U : 0U) + (other_name ? 2U : 0U) + (verdict.has_warning() ? 1U : 0U);
}

// For each element of the shorter list, how many of the longer one are left out before its partner.
template <class Cost>
std::vector<std::size_t> cheapest_shifts(std::size_t shorter, std::size_t surplus, Cost cost) {
  constexpr std::size_t most_cells = std::size_t{1} << 20;
  std::vector<std::size_t> shifts(shorter);
  const std::size_t width = surplus + 1;
  if (surplus == 0 || shorter * width > most_cells) return shifts;

  // best[i][s]: the least cost of the elements from i on, with at least s left out before element i.
  std::vector<unsigned> best((shorter + 1) * width);
  const auto taken = [&](std::size_t i, std::size_t shift) {
    return cost(i, i + shift) + best[(i + 1) * width + shift];
  };
  for (std::size_t i = shorter; i-- > 0;) {
    for (std::size_t shift = width; shift-- > 0;) {
      const unsigned here = taken(i, shift);
      best[i * width + shift] = shift == surplus ? here : std::min(here, best[i * width + shift + 1]);
    }
  }
  for (std::size_t i = 0, shift = 0; i < shorter; ++i) {
    while (taken(i, shift) != best[i * width + shift]) ++shift;
    shifts[i] = shift;
  }
  return shifts;
}

}  // namespace

std::vector<Pairing> pair_params(std::span<const Param> kernel, std::span<const Param> caller, Judge& judge) {
  const bool kernel_is_longer = kernel.size() > caller.size();
  const std::size_t shorter = std::min(kernel.size(), caller.size());
  const std::size_t longer = std::max(kernel.size(), caller.size());
  const auto shifts = cheapest_shifts(shorter, longer - shorter, [&](std::size_t in_short, std::size_t in_long) {
    return kernel_is_longer ? cost_of(kernel[in_long], caller[in_short], judge)
                            : cost_of(kernel[in_short], caller[in_long], judge);
  });

  std::vector<Pairing> pairs;
  pairs.reserve(longer);
  for (std::size_t in_long = 0, in_short = 0; in_long < longer; ++in_long) {
    std::optional<std::size_t> partner;
    if (in_short < shorter && in_short + shifts[in_short] == in_long) partner = in_short++;
    pairs.push_back(kernel_is_longer ? Pairing{in_long, partner} : Pairing{partner, in_long});
  }
  return pairs;
}

Misfit misfit(std::span<const Param> kernel, std::span<const Param> caller, Judge& judge) {
  if (kernel.size() != caller.size()) {
    // Worse than any list of the right length, and the worse the further off it is.
    return {.errors = limits::parameter_count + std::max(kernel.size(), caller.size()) -
                      std::min(kernel.size(), caller.size())};
  }
  Misfit total;
  for (std::size_t i = 0; i < kernel.size(); ++i) {
    const Verdict verdict = judge.params(kernel[i], caller[i]);
    total.errors += verdict.is_different() ? 1 : 0;
    total.warnings += verdict.has_warning() ? 1 : 0;
    total.other_spellings += kernel[i].type->name != caller[i].type->name ? 1 : 0;
  }
  return total;
}

}  // namespace ptxsig
