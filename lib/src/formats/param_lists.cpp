#include "formats/param_lists.hpp"

#include <algorithm>
#include <array>

namespace ptxsig {
namespace {

OwnedSpan<DeclaredParam> copy_of(std::span<const DeclaredParam> params) {
  auto copy = std::make_shared<const std::vector<DeclaredParam>>(params.begin(), params.end());
  const std::span<const DeclaredParam> items = *copy;
  return {items, std::move(copy)};
}

std::size_t hash_of(std::span<const DeclaredParam> params) {
  std::size_t hash = 0;
  for (const DeclaredParam& param : params)
    hash = hash * 131 + param.size * 7 + param.offset + param.distance * 3 +
           static_cast<std::size_t>(param.type.type_class);
  return hash;
}

}  // namespace

OwnedSpan<DeclaredParam> shared_list_of(std::span<const DeclaredParam> params) {
  // What is remembered outlives its module, so it has to stay small.
  constexpr std::size_t longest_remembered = 128;
  if (params.size() > longest_remembered) return copy_of(params);
  thread_local const auto recent = std::make_unique<std::array<OwnedSpan<DeclaredParam>, 509>>();
  OwnedSpan<DeclaredParam>& list = (*recent)[hash_of(params) % recent->size()];
  if (!std::ranges::equal(list, params)) list = copy_of(params);
  return list;
}

}  // namespace ptxsig
