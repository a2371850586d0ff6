#include "ptxsig/json_writer.hpp"

#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <algorithm>

#include "support/text.hpp"

namespace ptxsig {

JsonWriter& JsonWriter::value(std::string_view text) {
  if (is_plain(text)) return literal(text);
  const std::string valid = valid_utf8(text);
  rapidjson::StringBuffer quoted;
  rapidjson::Writer<rapidjson::StringBuffer>(quoted).String(valid.data(),
                                                            static_cast<rapidjson::SizeType>(valid.size()));
  return raw({quoted.GetString(), quoted.GetSize()});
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
