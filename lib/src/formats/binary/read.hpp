#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

#include "ptxsig/error.hpp"
#include "support/text.hpp"

// Checked reads of little-endian binary formats. Errors have no location: the loader adds the file.
namespace ptxsig::binary {

inline std::string_view slice(std::string_view bytes, std::uint64_t offset, std::uint64_t size, std::string_view what) {
  if (offset > bytes.size() || size > bytes.size() - offset) {
    throw Error(ErrorCode::syntax, fmt::format("truncated or damaged: {} needs {} at offset {}, but there are only {}",
                                               what, counted(size, "byte"), offset, bytes.size()));
  }
  return bytes.substr(offset, size);
}

template <class T>
T read(std::string_view bytes, std::uint64_t offset, std::string_view what) {
  T value;
  std::memcpy(&value, slice(bytes, offset, sizeof value, what).data(), sizeof value);
  return value;
}

}  // namespace ptxsig::binary
