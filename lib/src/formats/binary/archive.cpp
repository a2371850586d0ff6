#include "formats/binary/archive.hpp"

#include <charconv>

#include "formats/binary/read.hpp"

namespace ptxsig::binary {
namespace {

// A member's header is text: its name, 32 characters that do not matter here, its size, and a mark.
constexpr std::size_t name_width = 16;
constexpr std::size_t size_at = 48;
constexpr std::size_t size_width = 10;
constexpr std::size_t header_size = 60;
constexpr std::size_t longest_name = 4096;

[[noreturn]] void refuse_member() {
  throw Error(ErrorCode::syntax, "truncated or damaged: cannot read a member of the archive");
}

std::uint64_t number_in(std::string_view text) {
  std::uint64_t number = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), number).ec != std::errc()) refuse_member();
  return number;
}

std::string name_in(std::string_view text) {
  text = text.substr(0, longest_name);
  text = text.substr(0, text.find_first_of(std::string_view("\n\0", 2)));
  return std::string(text.substr(0, text.size() - (text.ends_with('/') ? 1 : 0)));
}

}  // namespace

std::vector<ArchiveMember> archive_members(std::string_view bytes) {
  constexpr std::string_view bsd_prefix = "#1/";
  std::vector<ArchiveMember> members;
  std::string_view long_names;
  for (std::uint64_t at = archive_magic.size(); at < bytes.size();) {
    const std::string_view header = slice(bytes, at, header_size, "a member of the archive");
    if (!header.ends_with("`\n")) refuse_member();
    const std::string_view name = trimmed(header.substr(0, name_width));
    const std::string_view content =
        slice(bytes, at + header_size, number_in(header.substr(size_at, size_width)), "a member of the archive");
    at += header_size + content.size() + content.size() % 2;

    if (name == "//") {
      long_names = content;
    } else if (name.starts_with(bsd_prefix)) {
      const std::string_view own = slice(content, 0, number_in(name.substr(bsd_prefix.size())), "a member's name");
      members.push_back({name_in(own), content.substr(own.size())});
    } else if (!name.starts_with('/')) {
      members.push_back({name_in(name), content});
    } else if (name.size() > 1 && is_digit(name[1])) {
      const std::uint64_t offset = number_in(name.substr(1));
      if (offset >= long_names.size()) refuse_member();
      members.push_back({name_in(long_names.substr(offset)), content});
    }
  }
  return members;
}

}  // namespace ptxsig::binary
