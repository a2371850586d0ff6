#pragma once

#include <array>
#include <atomic>
#include <cstdint>

namespace ptxsig::tracing {

// Addresses that a context could reach, since any memory was last freed. Programs pass the same ones again and again,
// and asking the driver between launches takes a fifteenth of a launch for each. Safe to share between threads.
class KnownAddresses {
 public:
  template <class Ask>
  bool is_reachable(std::uint64_t address, std::uint32_t context, Ask ask_driver) {
    const std::uint64_t tag = address ^ scattered((generation_.load(std::memory_order_acquire) << 24U) + context);
    std::atomic<std::uint64_t>& entry = tags_[scattered(address) >> (64 - index_bits)];
    if (entry.load(std::memory_order_relaxed) == tag) return true;
    if (!ask_driver(address)) return false;
    entry.store(tag, std::memory_order_relaxed);
    return true;
  }

  void forget_all() noexcept { ++generation_; }

 private:
  static constexpr unsigned index_bits = 12;

  // Fibonacci hashing.
  static constexpr std::uint64_t scattered(std::uint64_t number) noexcept { return number * 0x9e3779b97f4a7c15; }

  std::atomic<std::uint64_t> generation_{1};
  std::array<std::atomic<std::uint64_t>, 1U << index_bits> tags_{};
};

}  // namespace ptxsig::tracing
