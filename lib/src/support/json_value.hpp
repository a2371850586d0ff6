#pragma once

#include <cstdint>
#include <memory_resource>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace ptxsig {

// A value in a JsonDocument, into which it points.
struct JsonValue {
  // A number is `whole` from 0 up, `negative` where it is whole and below 0, and otherwise `real`.
  enum class Kind : std::uint8_t { null, boolean, whole, negative, real, string, array, object };

  Kind kind = Kind::null;
  std::uint64_t number = 0;  // A number's bits, a boolean, or the length of a string or of `items`.
  const void* data = nullptr;

  [[nodiscard]] bool is(Kind wanted) const noexcept { return kind == wanted; }
  [[nodiscard]] std::string_view text() const noexcept { return {static_cast<const char*>(data), number}; }

  // An array's values, or an object's keys and values in turn.
  [[nodiscard]] std::span<const JsonValue> items() const noexcept {
    return {static_cast<const JsonValue*>(data), number};
  }

  [[nodiscard]] std::size_t member_count() const noexcept { return number / 2; }
  [[nodiscard]] std::string_view key_at(std::size_t index) const noexcept { return items()[2 * index].text(); }
  [[nodiscard]] const JsonValue& value_at(std::size_t index) const noexcept { return items()[2 * index + 1]; }

  // Null unless this is an object that has the key.
  [[nodiscard]] const JsonValue* find(std::string_view key) const noexcept;
};

// JSON with comments and trailing commas.
class JsonDocument {
 public:
  struct Fault {
    std::size_t position;
    std::string reason;
  };

  JsonDocument() = default;
  JsonDocument(const JsonDocument&) = delete;
  JsonDocument& operator=(const JsonDocument&) = delete;
  ~JsonDocument() = default;

  [[nodiscard]] std::optional<Fault> parse(std::string_view text);
  [[nodiscard]] const JsonValue& root() const noexcept { return root_; }

 private:
  std::string text_;
  std::pmr::monotonic_buffer_resource items_;
  JsonValue root_;
};

}  // namespace ptxsig
