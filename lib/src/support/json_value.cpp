#include "support/json_value.hpp"

#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>

#include <vector>

#include "ptxsig/limits.hpp"
#include "support/text.hpp"

namespace ptxsig {
namespace {

using Kind = JsonValue::Kind;

// Takes RapidJSON's events. Values wait on a stack until the array or object that holds them ends.
class Builder : public RAPIDJSON_NAMESPACE::BaseReaderHandler<RAPIDJSON_NAMESPACE::UTF8<>, Builder> {
 public:
  explicit Builder(std::pmr::memory_resource& memory) : allocator_(&memory) {}

  bool Null() { return add({}); }
  bool Bool(bool truth) { return add({Kind::boolean, truth}); }
  bool Int(int number) { return Int64(number); }
  bool Uint(unsigned number) { return Uint64(number); }
  bool Int64(std::int64_t number) {
    return add({number < 0 ? Kind::negative : Kind::whole, static_cast<std::uint64_t>(number)});
  }
  bool Uint64(std::uint64_t number) { return add({Kind::whole, number}); }
  bool Double(double /*number*/) { return add({Kind::real}); }
  bool String(const char* text, unsigned size, bool /*is_temporary*/) { return add({Kind::string, size, text}); }
  bool StartObject() { return StartArray(); }
  bool EndObject(unsigned members) { return close(Kind::object, 2 * std::size_t{members}); }
  bool StartArray() { return ++depth_ <= limits::json_nesting; }
  bool EndArray(unsigned count) { return close(Kind::array, count); }

  [[nodiscard]] const JsonValue& last() const { return open_.back(); }

 private:
  bool add(const JsonValue& value) {
    open_.push_back(value);
    return true;
  }

  bool close(Kind kind, std::size_t count) {
    JsonValue* const items = allocator_.allocate(count);
    std::uninitialized_copy_n(open_.end() - static_cast<std::ptrdiff_t>(count), count, items);
    open_.resize(open_.size() - count);
    --depth_;
    return add({kind, count, items});
  }

  std::pmr::polymorphic_allocator<JsonValue> allocator_;
  std::vector<JsonValue> open_;
  std::size_t depth_ = 0;
};

}  // namespace

const JsonValue* JsonValue::find(std::string_view key) const noexcept {
  for (std::size_t i = 0; is(Kind::object) && i < member_count(); ++i) {
    if (key_at(i) == key) return &value_at(i);
  }
  return nullptr;
}

std::optional<JsonDocument::Fault> JsonDocument::parse(std::string_view text) {
  namespace json = RAPIDJSON_NAMESPACE;
  text_ = text;
  json::InsituStringStream stream(text_.data());
  Builder builder(items_);
  const json::ParseResult result = json::Reader().Parse < json::kParseInsituFlag | json::kParseCommentsFlag |
                                   json::kParseTrailingCommasFlag > (stream, builder);
  if (result.Code() == json::kParseErrorTermination)
    return Fault{result.Offset(), fmt::format("it nests deeper than the limit of {}", limits::json_nesting)};
  if (result.IsError()) return Fault{result.Offset(), json::GetParseError_En(result.Code())};
  root_ = builder.last();
  return std::nullopt;
}

}  // namespace ptxsig
