#pragma once

#include <unistd.h>

#include <cerrno>
#include <string_view>

namespace ptxsig {

// False where a write fails, and errno then says why.
[[nodiscard]] inline bool try_write_all(int descriptor, std::string_view bytes) noexcept {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
  }
  return true;
}

}  // namespace ptxsig
