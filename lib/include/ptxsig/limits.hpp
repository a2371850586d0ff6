#pragma once

#include <cstddef>
#include <cstdint>

#include "ptxsig/export.hpp"

// Input past any of these is refused. docs/limits.md gives the largest values seen in real use.
namespace ptxsig::limits {

inline constexpr std::size_t nesting = 256;
inline constexpr std::size_t json_nesting = 4096;
inline constexpr std::size_t symbol_length = std::size_t{1} << 16;
inline constexpr std::size_t demangled_length = std::size_t{1} << 20;
inline constexpr std::size_t prototype_length = std::size_t{1} << 20;
inline constexpr std::size_t parameter_count = std::size_t{1} << 15;
inline constexpr std::uint64_t parameter_bytes = std::uint64_t{1} << 24;
inline constexpr std::uint64_t variable_bytes = std::uint64_t{1} << 48;
inline constexpr std::size_t fields_per_type = std::size_t{1} << 16;
inline constexpr std::uint64_t calls_to_shared_memory = std::uint64_t{1} << 25;  ///< Summed over an image's kernels.
inline constexpr std::uint64_t stream_bytes = std::uint64_t{1} << 29;  ///< In PTX, from one kernel to the next.
inline constexpr std::uint64_t unpacked_image_bytes = std::uint64_t{1} << 29;
inline constexpr std::uint64_t zip_member_bytes = std::uint64_t{1} << 32;

// Debug information past these is not used.
inline constexpr std::uint32_t debug_entries = std::uint32_t{1} << 24;
inline constexpr std::size_t debug_abbreviations = std::size_t{1} << 20;
inline constexpr std::uint64_t debug_type_bytes = std::uint64_t{1} << 28;  ///< Of memory, for one image's types.

// What lies past these in one parameter's types is `not-checked`: pointers followed and members entered, one within the
// other, and members compared one by one.
inline constexpr std::size_t type_depth = 1024;
inline constexpr std::size_t comparison_steps = std::size_t{1} << 20;

// All the images and zip members of a file may unpack to `unpacked_image_bytes` plus this many times its size.
inline constexpr std::uint64_t unpacked_ratio = 200;

}  // namespace ptxsig::limits
