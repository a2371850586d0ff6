#pragma once

#include <cstdint>

namespace ptxsig::test {

// What skip_block does, a byte at a time.
inline const char* plain_skip(const char* first, const char* last) {
  enum class In : std::uint8_t { code, line_comment, block_comment, string } in = In::code;
  std::int64_t depth = 0;
  for (const char* at = first; at != last; ++at) {
    const char next = at + 1 != last ? at[1] : '\0';
    if (in == In::code) {
      if (*at == '{') ++depth;
      if (*at == '}' && --depth == 0) return at + 1;
      if (*at == '"') in = In::string;
      if (*at == '/' && (next == '/' || next == '*')) in = *++at == '/' ? In::line_comment : In::block_comment;
    } else if (in == In::block_comment) {
      if (*at != '*' || next != '/') continue;
      in = In::code;
      ++at;
    } else if (*at == '\n' || (in == In::string && *at == '"')) {
      in = In::code;
    }
  }
  return nullptr;
}

}  // namespace ptxsig::test
