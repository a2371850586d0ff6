#pragma once

#include <unordered_map>

#include "support/stored_json.hpp"
#include "support/text.hpp"
#include "types/type.hpp"

namespace ptxsig {

// The enumerator, up to `last`, that is spelled as the member's text; the first one where the member is missing.
template <class Enum>
Enum one_of(const StoredJson& json, JsonObject& object, std::string_view key, Enum last) {
  const JsonValue* value = object.take(key);
  if (value == nullptr) return {};
  const std::string_view text = json.text(*value, key);
  for (unsigned i = 0; i <= static_cast<unsigned>(last); ++i) {
    if (to_string(static_cast<Enum>(i)) == text) return static_cast<Enum>(i);
  }
  json.damaged(fmt::format("{} is no value for {}", backquoted(text), backquoted(key)));
}

std::uint32_t read_alignment(const StoredJson& json, JsonObject& object, std::string_view key);

// Reads the types of a lock file. Format 1 is format 2 with no table, and with less in its types.
class LockTypeReader {
 public:
  LockTypeReader(const StoredJson& json, const JsonValue* table, int format);

  // Takes the type's members from the object. `context` is the evidence of the parameter that has it.
  TypeRef read(JsonObject& object, Evidence context) { return graph_.share(use(object, context, 0)); }

 private:
  const Type* use(JsonObject& object, Evidence context, std::size_t depth);
  const Type* part(const JsonValue& value, Evidence context, std::size_t depth);
  void define(Type& type, JsonObject& object, Evidence context, std::size_t depth);
  void read_members(Type& type, JsonObject& object, std::size_t depth);
  NameRef identity(std::string_view name, Evidence evidence, bool is_short);

  const StoredJson& json_;
  int format_;
  TypeGraph graph_;
  std::unordered_map<std::string_view, Type*> table_;
  std::unordered_map<std::string_view, NameRef> symbol_names_;
};

}  // namespace ptxsig
