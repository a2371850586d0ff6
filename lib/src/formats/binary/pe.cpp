#include "formats/binary/pe.hpp"

#include <algorithm>

#include "formats/binary/read.hpp"

namespace ptxsig::binary {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t signature_pointer = 0x3c;
constexpr std::string_view signature = "PE\0\0"sv;

std::uint64_t signature_offset(std::string_view bytes) {
  return read<std::uint32_t>(bytes, signature_pointer, "the DOS header");
}

}  // namespace

bool is_pe(std::string_view bytes) {
  return bytes.starts_with("MZ") && bytes.size() >= signature_pointer + 4 && signature_offset(bytes) <= bytes.size() &&
         bytes.substr(signature_offset(bytes)).starts_with(signature);
}

bool is_coff(std::string_view bytes) {
  constexpr std::string_view big_object = "\0\0\xff\xff\2\0"sv;
  const bool has_no_optional_header = bytes.size() >= 20 && bytes.substr(16, 2) == "\0\0"sv;
  return bytes.starts_with(big_object) ||
         ((bytes.starts_with("\x64\x86") || bytes.starts_with("\x64\xaa") || bytes.starts_with("\x4c\x01")) &&
          has_no_optional_header);
}

std::vector<PeSection> pe_sections(std::string_view bytes) {
  constexpr std::uint64_t header_size = 20;
  constexpr std::uint64_t row_size = 40;
  constexpr std::uint32_t executable = 0x20000000;
  const std::uint64_t header = signature_offset(bytes) + signature.size();
  const auto count = read<std::uint16_t>(bytes, header + 2, "the PE header");
  const std::uint64_t table = header + header_size + read<std::uint16_t>(bytes, header + 16, "the PE header");

  std::vector<PeSection> sections;
  for (std::uint64_t i = 0; i < count; ++i) {
    const std::string_view row = slice(bytes, table + i * row_size, row_size, "the section table");
    const auto number = [&](std::uint64_t offset) { return read<std::uint32_t>(row, offset, "a section header"); };
    // In the file a section is padded, and in memory it may be followed by zeros.
    const std::uint32_t size = std::min(number(8), number(16));
    sections.push_back({row.substr(0, std::min<std::size_t>(row.find('\0'), 8)),
                        slice(bytes, number(20), size, "a section"), (number(36) & executable) != 0});
  }
  return sections;
}

}  // namespace ptxsig::binary
