#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

// How compilers name the parameters of the function `symbol`.
namespace ptxsig::ptx {

// The N of `<symbol>_param_N`.
inline std::optional<std::uint32_t> param_number(std::string_view name, std::string_view symbol) {
  constexpr std::string_view infix = "_param_";
  if (name.size() <= symbol.size() || !name.substr(symbol.size()).starts_with(infix) || !name.starts_with(symbol))
    return std::nullopt;
  std::uint32_t number = 0;
  const char* const last = name.data() + name.size();
  const auto [end, failure] = std::from_chars(name.data() + symbol.size() + infix.size(), last, number);
  return failure == std::errc() && end == last ? std::optional(number) : std::nullopt;
}

// nvopencc writes `__cudaparm_<symbol>_<name>`. Any other name is returned as it is.
inline std::string_view without_old_prefix(std::string_view name, std::string_view symbol) {
  const auto take = [&](std::string_view prefix) {
    const bool is_there = name.starts_with(prefix);
    if (is_there) name.remove_prefix(prefix.size());
    return is_there;
  };
  if (!take("__cudaparm_")) return name;
  if (name.starts_with(symbol) && name.substr(symbol.size()).starts_with('_')) name.remove_prefix(symbol.size() + 1);
  take("__val_param");
  return name;
}

}  // namespace ptxsig::ptx
