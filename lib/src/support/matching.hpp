#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

namespace ptxsig {

// Pairs the items of two lists by least cost(left, right), and leaves in each list those that found no partner. The
// cheapest pairs choose first, so that a poor match takes no perfect one's partner.
template <class Left, class Right, class Cost>
std::vector<std::pair<Left, Right>> take_cheapest_pairs(std::vector<Left>& left, std::vector<Right>& right, Cost cost) {
  using Price = decltype(cost(left.front(), right.front()));
  struct Choice {
    Price price;
    std::size_t left, right;
  };
  // Lists that are too long to compare in full are compared near the diagonal, which keeps the time linear.
  constexpr std::size_t most_compared = std::size_t{1} << 17;
  const std::size_t reach = std::max<std::size_t>(most_compared / std::max<std::size_t>(left.size(), 1), 16);

  std::vector<Choice> choices;
  for (std::size_t l = 0; l < left.size(); ++l) {
    const std::size_t diagonal = l * right.size() / left.size();
    for (std::size_t r = diagonal - std::min(diagonal, reach); r < std::min(right.size(), diagonal + reach); ++r) {
      choices.push_back({cost(left[l], right[r]), l, r});
    }
  }
  std::ranges::stable_sort(choices, {}, &Choice::price);

  std::vector<std::pair<Left, Right>> pairs;
  std::vector<bool> is_left_taken(left.size());
  std::vector<bool> is_right_taken(right.size());
  for (const Choice& choice : choices) {
    if (is_left_taken[choice.left] || is_right_taken[choice.right]) continue;
    is_left_taken[choice.left] = is_right_taken[choice.right] = true;
    pairs.emplace_back(left[choice.left], right[choice.right]);
  }
  std::erase_if(left, [&](const Left& item) { return is_left_taken[static_cast<std::size_t>(&item - left.data())]; });
  std::erase_if(right,
                [&](const Right& item) { return is_right_taken[static_cast<std::size_t>(&item - right.data())]; });
  return pairs;
}

}  // namespace ptxsig
