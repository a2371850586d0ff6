#include <algorithm>
#include <array>

#include "ptxsig/image.hpp"
#include "support/text.hpp"
#include "types/demangle.hpp"

// Tells which variables are not the user's. An image does not say where a variable was defined, so each source of them
// is listed with the very names that it gives.
namespace ptxsig {
namespace {

// `#` is one or more digits, and `*` at the start or the end is anything.
// clang-format off
constexpr auto made_up_names = std::to_array<std::string_view>({
    // String literals, and names in which LLVM had a dot: no C++ identifier.
    "$*", "%*", ".*", "*_$_*",
    // The C++ ABI: static variables of functions, their guards, virtual tables and type information.
    "_ZZ*", "_ZG*", "_ZT*",
    // nvcc's and clang's temporaries, constants and copies of __func__.
    "__T#", "__T#_#", "__unnamed_#", "__constant#", "__constant#_#", "__const_#", "__local_depot#",
    "__func__*", "__FUNCTION__*", "__PRETTY_FUNCTION__*",
    // nvopencc's names for local variables, and the tables of CUDA's maths library and device runtime.
    "__cuda_local_var_*", "__cuda___*", "__cudart_*", "__nv_static_*", "__nv_reservedSMEM_*", "___NV_TILE_*",
    // ptxas's and nvlink's own objects, and the byte that ptxas adds for a kernel.
    "__UDT*", "__UFT*", "*$#",
    // clang declares these in debug builds.
    "threadIdx", "blockIdx", "blockDim", "gridDim",
    // curand_kernel.h's tables.
    "precalc_xorwow_matrix", "precalc_xorwow_offset_matrix", "mrg32k3aM1", "mrg32k3aM2", "mrg32k3aM1SubSeq",
    "mrg32k3aM2SubSeq", "mrg32k3aM1Seq", "mrg32k3aM2Seq", "__cr_lgamma_table",
    // Numba's environment, the record of each kernel's first exception, and its constants.
    "_ZN08NumbaEnv*", "NumbaEnv::*", "*__errcode__", "*__tidx__", "*__tidy__", "*__tidz__", "*__ctaidx__", "*__ctaidy__",
    "*__ctaidz__", "_cudapy_cmem*", "__conststring__*",
    // Including a header of CCCL or of the standard library leaves function objects and tags in its namespace.
    "std::*", "cuda::std::*", "cuda::ptx::*", "cuda::__*", "__cccl*", "thrust::*", "cub::*", "cooperative_groups::*",
});
// clang-format on

bool matches(std::string_view pattern, std::string_view name) {
  if (pattern.starts_with('*')) {
    pattern.remove_prefix(1);
    for (std::size_t at = 0; (at = name.find(pattern.front(), at)) != std::string_view::npos; ++at) {
      if (matches(pattern, name.substr(at))) return true;
    }
    return false;
  }
  for (const char wanted : pattern) {
    if (wanted == '*') return true;
    const std::size_t digits = wanted == '#' ? std::min(name.find_first_not_of("0123456789"), name.size()) : 0;
    if (digits == 0 && !name.starts_with(wanted)) return false;
    name.remove_prefix(std::max<std::size_t>(digits, 1));
  }
  return name.empty();
}

}  // namespace

bool is_toolkit_variable(std::string_view symbol) {
  symbol = cxx::without_static_prefix(symbol);
  const std::string name = cxx::demangled_name(symbol);
  // libcu++ has other namespaces below `cuda`, which its inline one tells from a user's.
  if (name.starts_with("cuda::") && contains(name, "::__4::")) return true;
  return std::ranges::any_of(made_up_names, [&](std::string_view pattern) {
    return matches(pattern, symbol) || (name != symbol && matches(pattern, name));
  });
}

}  // namespace ptxsig
