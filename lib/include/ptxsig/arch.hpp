#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ptxsig/export.hpp"

namespace ptxsig {

/// A GPU or a compilation target, such as sm_90 or sm_100f.
struct PTXSIG_API Arch {
  static constexpr std::uint16_t least_number = 10;
  static constexpr std::uint16_t most_number = 999;

  std::uint16_t number = 0;  ///< 90 for sm_90; 0 where none is known.
  char suffix = 0;           ///< 'a' for one GPU only, 'f' for its family, or 0.

  /// Takes `sm_90`, `compute_90a`, `90` or `9.0`.
  [[nodiscard]] static Arch parse(std::string_view text);

  explicit operator bool() const noexcept { return number != 0; }
  friend auto operator<=>(const Arch&, const Arch&) = default;
};

/// A PTX or CUDA version.
struct PTXSIG_API Version {
  std::uint16_t major_number = 0;
  std::uint16_t minor_number = 0;

  /// Takes `12`, `12.4` or `12.4.1`.
  [[nodiscard]] static Version parse(std::string_view text);

  explicit operator bool() const noexcept { return major_number != 0; }
  friend auto operator<=>(const Version&, const Version&) = default;
};

/// Takes a list with commas, semicolons or spaces between, and returns each GPU once, oldest first.
[[nodiscard]] PTXSIG_API std::vector<Arch> parse_gpus(std::string_view text);

/// Like `Version::parse`, but it refuses what is no release of CUDA.
[[nodiscard]] PTXSIG_API Version parse_cuda_release(std::string_view text);

/// The CUDA release that a driver such as `550` or `535.104.05` is for.
[[nodiscard]] PTXSIG_API Version cuda_of_driver(std::string_view text);

/// The first branch of the driver that is for this release; 0 where none is known.
[[nodiscard]] PTXSIG_API unsigned first_driver_for(Version cuda) noexcept;

[[nodiscard]] PTXSIG_API std::string to_string(Arch arch);
[[nodiscard]] PTXSIG_API std::string to_string(Version version);

}  // namespace ptxsig
