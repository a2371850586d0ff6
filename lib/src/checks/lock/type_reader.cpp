#include "checks/lock/type_reader.hpp"

#include <bit>

#include "ptxsig/limits.hpp"
#include "types/name.hpp"

namespace ptxsig {
namespace {

bool has_element(const Type& type) {
  return type.kind == Kind::vector || type.kind == Kind::array || type.kind == Kind::function;
}

}  // namespace

std::uint32_t read_alignment(const StoredJson& json, JsonObject& object, std::string_view key) {
  const auto align = object.number<std::uint32_t>(key, limits::parameter_bytes);
  if (align != 0 && !std::has_single_bit(align))
    json.damaged(fmt::format("the alignment {} is no power of two", align));
  return align;
}

LockTypeReader::LockTypeReader(const StoredJson& json, const JsonValue* table, int format)
    : json_(json), format_(format) {
  if (table == nullptr) return;
  if (!table->is(JsonValue::Kind::object)) json.wrong_type("types", "an object");
  // All exist before any is read, as they refer to each other.
  for (std::size_t i = 0; i < table->member_count(); ++i) {
    const std::string_view key = table->key_at(i);
    if (!table_.emplace(key, &graph_.add({})).second)
      json.damaged(fmt::format("the type {} stands twice", backquoted(key)));
  }
  for (std::size_t i = 0; i < table->member_count(); ++i) {
    const std::string_view key = table->key_at(i);
    JsonObject object(json, table->value_at(i), "a type");
    object.require({"kind"});
    Type& type = *table_.at(key);
    type.name = object.has("type") ? object.text("type") : key;
    define(type, object, Evidence::ptx, 0);
    object.finish();
  }
  // A type can then lead back to itself only through the fields of a class.
  for (const auto& [key, type] : table_) {
    const bool is_vector_of_scalars =
        type->kind == Kind::vector && !has_element(*type->element) && type->element->kind != Kind::pointer;
    if (type->element != nullptr && !is_vector_of_scalars)
      json.damaged(backquoted(key) + " is no scalar, vector, class or enum");
  }
}

const Type* LockTypeReader::use(JsonObject& object, Evidence context, std::size_t depth) {
  if (depth > 2 * limits::nesting) json_.damaged("its types nest too deeply");
  const std::string_view name = object.text("type");
  if (!object.has("kind")) {
    const auto found = table_.find(name);
    if (found == table_.end())
      json_.damaged(fmt::format("the type {} lacks `kind`, and is not in `types`", backquoted(name)));
    return found->second;
  }
  Type& type = graph_.add({.name = std::string(name)});
  define(type, object, context, depth);
  return &type;
}

const Type* LockTypeReader::part(const JsonValue& value, Evidence context, std::size_t depth) {
  JsonObject object(json_, value, "a type");
  const Type* type = use(object, context, depth + 1);
  object.finish();
  return type;
}

void LockTypeReader::define(Type& type, JsonObject& object, Evidence context, std::size_t depth) {
  type.kind = one_of(json_, object, "kind", Kind::function);
  type.size = object.number<std::uint64_t>("size", limits::variable_bytes);
  type.align = read_alignment(json_, object, "align");
  if (type.kind == Kind::pointer) {
    type.read_only = object.truth("const");
    if (const JsonValue* pointee = object.take("pointee")) type.element = part(*pointee, context, depth);
  }
  type.name_is_alias = object.truth("alias");
  type.count = object.number<std::uint64_t>("count");
  type.role = one_of(json_, object, "role", Role::empty_class);
  type.sign = one_of(json_, object, "sign", Sign::is_unsigned);
  type.format = one_of(json_, object, "format", FloatFormat::e5m2);
  if (has_own_evidence(type)) {
    type.evidence = context = object.has("from") ? one_of(json_, object, "from", Evidence::debug) : context;
    const std::string_view full_name = object.text("full_name");
    const bool is_short = object.truth("short_name");
    if (type.is_named() && type.kind != Kind::function)
      type.identity = identity(full_name.empty() ? type.name : full_name, context, is_short);
    read_members(type, object, depth);
  }
  if (has_element(type)) {
    object.require({"element"});
    type.element = part(*object.take("element"), context, depth);
  }
}

void LockTypeReader::read_members(Type& type, JsonObject& object, std::size_t depth) {
  if (type.kind == Kind::function) {
    for (const JsonValue& item : object.array("params")) type.fields.push_back({"", part(item, type.evidence, depth)});
  } else if (type.role == Role::enumeration) {
    type.is_defined = type.kind == Kind::integer && object.has("enumerators");
    for (const JsonValue& item : object.array("enumerators")) {
      JsonObject enumerator(json_, item, "an enumerator");
      const JsonValue* value = enumerator.take("value");
      const bool fits =
          value != nullptr && value->is(value->number > INT64_MAX ? JsonValue::Kind::negative : JsonValue::Kind::whole);
      if (!fits) json_.wrong_type("value", "a whole number in range");
      type.enumerators.push_back({std::string(enumerator.text("name")), static_cast<std::int64_t>(value->number)});
      enumerator.finish();
    }
  } else if (type.kind == Kind::structure) {
    type.is_defined = object.has("fields");
    if (!type.is_defined) return;
    if (const JsonValue* tail = object.take("tail")) type.tail = part(*tail, type.evidence, depth);
    for (const JsonValue& item : object.array("bases")) type.bases.push_back(part(item, type.evidence, depth));
    for (const JsonValue& item : object.array("fields")) {
      JsonObject field(json_, item, "a field");
      type.fields.push_back({.name = std::string(field.text("name")),
                             .type = use(field, type.evidence, depth + 1),
                             .offset = field.number<std::uint64_t>("offset", limits::variable_bytes),
                             .bit_offset = field.number<std::uint8_t>("bit_offset"),
                             .bit_width = field.number<std::uint32_t>("bit_width")});
      field.finish();
    }
  }
}

// Format 1 has a source's names as people write them.
NameRef LockTypeReader::identity(std::string_view name, Evidence evidence, bool is_short) {
  if (evidence >= Evidence::source && format_ > 1) {
    // What does not read back as it was written proves nothing, but its text is kept.
    NameRef full = cxx::parse_name(name, !is_short);
    if (to_string(*full) == name) return full;
    return cxx::make_name({.kind = Name::Kind::unknown, .is_complete = !is_short, .word = std::string(name)});
  }
  if (evidence != Evidence::symbol) return cxx::parse_name(name, false);
  NameRef& known = symbol_names_[name];
  if (!known) known = cxx::parse_name(name, true);
  return known;
}

}  // namespace ptxsig
