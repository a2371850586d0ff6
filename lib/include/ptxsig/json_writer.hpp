#pragma once

#include <algorithm>
#include <charconv>
#include <concepts>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

#include "ptxsig/export.hpp"

namespace ptxsig {

/// Streams JSON with line breaks where the caller wants them, which lock files need. A fragment may start in the
/// middle of an array, so that threads can each write a part of one document.
class PTXSIG_API JsonWriter {
 public:
  JsonWriter& begin_object() { return open('{'); }
  JsonWriter& end_object() { return close('}'); }
  JsonWriter& begin_array() { return open('['); }
  JsonWriter& end_array() { return close(']'); }

  /// Keys are literals, which need no escaping.
  template <std::size_t N>
  PTXSIG_ALWAYS_INLINE JsonWriter& key(const char (&name)[N]) {
    char* out = start_value(N + 3);
    *out = '"';
    std::memcpy(out + 1, name, N - 1);
    std::copy_n("\": ", 3, out + N);
    size_ += N + 3;
    needs_comma_ = false;
    return *this;
  }

  /// A key that is a user's text.
  JsonWriter& text_key(std::string_view name);

  JsonWriter& value(std::string_view text);

  /// A string of the program's own, which needs no escaping.
  JsonWriter& literal(std::string_view text) {
    char* out = start_value(text.size() + 2);
    *out = '"';
    *std::copy(text.begin(), text.end(), out + 1) = '"';
    size_ += text.size() + 2;
    return *this;
  }

  JsonWriter& null() { return raw("null"); }

  template <std::integral T>
  JsonWriter& value(T number) {
    if constexpr (std::same_as<T, bool>) {
      return raw(number ? "true" : "false");
    } else {
      constexpr std::size_t most_digits = 20;
      char* out = start_value(most_digits);
      size_ += static_cast<std::size_t>(std::to_chars(out, out + most_digits, number).ptr - out);
      return *this;
    }
  }

  template <class T>
  JsonWriter& value(const std::optional<T>& maybe) {
    return maybe ? value(*maybe) : null();
  }

  template <std::size_t N, class T>
  JsonWriter& field(const char (&name)[N], const T& content) {
    return key(name).value(content);
  }

  /// Writes null for an empty string or a zero.
  template <std::size_t N, class T>
  JsonWriter& field_or_null(const char (&name)[N], const T& content) {
    return content == T{} ? key(name).null() : field(name, content);
  }

  /// Writes nothing for an empty string, a zero or false.
  template <std::size_t N, class T>
  JsonWriter& field_if_set(const char (&name)[N], const T& content) {
    return content == T{} ? *this : field(name, content);
  }

  template <std::size_t N, class Range>
  JsonWriter& array_field(const char (&name)[N], const Range& items) {
    key(name).begin_array();
    for (const auto& item : items) value(item);
    return end_array();
  }

  /// A value that is JSON already.
  JsonWriter& raw(std::string_view json) {
    std::memcpy(start_value(json.size()), json.data(), json.size());
    size_ += json.size();
    return *this;
  }

  /// Puts the next key or value on a new line.
  JsonWriter& line(std::size_t indent);

  /// Puts a closing bracket on a new line.
  JsonWriter& closing_line(std::size_t indent) {
    needs_comma_ = false;
    return line(indent);
  }

  /// Starts afresh, as if an element had just been written or not.
  void restart(bool after_element = false) noexcept {
    size_ = 0;
    needs_comma_ = after_element;
  }

  [[nodiscard]] std::string_view text() const noexcept { return {buffer_.data(), size_}; }

 private:
  void grow(std::size_t bytes);

  PTXSIG_ALWAYS_INLINE char* room(std::size_t bytes) {
    if (buffer_.size() - size_ < bytes) [[unlikely]] {
      grow(bytes);
    }
    return buffer_.data() + size_;
  }

  PTXSIG_ALWAYS_INLINE char* start_value(std::size_t bytes) {
    char* out = room(bytes + 2);
    out[0] = ',';
    out[1] = ' ';
    const std::size_t separator = needs_comma_ ? 2 : 0;
    size_ += separator;
    needs_comma_ = true;
    return out + separator;
  }

  JsonWriter& open(char bracket) {
    *start_value(1) = bracket;
    ++size_;
    needs_comma_ = false;
    return *this;
  }

  JsonWriter& close(char bracket) {
    *room(1) = bracket;
    ++size_;
    needs_comma_ = true;
    return *this;
  }

  std::string buffer_;
  std::size_t size_ = 0;
  bool needs_comma_ = false;
};

}  // namespace ptxsig
