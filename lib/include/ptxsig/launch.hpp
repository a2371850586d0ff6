#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "ptxsig/export.hpp"

struct CUstream_st;

// A launch's shape, and what a kernel demands of it.
namespace ptxsig {

struct Dim3 {
  // Converts implicitly from a count, as CUDA's dim3 does.
  constexpr Dim3(std::uint32_t width = 1, std::uint32_t height = 1, std::uint32_t depth = 1) noexcept
      : x(width), y(height), z(depth) {}

  std::uint32_t x, y, z;

  friend bool operator==(const Dim3&, const Dim3&) = default;
};

/// x * y * z, saturating.
[[nodiscard]] PTXSIG_API std::uint64_t volume(Dim3 extent) noexcept;
[[nodiscard]] PTXSIG_API std::string to_string(Dim3 extent);

/// What a kernel's directives demand of a launch. Numbers are 0 where there is no directive.
struct LaunchBounds {
  std::optional<Dim3> max_threads;       ///< `.maxntid`; only the product counts.
  std::optional<Dim3> required_threads;  ///< `.reqntid`
  std::optional<Dim3> cluster;           ///< `.reqnctapercluster`
  std::uint32_t max_cluster_blocks = 0;  ///< `.maxclusterrank`
  std::uint32_t min_blocks = 0;          ///< `.minnctapersm`
  std::uint32_t max_registers = 0;       ///< `.maxnreg`
  bool explicit_cluster = false;         ///< `.explicitcluster`
  bool blocks_are_clusters = false;      ///< `.blocksareclusters`: the grid counts clusters.

  friend bool operator==(const LaunchBounds&, const LaunchBounds&) = default;
};

struct LaunchConfig {
  Dim3 grid{};
  Dim3 block{};
  std::uint32_t shared = 0;  ///< Bytes of dynamic shared memory.
  CUstream_st* stream = nullptr;
  std::optional<Dim3> cluster{};  ///< Needed only where the kernel does not fix its own.
  bool cooperative = false;       ///< All blocks run at once, as `grid.sync()` needs.
  bool pdl = false;  ///< Programmatic dependent launch: it may start before the stream's previous kernel has ended.
  /// The caller knows that this launch takes no path that needs the shared memory or the cooperation that it lacks, and
  /// follows no address that the GPU cannot use.
  bool force = false;
};

/// The parts of a launch that are known ahead of it. The rest goes unchecked.
struct LaunchShape {
  std::optional<Dim3> grid{};
  std::optional<Dim3> block{};
  std::uint32_t shared = 0;
  std::optional<Dim3> cluster{};
  bool cooperative = false;
};

}  // namespace ptxsig
