#pragma once

#include <optional>
#include <span>

#include "ptxsig/signature.hpp"

// What kernels take of a GPU.
namespace ptxsig {

/// The most threads that its bounds and its registers allow in a block, on `gpu` or else on its own target. Empty where
/// that depends on the registers that the driver will give PTX.
[[nodiscard]] PTXSIG_API std::optional<std::uint32_t> largest_block(const Definition& definition, Arch gpu = {});

/// The one that the driver would load on `gpu`; null where none runs there.
[[nodiscard]] PTXSIG_API const Definition* best_for(std::span<const Definition> definitions, Arch gpu) noexcept;

}  // namespace ptxsig
