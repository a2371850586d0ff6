#include "types/type.hpp"

#include <array>
#include <map>
#include <mutex>
#include <tuple>

#include "ptxsig/error.hpp"
#include "ptxsig/limits.hpp"
#include "support/text.hpp"

namespace ptxsig {
namespace {

template <class Enum, class... Names>
std::string_view name_among(Enum value, const Names&... names) noexcept {
  return std::array<std::string_view, sizeof...(Names)>{names...}[static_cast<std::size_t>(value)];
}

std::string pointer_name(const Type& pointee, bool read_only) {
  if (pointee.name.empty()) return {};
  if (pointee.kind == Kind::pointer) return pointee.name + (read_only ? " const*" : "*");
  std::string name;
  name.reserve(pointee.name.size() + sizeof "const (*)");
  name.append(read_only ? "const " : "").append(pointee.name);
  const std::size_t bounds = pointee.kind == Kind::array ? name.find('[', name.rfind('>') + 1) : std::string::npos;
  return bounds != std::string::npos ? std::move(name.insert(bounds, "(*)")) : std::move(name += '*');
}

TypeRef new_pointer(const TypeRef& pointee, bool read_only, std::uint32_t size) {
  return make_type({.kind = Kind::pointer,
                    .read_only = read_only,
                    .name_is_alias = pointee && pointee->name_is_alias,
                    .size = size,
                    .align = size,
                    .name = pointee ? pointer_name(*pointee, read_only) : "",
                    .element = pointee});
}

}  // namespace

TypeRef pointer_to(const TypeRef& pointee, bool read_only, std::uint32_t size) {
  const bool is_static = pointee.use_count() == 0 && (!pointee || pointee->kind != Kind::pointer);
  if (!is_static) return new_pointer(pointee, read_only, size);

  // Most parameters point to one of a few static types, and those pointers become static too.
  thread_local std::array<const Type*, 61> recent{};
  const Type*& slot = recent[(std::hash<const Type*>()(pointee.get()) + (read_only ? 1 : 0)) % recent.size()];
  if (slot == nullptr || slot->element != pointee || slot->read_only != read_only || slot->size != size) {
    static std::mutex mutex;
    static auto& all = *new std::map<std::tuple<const Type*, bool, std::uint32_t>, TypeRef>;
    const std::scoped_lock lock(mutex);
    TypeRef& pointer = all[{pointee.get(), read_only, size}];
    if (!pointer) pointer = new_pointer(pointee, read_only, size);
    slot = pointer.get();
  }
  return static_type(*slot);
}

TypeRef array_of(const TypeRef& element, std::uint64_t count) {
  std::uint64_t size = 0;
  if (__builtin_mul_overflow(element->size, count, &size)) size = 0;
  std::string name = element->name;
  const std::size_t bounds = element->kind == Kind::array ? name.find('[', name.rfind('>') + 1) : std::string::npos;
  if (!name.empty()) name.insert(std::min(bounds, name.size()), fmt::format("[{}]", count));
  return make_type({.kind = Kind::array,
                    .name_is_alias = element->name_is_alias,
                    .size = size,
                    .align = element->align,
                    .count = count,
                    .name = std::move(name),
                    .element = element});
}

TypeRef named_type(std::string name, bool name_is_alias) {
  return make_type({.name_is_alias = name_is_alias, .name = std::move(name)});
}

Param caller_param(std::string name, TypeRef type, Evidence evidence) {
  if (type->size > limits::parameter_bytes) {
    throw Error(ErrorCode::limit, fmt::format("{} has {} bytes; the limit for a parameter is {}",
                                              backquoted(type->name), type->size, limits::parameter_bytes));
  }
  const auto size = static_cast<std::uint32_t>(type->size);
  const std::uint32_t align = type->align;
  return {.name = std::move(name), .type = std::move(type), .size = size, .align = align, .evidence = evidence};
}

std::string declaration_of(const Param& param) {
  std::string text = param.type->name;
  if (text.empty() && param.declared != nullptr) text = to_string(*param.declared);
  if (text.empty()) text = fmt::format("<{}>", to_string(*param.type));
  return param.name.empty() ? text : text + ' ' + param.name;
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
      return "pointer";
    case Kind::integer:
      return fmt::format("{}-bit integer", type.size * 8);
    case Kind::structure:
      return fmt::format("{}-byte struct", type.size);
    default:
      return counted(type.size, "byte");
  }
}

std::string_view to_string(Kind kind) noexcept {
  return name_among(kind, "opaque", "pointer", "bool", "int", "float", "vector", "struct", "array", "void");
}

std::string_view to_string(Role role) noexcept {
  return name_among(role, "", "word", "address", "enum", "union", "polymorphic");
}

std::string_view to_string(Sign sign) noexcept { return name_among(sign, "", "signed", "unsigned"); }

std::string_view to_string(FloatFormat format) noexcept {
  return name_among(format, "", "f64", "f32", "f16", "bf16", "e4m3", "e5m2");
}

std::string_view to_string(Evidence evidence) noexcept {
  return name_among(evidence, "ptx", "symbol", "prototype", "source");
}

std::string_view to_string(Direction direction) noexcept { return name_among(direction, "", "in", "inout"); }

std::string to_string(const Signature& signature) {
  return fmt::format("{}({})", signature.name, joined(signature.params, ", ", declaration_of));
}

}  // namespace ptxsig
