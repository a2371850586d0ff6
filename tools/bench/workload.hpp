#pragma once

#include <fmt/core.h>

#include <tuple>
#include <utility>

#include "ptxsig/ptxsig.hpp"
#include "ptxsig/text.hpp"

// A kernel whose arguments are `Groups` times (float*, const float*, float, int, double, bool), and values for it.
namespace ptxsig::bench {

template <std::size_t Groups>
auto values() {
  static float cell = 0;
  const std::tuple group{&cell, &std::as_const(cell), 2.0F, 1024, 0.5, true};
  if constexpr (Groups == 1) {
    return group;
  } else {
    return std::tuple_cat(group, values<Groups - 1>());
  }
}

inline std::string ptx_for(std::size_t groups) {
  std::string symbol = "_Z1k";
  std::vector<std::string> params;
  for (std::size_t i = 0; i < groups; ++i) {
    symbol += "PfPKffidb";
    for (const char* type : {".u64", ".u64", ".f32", ".u32", ".f64", ".u8"})
      params.push_back(fmt::format(".param {} p{}", type, params.size()));
  }
  return fmt::format(".version 8.0\n.target sm_75\n.address_size 64\n.entry {}({}) {{ ret; }}\n", symbol,
                     joined(params, ", "));
}

template <class Target, class... Ts>
auto bind_like(const Target& target, const std::tuple<Ts...>& /*values*/) {
  return target.template bind<Ts...>();
}

}  // namespace ptxsig::bench
