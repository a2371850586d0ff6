#pragma once

#include <string>
#include <string_view>
#include <vector>

// Static libraries, as GNU's, BSD's and Microsoft's tools write them.
namespace ptxsig::binary {

inline constexpr std::string_view archive_magic = "!<arch>\n";

struct ArchiveMember {
  std::string name;
  std::string_view bytes;
};

// Without the archive's own tables.
std::vector<ArchiveMember> archive_members(std::string_view bytes);

}  // namespace ptxsig::binary
