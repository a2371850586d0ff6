#pragma once

#include <unistd.h>

#include <cerrno>
#include <string_view>

#include "support/file.hpp"

// Reads and writes that go on until they are done.
namespace ptxsig {

// Fewer only at the end of the file.
inline std::size_t read_up_to(int descriptor, char* out, std::size_t count, const std::string& name) {
  std::size_t size = 0;
  while (size < count) {
    const ssize_t got = ::read(descriptor, out + size, count - size);
    if (got == 0) break;
    if (got < 0 && errno != EINTR) throw_system_error("read", name);
    if (got > 0) size += static_cast<std::size_t>(got);
  }
  return size;
}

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
