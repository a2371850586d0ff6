#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ptxsig/bytes.hpp"

// Zip files, and so wheels, as PKWARE's APPNOTE describes them.
namespace ptxsig::binary {

struct ZipMember {
  std::string name;
  std::string_view stored;
  std::uint64_t size = 0;  // Unpacked.
  std::uint32_t checksum = 0;
  bool is_deflated = false;
  std::string unread_reason{};  // Where it is encrypted, or compressed in some other way.
};

// In the order of the directory. It unpacks nothing.
std::vector<ZipMember> zip_members(std::string_view bytes);

// The owner is null where the member is stored as it is.
Bytes unpack(const ZipMember& member);

}  // namespace ptxsig::binary
