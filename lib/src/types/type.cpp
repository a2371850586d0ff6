#include "types/type.hpp"

#include <algorithm>
#include <array>
#include <unordered_set>

#include "ptxsig/error.hpp"
#include "ptxsig/limits.hpp"
#include "support/text.hpp"

namespace ptxsig {
namespace {

template <class Enum, class... Names>
std::string_view name_among(Enum value, const Names&... names) noexcept {
  return std::array<std::string_view, sizeof...(Names)>{names...}[static_cast<std::size_t>(value)];
}

// C writes bounds and parameter lists after the place of the name: float(*)[3], not float[3]*.
std::size_t declarator_place(const Type& type) {
  const Type& innermost = without_arrays(type);
  return std::min((innermost.kind == Kind::function ? *innermost.element : innermost).name.size(), type.name.size());
}

std::string pointer_name(const Type& pointee, bool read_only) {
  if (pointee.name.empty()) return {};
  if (pointee.kind == Kind::pointer) return pointee.name + (read_only ? " const*" : "*");
  const std::size_t place = declarator_place(pointee);
  std::string name;
  name.reserve(pointee.name.size() + sizeof "const (*)");
  name.append(read_only ? "const " : "").append(pointee.name, 0, place);
  return name.append(place == pointee.name.size() ? "*" : "(*)").append(pointee.name, place);
}

}  // namespace

TypeRef make_type(Type type, std::shared_ptr<const void> parts) {
  const auto owner = std::make_shared<std::pair<Type, std::shared_ptr<const void>>>(std::move(type), std::move(parts));
  return {owner, &owner->first};
}

TypeRef pointer_to(const TypeRef& pointee, bool read_only, std::uint32_t size) {
  return make_type({.kind = Kind::pointer,
                    .read_only = read_only,
                    .name_is_alias = pointee && pointee->name_is_alias,
                    .size = size,
                    .align = size,
                    .name = pointee ? pointer_name(*pointee, read_only) : "",
                    .element = pointee.get()},
                   pointee);
}

TypeRef array_of(const TypeRef& element, std::uint64_t count) {
  std::uint64_t size = 0;
  if (__builtin_mul_overflow(element->size, count, &size) || size > limits::variable_bytes) size = 0;
  std::string name = element->name;
  if (!name.empty()) name.insert(declarator_place(*element), fmt::format("[{}]", count));
  return make_type({.kind = Kind::array,
                    .name_is_alias = element->name_is_alias,
                    .size = size,
                    .align = element->align,
                    .count = count,
                    .name = std::move(name),
                    .element = element.get()},
                   element);
}

TypeRef function_of(const TypeRef& result, std::vector<TypeRef> params, Evidence evidence) {
  const std::string list = joined(params, ", ", [](const TypeRef& param) { return to_string(*param); });
  Type function{.kind = Kind::function,
                .evidence = evidence,
                .name = fmt::format("{}({})", result->name, list),
                .element = result.get()};
  for (const TypeRef& param : params) function.fields.push_back({"", param.get()});
  params.push_back(result);
  return make_type(std::move(function), std::make_shared<std::vector<TypeRef>>(std::move(params)));
}

bool is_packed(const Type& type) {
  return std::ranges::any_of(type.fields, [](const Field& field) {
    const std::uint32_t align = without_arrays(*field.type).align;
    if (align == 0) return false;
    // A bit-field stays within one unit of its type.
    return field.bit_width != 0 ? field.offset / align != (end_of(field) - 1) / align : field.offset % align != 0;
  });
}

TypeRef named_type(std::string name, NameRef identity, Evidence evidence) {
  return make_type({.evidence = evidence, .name = std::move(name), .identity = std::move(identity)});
}

TypeRef alias_type(std::string name) { return make_type({.name_is_alias = true, .name = std::move(name)}); }

Param caller_param(std::string name, TypeRef type, Evidence evidence) {
  if (type->size > limits::parameter_bytes) {
    throw Error(ErrorCode::limit, fmt::format("{} has {} bytes; the limit for a parameter is {}",
                                              backquoted(type->name), type->size, limits::parameter_bytes));
  }
  const auto size = static_cast<std::uint32_t>(type->size);
  const std::uint32_t align = type->align;
  return {.name = std::move(name), .type = std::move(type), .size = size, .align = align, .evidence = evidence};
}

std::vector<const Type*> reachable_types(std::span<const TypeRef> roots) {
  std::vector<const Type*> all;
  std::unordered_set<const Type*> seen{nullptr};
  const auto reach = [&](const Type* type) {
    if (seen.insert(type).second) all.push_back(type);
  };
  for (const TypeRef& root : roots) reach(root.get());
  for (std::size_t next = 0; next < all.size();) {
    const Type& type = *all[next++];
    reach(type.element);
    reach(type.tail);
    for (const Type* base : type.bases) reach(base);
    for (const Field& field : type.fields) reach(field.type);
  }
  return all;
}

Direction direction(const Type& type) noexcept {
  if (type.kind == Kind::pointer) {
    if (!type.element) return Direction::unknown;
    return type.read_only ? Direction::in : Direction::inout;
  }
  const bool may_be_pointer = type.kind == Kind::opaque && !type.is_named() && (type.size == 4 || type.size == 8);
  return may_be_pointer ? Direction::unknown : Direction::in;
}

std::string to_string(const Type& type) {
  if (!type.name.empty()) return type.name;
  if (type.role == Role::word) return fmt::format("{}-bit integer or address", type.size * 8);
  switch (type.kind) {
    case Kind::pointer:
      return type.element != nullptr && type.element->kind == Kind::integer
                 ? fmt::format("pointer to {}s", to_string(*type.element))
                 : "pointer";
    case Kind::integer:
      return fmt::format("{}-bit integer", type.size * 8);
    case Kind::structure:
      return fmt::format("{}-byte struct", type.size);
    default:
      return counted(type.size, "byte");
  }
}

std::string_view to_string(Kind kind) noexcept {
  return name_among(kind, "opaque", "pointer", "bool", "int", "float", "vector", "struct", "array", "void", "function");
}

std::string_view to_string(Role role) noexcept {
  return name_among(role, "", "word", "address", "enum", "union", "polymorphic", "empty");
}

std::string_view to_string(Sign sign) noexcept { return name_among(sign, "", "signed", "unsigned"); }

std::string_view to_string(FloatFormat format) noexcept {
  return name_among(format, "", "f64", "f32", "f16", "bf16", "e4m3", "e5m2");
}

std::string_view to_string(Evidence evidence) noexcept {
  return name_among(evidence, "ptx", "body", "symbol", "prototype", "source", "debug");
}

std::string_view to_string(Direction direction) noexcept { return name_among(direction, "", "in", "inout"); }

std::string_view to_string(Host host) noexcept { return name_among(host, "linux", "windows", "linux-aarch64"); }

std::string_view to_string(Space space) noexcept {
  return name_among(space, "", "generic", "global", "const", "shared", "local");
}

std::string to_string(const PtxForm& form, std::uint32_t align) {
  if (form.type.type_class == PtxClass::unrecorded) return {};
  std::string text;
  if (form.type.size != 0 && align > form.type.size * form.lanes) text += fmt::format(".align {} ", align);
  if (form.lanes > 1) text += fmt::format(".v{} ", form.lanes);
  text += form.type.name;
  if (form.array_length != 0) text += fmt::format("[{}]", form.array_length);
  if (form.points_to != Space::none) text += " .ptr";
  if (form.points_to > Space::generic) text += fmt::format(" .{}", to_string(form.points_to));
  return text;
}

std::string to_string(const Param& param) {
  std::string text = param.type->name;
  if (text.empty()) text = to_string(param.ptx, param.align);
  if (text.empty()) text = fmt::format("<{}>", to_string(*param.type));
  return param.name.empty() ? text : text + ' ' + param.name;
}

std::string layout_line(const Field& field) {
  return fmt::format("{:>4}  {} {}{}", field.offset, to_string(*field.type), field.name,
                     field.bit_width != 0 ? fmt::format(" : {}", field.bit_width) : "");
}

std::string argument_title(std::string_view kernel, std::size_t index, std::string_view name) {
  return fmt::format("{}, argument {}{}", shown_name(kernel), index + 1, name.empty() ? "" : ' ' + backquoted(name));
}

}  // namespace ptxsig
