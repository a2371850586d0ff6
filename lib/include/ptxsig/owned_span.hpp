#pragma once

#include <memory>
#include <span>

namespace ptxsig {

/// A span that keeps its items alive, so that a loop over those of a temporary is safe.
template <class T>
class OwnedSpan : public std::span<const T> {
 public:
  OwnedSpan() = default;
  OwnedSpan(std::span<const T> items, std::shared_ptr<const void> owner) noexcept
      : std::span<const T>(items), owner_(std::move(owner)) {}

 private:
  std::shared_ptr<const void> owner_;
};

}  // namespace ptxsig
