#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace ptxsig::detail {

/// The `extra` argument of cuLaunchKernel.
class Extra {
 public:
  void** pointing_to(void* buffer, std::size_t size) noexcept {
    // CU_LAUNCH_PARAM_BUFFER_POINTER, CU_LAUNCH_PARAM_BUFFER_SIZE and CU_LAUNCH_PARAM_END
    constexpr std::uintptr_t pointer_follows = 1;
    constexpr std::uintptr_t size_follows = 2;
    size_ = size;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    words_ = {reinterpret_cast<void*>(pointer_follows), buffer, reinterpret_cast<void*>(size_follows), &size_, nullptr};
    return words_.data();
  }

 private:
  std::size_t size_;
  std::array<void*, 5> words_;
};

}  // namespace ptxsig::detail
