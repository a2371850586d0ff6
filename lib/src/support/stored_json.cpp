#include "support/stored_json.hpp"

#include "support/lines.hpp"
#include "support/text.hpp"

namespace ptxsig {
namespace {

// The start of `position`'s line, if git or a merge tool marked it.
const char* conflict_marker(std::string_view text, std::size_t position) {
  const std::string_view line = text.substr(text.substr(0, position).rfind('\n') + 1);
  for (const std::string_view marker : {"<<<<<<<", "=======", ">>>>>>>", "|||||||"}) {
    if (line.starts_with(marker)) return line.data();
  }
  return nullptr;
}

}  // namespace

StoredJson::StoredJson(std::string_view bytes, std::string name, std::string_view kind)
    : name_(std::move(name)), kind_(kind) {
  const std::string_view original = utf8_text(bytes, name_);
  if (const std::size_t nul = original.find('\0'); nul != std::string_view::npos) {
    throw error_at(name_, original, {original.data() + nul, fmt::format("the {} is damaged: it has a NUL byte", kind)});
  }
  if (const std::optional<JsonDocument::Fault> fault = document_.parse(original)) {
    const std::size_t position = std::min(fault->position, original.size());
    if (const char* marker = conflict_marker(original, position)) {
      throw error_at(name_, original,
                     {marker, fmt::format("the {} has merge-conflict markers; resolve the conflict", kind)});
    }
    throw error_at(
        name_, original,
        {original.data() + position, fmt::format("the {} is damaged or truncated: {}", kind, fault->reason)});
  }
}

StoredJson::StoredJson(std::string_view bytes, std::string name, std::string_view kind, const char* format_key,
                       int newest_format)
    : StoredJson(bytes, std::move(name), kind) {
  if (root().find(format_key) == nullptr) {
    throw Error(ErrorCode::syntax, fmt::format("this is no {}, or a damaged one: it has no \"{}\"", kind, format_key),
                {name_});
  }
  const auto format = number<std::uint64_t>(*root().find(format_key), format_key);
  if (format == 0) damaged("there is no format 0");
  if (format > static_cast<std::uint64_t>(newest_format)) {
    throw Error(ErrorCode::syntax,
                fmt::format("the {} has format {}, from a newer ptxsig; this one reads up to {}. Upgrade ptxsig", kind,
                            format, newest_format),
                {name_});
  }
}

void StoredJson::damaged(std::string_view problem) const {
  throw Error(ErrorCode::syntax, fmt::format("the {} is damaged: {}", kind_, problem), {name_});
}

void StoredJson::wrong_type(std::string_view key, std::string_view expected) const {
  damaged(fmt::format("{} must be {}", backquoted(key), expected));
}

JsonObject::JsonObject(const StoredJson& json, const JsonValue& object, std::string_view what)
    : json_(json), object_(object), what_(what) {
  if (!object.is(JsonValue::Kind::object)) json.damaged(fmt::format("{} must be an object", what));
  if (object.member_count() >= std::numeric_limits<std::uint64_t>::digits)
    json.damaged(fmt::format("{} has unknown keys", what));
  untaken_ = (std::uint64_t{1} << object.member_count()) - 1;
}

bool JsonObject::truth(std::string_view key) {
  const JsonValue* value = take(key);
  if (value != nullptr && !value->is(JsonValue::Kind::boolean)) json_.wrong_type(key, "true or false");
  return value != nullptr && value->number != 0;
}

std::span<const JsonValue> JsonObject::array(std::string_view key) {
  const JsonValue* value = take(key);
  if (value == nullptr) return {};
  if (!value->is(JsonValue::Kind::array)) json_.wrong_type(key, "a list");
  return value->items();
}

void JsonObject::require(std::initializer_list<const char*> keys) const {
  for (const char* key : keys) {
    if (!has(key)) json_.damaged(fmt::format("{} lacks {}", what_, backquoted(key)));
  }
}

void JsonObject::finish() const {
  if (untaken_ == 0) return;
  const auto index = static_cast<std::size_t>(std::countr_zero(untaken_));
  const std::string key = backquoted(object_.key_at(index));
  const bool is_repeated = object_.find(object_.key_at(index)) != &object_.value_at(index);
  json_.damaged(is_repeated ? fmt::format("{} has {} twice", what_, key)
                            : fmt::format("{} has the unknown key {}", what_, key));
}

}  // namespace ptxsig
