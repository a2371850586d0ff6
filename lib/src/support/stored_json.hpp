#pragma once

#include <bit>
#include <limits>
#include <span>
#include <string>
#include <string_view>

#include "support/json_value.hpp"

// Reads the JSON files that users store. Anything unexpected is an error that names it.
namespace ptxsig {

class StoredJson {
 public:
  // `kind` is what messages call the file.
  StoredJson(std::string_view bytes, std::string name, std::string_view kind);

  // For one of ptxsig's own files. `format_key` marks the kind of file and holds its format version.
  StoredJson(std::string_view bytes, std::string name, std::string_view kind, const char* format_key,
             int newest_format);

  [[nodiscard]] const JsonValue& root() const noexcept { return document_.root(); }
  [[noreturn]] void damaged(std::string_view problem) const;
  [[noreturn]] void wrong_type(std::string_view key, std::string_view expected) const;

  // Null reads as empty.
  [[nodiscard]] std::string_view text(const JsonValue& value, std::string_view key) const {
    if (value.is(JsonValue::Kind::null)) return {};
    if (!value.is(JsonValue::Kind::string)) wrong_type(key, "a string");
    return value.text();
  }

  // Null reads as 0.
  template <class T>
  [[nodiscard]] T number(const JsonValue& value, std::string_view key,
                         std::uint64_t most = std::numeric_limits<T>::max()) const {
    if (value.is(JsonValue::Kind::null)) return 0;
    if (!value.is(JsonValue::Kind::whole) || value.number > most) wrong_type(key, "a whole number in range");
    return static_cast<T>(value.number);
  }

 private:
  std::string name_;
  std::string_view kind_;
  JsonDocument document_;
};

// Hands out the members of an object, each once. One that is missing reads as empty, 0 or false.
class JsonObject {
 public:
  // `what` is what messages call it.
  JsonObject(const StoredJson& json, const JsonValue& object, std::string_view what);

  // Null where it is missing. It is quickest in the order in which the members stand.
  const JsonValue* take(std::string_view key) {
    for (std::uint64_t rest = untaken_; rest != 0; rest &= rest - 1) {
      const auto index = static_cast<std::size_t>(std::countr_zero(rest));
      if (object_.key_at(index) != key) continue;
      untaken_ &= ~(std::uint64_t{1} << index);
      return &object_.value_at(index);
    }
    return nullptr;
  }

  std::string_view text(std::string_view key) {
    const JsonValue* value = take(key);
    return value != nullptr ? json_.text(*value, key) : "";
  }

  template <class T>
  T number(std::string_view key, std::uint64_t most = std::numeric_limits<T>::max()) {
    const JsonValue* value = take(key);
    return value != nullptr ? json_.number<T>(*value, key, most) : 0;
  }

  bool truth(std::string_view key);
  std::span<const JsonValue> array(std::string_view key);

  [[nodiscard]] bool has(const char* key) const { return object_.find(key) != nullptr; }
  void require(std::initializer_list<const char*> keys) const;

  // Throws where a member was not taken.
  void finish() const;

 private:
  const StoredJson& json_;
  const JsonValue& object_;
  std::string_view what_;
  std::uint64_t untaken_ = 0;  // A bit for each member.
};

}  // namespace ptxsig
