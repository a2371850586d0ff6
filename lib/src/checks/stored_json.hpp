#pragma once

#include <rapidjson/document.h>

#include <limits>
#include <span>
#include <string>
#include <string_view>

// Reads the JSON files that users store. Anything unexpected is an error that names it.
namespace ptxsig {

using JsonValue = rapidjson::Value;

class StoredJson {
 public:
  // `format_key` marks the kind of file and holds its format version; `kind` is what messages call the file.
  StoredJson(std::string_view bytes, std::string name, std::string_view kind, const char* format_key,
             int newest_format);

  [[nodiscard]] const JsonValue& root() const noexcept { return document_; }
  [[noreturn]] void damaged(std::string_view problem) const;

  // Calls read(key, value) for each member, which returns whether it knew the key.
  template <class Read>
  void for_each_member(const JsonValue& object, std::string_view what, Read read) const {
    if (!object.IsObject()) wrong_type(what, "an object");
    for (auto member = object.MemberBegin(); member != object.MemberEnd(); ++member) {
      const std::string_view key(member->name.GetString(), member->name.GetStringLength());
      if (!read(key, member->value)) unknown_key(what, key);
    }
  }

  [[nodiscard]] std::span<const JsonValue> array(const JsonValue& value, std::string_view key) const {
    if (!value.IsArray()) wrong_type(key, "a list");
    return {value.Begin(), value.Size()};
  }

  // Null reads as empty.
  [[nodiscard]] std::string_view text(const JsonValue& value, std::string_view key) const {
    if (value.IsNull()) return {};
    if (!value.IsString()) wrong_type(key, "a string");
    return {value.GetString(), value.GetStringLength()};
  }

  [[nodiscard]] bool truth(const JsonValue& value, std::string_view key) const {
    if (!value.IsBool()) wrong_type(key, "true or false");
    return value.GetBool();
  }

  template <class T>
  [[nodiscard]] T number(const JsonValue& value, std::string_view key,
                         std::uint64_t most = std::numeric_limits<T>::max()) const {
    if (!value.IsUint64() || value.GetUint64() > most) wrong_type(key, "a whole number in range");
    return static_cast<T>(value.GetUint64());
  }

 private:
  [[noreturn]] void wrong_type(std::string_view key, std::string_view expected) const;
  [[noreturn]] void unknown_key(std::string_view what, std::string_view key) const;

  std::string name_;
  std::string_view kind_;
  std::string text_;  // The document's strings point into it.
  rapidjson::Document document_;
};

}  // namespace ptxsig
