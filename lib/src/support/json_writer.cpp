#include "ptxsig/json_writer.hpp"

#include <rapidjson/writer.h>

#include <algorithm>

#include "support/text.hpp"

namespace ptxsig {
namespace {

// As RapidJSON writes to one.
struct TextStream {
  using Ch = char;

  void Put(char c) { text += c; }
  void Flush() {}

  std::string text;
};

}  // namespace

JsonWriter& JsonWriter::value(std::string_view text) {
  if (is_plain(text)) return literal(text);
  const std::string valid = valid_utf8(text);
  TextStream quoted;
  RAPIDJSON_NAMESPACE::Writer<TextStream>(quoted).String(valid.data(), static_cast<unsigned>(valid.size()));
  return raw(quoted.text);
}

JsonWriter& JsonWriter::text_key(std::string_view name) {
  value(name).needs_comma_ = false;
  raw(": ").needs_comma_ = false;
  return *this;
}

void JsonWriter::grow(std::size_t bytes) { buffer_.resize(2 * (size_ + bytes)); }

JsonWriter& JsonWriter::line(std::size_t indent) {
  char* const start = room(indent + 2);
  char* out = start;
  if (needs_comma_) *out++ = ',';
  *out++ = '\n';
  size_ += static_cast<std::size_t>(std::fill_n(out, indent, ' ') - start);
  needs_comma_ = false;
  return *this;
}

}  // namespace ptxsig
