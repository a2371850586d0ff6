#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace ptxsig {

// 128 bits, as 32 hex digits. It tells contents apart, and is no defence against someone who seeks a collision.
std::string hash_of(std::string_view bytes);

// For tables in memory.
std::uint64_t quick_hash(std::string_view bytes) noexcept;

}  // namespace ptxsig
