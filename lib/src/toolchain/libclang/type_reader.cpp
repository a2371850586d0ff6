#include "toolchain/libclang/type_reader.hpp"

#include <algorithm>
#include <utility>

#include "ptxsig/limits.hpp"
#include "support/text.hpp"
#include "toolchain/libclang/translation_unit.hpp"
#include "types/builtin_types.hpp"
#include "types/stable_name.hpp"

namespace ptxsig {
namespace {

std::uint64_t size_of(CXType type) {
  return static_cast<std::uint64_t>(std::max(libclang().Type_getSizeOf(type), 0LL));
}

std::uint32_t align_of(CXType type) {
  return static_cast<std::uint32_t>(std::max(libclang().Type_getAlignOf(type), 0LL));
}

bool is_array(CXType type) {
  return type.kind == CXType_ConstantArray || type.kind == CXType_IncompleteArray || type.kind == CXType_VariableArray;
}

bool is_function(CXType type) { return type.kind == CXType_FunctionProto || type.kind == CXType_FunctionNoProto; }

// clang recovers from an unknown type by making it `int`, and marks the declaration.
void require_valid(CXCursor declaration) {
  if (libclang().isInvalidDeclaration(declaration) == 0) return;
  throw Error(
      ErrorCode::compile,
      fmt::format("the declaration of {} has errors", backquoted(text_of(libclang().getCursorSpelling(declaration)))),
      location_of(libclang().getCursorLocation(declaration)));
}

// One step through a typedef or a qualified name; an invalid type at the end of them.
CXType desugared(CXType type) {
  const Libclang& clang = libclang();
  if (type.kind == CXType_Elaborated) return clang.Type_getNamedType(type);
  return type.kind == CXType_Typedef ? clang.getTypedefDeclUnderlyingType(clang.getTypeDeclaration(type)) : CXType{};
}

// The type as it was written where libclang shows that, so that typedefs inside it are seen too.
CXType structural(CXType type) {
  for (CXType next = type; next.kind != CXType_Invalid; next = desugared(next)) {
    if (next.kind == CXType_Typedef) require_valid(libclang().getTypeDeclaration(next));
    type = next;
  }
  const CXType canonical = libclang().getCanonicalType(type);
  return canonical.kind == type.kind ? type : canonical;
}

// The declaration whose children show the bases and methods. An instantiation's own cursor has none.
CXCursor pattern_of(CXCursor declaration) {
  bool has_members = false;
  for_each_child(declaration, [&](CXCursor child) {
    has_members = has_members || child.kind == CXCursor_FieldDecl || child.kind == CXCursor_CXXBaseSpecifier;
  });
  const CXCursor pattern = libclang().getSpecializedCursorTemplate(declaration);
  if (has_members || libclang().Cursor_isNull(pattern) != 0) return declaration;
  const CXCursor definition = libclang().getCursorDefinition(pattern);
  return libclang().Cursor_isNull(definition) != 0 ? pattern : definition;
}

}  // namespace

TypeRef TypeReader::finished(const TypeRef& type) {
  while (!unread_.empty()) {
    Record& record = *unread_.back();
    unread_.pop_back();
    try {
      read_members(record, 0);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a pointee that cannot be read is known by name alone.
    }
  }
  return graph_.share(graph_.keep(type));
}

TypeRef TypeReader::decayed(CXType type, Reach reach, std::size_t depth) {
  const Libclang& clang = libclang();
  const CXType plain = structural(type);
  if (is_array(plain)) {
    const bool is_const = clang.isConstQualifiedType(clang.getCanonicalType(type)) != 0;
    return pointer_to(read(clang.getElementType(plain), Reach::behind_pointer, depth + 1), is_const,
                      model_.pointer_size);
  }
  if (is_function(plain)) return pointer(plain, depth);
  // Device code has no wider one, though in a struct it still takes the host's bytes.
  return plain.kind == CXType_LongDouble ? cxx::builtin_type("long double") : read(type, reach, depth);
}

TypeRef TypeReader::read(CXType type, Reach reach, std::size_t depth) {
  if (depth > limits::nesting)
    throw Error(ErrorCode::limit, fmt::format("types nest deeper than the limit of {}", limits::nesting));
  const Libclang& clang = libclang();
  const CXType plain = structural(type);
  if (is_function(plain)) return function(plain, depth);
  if (is_array(plain)) {
    const auto count = static_cast<std::uint64_t>(std::max(clang.getNumElements(plain), 0LL));
    return array_of(read(clang.getElementType(plain), reach, depth + 1), count);
  }
  switch (plain.kind) {
    case CXType_Pointer:
    case CXType_LValueReference:
    case CXType_RValueReference:
      return pointer(clang.getPointeeType(plain), depth);
    case CXType_NullPtr:
      return pointer_to(cxx::builtin_type("void"), false, model_.pointer_size);
    case CXType_Record:
      return record(clang.getCanonicalType(type), reach, depth);
    case CXType_Enum:
      return enumeration(clang.getCanonicalType(type));
    default:
      return scalar(type);
  }
}

TypeRef TypeReader::pointer(CXType pointee, std::size_t depth) {
  const bool is_const = libclang().isConstQualifiedType(libclang().getCanonicalType(pointee)) != 0;
  return pointer_to(read(pointee, Reach::behind_pointer, depth + 1), is_const, model_.pointer_size);
}

TypeRef TypeReader::function(CXType type, std::size_t depth) {
  const Libclang& clang = libclang();
  if (type.kind == CXType_FunctionNoProto || clang.isFunctionTypeVariadic(type) != 0) return alias_type("function");
  std::vector<TypeRef> params(static_cast<std::size_t>(std::max(clang.getNumArgTypes(type), 0)));
  for (unsigned i = 0; i < params.size(); ++i)
    params[i] = decayed(clang.getArgType(type, i), Reach::behind_pointer, depth + 1);
  return function_of(read(clang.getResultType(type), Reach::behind_pointer, depth + 1), std::move(params),
                     Evidence::source);
}

TypeRef TypeReader::scalar(CXType type) {
  const Libclang& clang = libclang();
  const CXType canonical = clang.getCanonicalType(type);
  const std::uint64_t size = size_of(canonical);
  const auto fits = [&](const TypeRef& known) {
    return known && (known->size == size || known->kind == Kind::void_type);
  };
  // size_t and CUdeviceptr may be the same integer, and still mean different things.
  for (CXType next = type; next.kind != CXType_Invalid; next = desugared(next)) {
    if (next.kind != CXType_Typedef) continue;
    const std::string name = text_of(clang.getCursorSpelling(clang.getTypeDeclaration(next)));
    if (cxx::typedef_meaning(name, model_) == spelling_of(canonical)) return cxx::builtin_or_typedef(name, model_);
  }
  const std::string name = spelling_of(canonical);
  if (TypeRef known = cxx::builtin_or_typedef(name, model_); fits(known)) return known;
  return make_type({.name_is_alias = true, .size = size, .align = align_of(canonical), .name = name});
}

Type TypeReader::class_or_enum(CXType type, Kind kind) {
  Type named{.kind = kind,
             .evidence = Evidence::source,
             .size = size_of(type),
             .align = align_of(type),
             .name = spelling_of(type)};
  // The declaration's type has no qualifiers.
  const CXType plain = libclang().getCanonicalType(libclang().getCursorType(libclang().getTypeDeclaration(type)));
  if (!named.name.empty()) named.identity = names_.of_type(plain);
  return named;
}

TypeRef TypeReader::enumeration(CXType type) {
  const Libclang& clang = libclang();
  const CXCursor declaration = clang.getTypeDeclaration(type);
  require_valid(declaration);
  const Type*& known = enums_[declaration.data[0]];
  if (known != nullptr) return TypeGraph::view(known);

  Type& result = graph_.add(class_or_enum(type, Kind::integer));
  result.role = Role::enumeration;
  result.sign = scalar(clang.getEnumDeclIntegerType(declaration))->sign;
  result.is_defined = clang.isCursorDefinition(declaration) != 0;
  for_each_child(declaration, [&](CXCursor child) {
    if (child.kind != CXCursor_EnumConstantDecl) return;
    const auto bits = static_cast<std::int64_t>(clang.getEnumConstantDeclUnsignedValue(child));
    const bool is_unsigned = result.sign == Sign::is_unsigned || bits == 1;
    result.enumerators.push_back(
        {text_of(clang.getCursorSpelling(child)), is_unsigned ? bits : clang.getEnumConstantDeclValue(child)});
  });
  known = &result;
  return TypeGraph::view(known);
}

TypeRef TypeReader::record(CXType type, Reach reach, std::size_t depth) {
  const CXCursor declaration = libclang().getTypeDeclaration(type);
  if (reach == Reach::by_value) require_valid(declaration);
  auto known = records_.find(declaration.data[0]);
  if (known == records_.end()) {
    Type result = class_or_enum(type, Kind::structure);
    TypeRef builtin = cxx::builtin_type(result.name, model_);
    const bool has_its_layout =
        builtin && builtin->size == result.size && (builtin->align == 0 || builtin->align == result.align);
    if (has_its_layout || (builtin && result.size == 0)) return builtin;
    if (result.size == 0) {
      // Asking for its size makes clang instantiate a template in the next reading.
      if (result.name.ends_with('>')) answer(fmt::format("sizeof({})", cxx::without_anonymous_scopes(result.name)));
      return named_type(result.name, result.identity, Evidence::source);
    }
    if (declaration.kind == CXCursor_UnionDecl) result.role = Role::union_type;
    known = records_.emplace(declaration.data[0], Record{&graph_.add(std::move(result)), type}).first;
    unread_.push_back(&known->second);
  }
  Record& record = known->second;
  if (reach == Reach::by_value) read_members(record, depth);
  return TypeGraph::view(record.type);
}

void TypeReader::read_members(Record& record, std::size_t depth) {
  if (std::exchange(record.has_been_read, true)) return;
  Members members;
  add_fields(record.source, depth, members);
  add_bases(record.source, depth, members);
  nested_counts_[record.type] = members.nested_count + members.fields.size();
  std::move(members).define(*record.type);
}

// For each offset, libclang goes through all the fields at any depth. That is quadratic in a wide struct, and
// exponential in structs that hold two of the next. Only a bit-field or a nameless member leaves no other way.
std::optional<std::int64_t> TypeReader::bit_offset(CXType record, CXCursor field, const Members& members,
                                                   std::size_t own_count) {
  constexpr std::uint64_t most_walked = 4096;
  const std::string spelling = text_of(libclang().getCursorSpelling(field));
  const bool has_address = libclang().Cursor_isBitField(field) == 0 && !spelling.empty() && !contains(spelling, "(");
  if (members.nested_count + (has_address ? own_count : 0) <= most_walked) {
    const long long bits = libclang().Cursor_getOffsetOfField(field);
    return bits >= 0 ? std::optional<std::int64_t>(bits) : std::nullopt;
  }
  const std::string name = cxx::without_anonymous_scopes(text_of(libclang().getTypeSpelling(record)));
  return answer(fmt::format("8 * __builtin_offsetof(__typeof__({}), {})", name, spelling));
}

void TypeReader::add_fields(CXType record, std::size_t depth, Members& members) {
  const Libclang& clang = libclang();
  std::vector<std::pair<CXCursor, const Type*>> declared;

  for_each_field(record, [&](CXCursor cursor) {
    require_valid(cursor);
    declared.emplace_back(cursor, graph_.keep(read(clang.getCursorType(cursor), Reach::by_value, depth + 1)));
    const auto nested = nested_counts_.find(declared.back().second);
    if (nested != nested_counts_.end())
      members.nested_count = std::min(members.nested_count + nested->second, limits::variable_bytes);
  });

  for (const auto& [cursor, type] : declared) {
    Field field{text_of(clang.getCursorSpelling(cursor)), type};
    if (contains(field.name, "(")) field.name.clear();  // An anonymous union, which clang names after its place.
    const std::int64_t bits = bit_offset(record, cursor, members, declared.size()).value_or(-1);
    members.is_complete = members.is_complete && bits >= 0;
    field.offset = static_cast<std::uint64_t>(bits / 8);
    if (clang.Cursor_isBitField(cursor) != 0) {
      field.bit_offset = static_cast<std::uint32_t>(bits % 8);
      field.bit_width = static_cast<std::uint32_t>(clang.getFieldDeclBitWidth(cursor));
      if (field.name.empty()) continue;  // Only padding.
    }
    members.add_field(std::move(field));
  }
}

// A base's fields become the class's own.
void TypeReader::add_bases(CXType record, std::size_t depth, Members& members) {
  const Libclang& clang = libclang();
  const CXCursor declaration = clang.getTypeDeclaration(record);
  const std::string name = cxx::without_anonymous_scopes(spelling_of(record));
  // A field at the very start leaves no room before it for a base's data or a table pointer.
  const bool starts_with_field = !members.fields.empty() && members.fields.front().offset == 0;
  std::vector<Field> inherited;
  for_each_child(pattern_of(declaration), [&](CXCursor child) {
    if (clang.CXXMethod_isVirtual(child) != 0 || clang.isVirtualBase(child) != 0) members.is_polymorphic = true;
    if (child.kind != CXCursor_CXXBaseSpecifier) return;
    const CXType base_type = clang.getCanonicalType(clang.getCursorType(child));
    if (base_type.kind != CXType_Record) {
      if (starts_with_field) return;
      // It depends on the template's arguments, and libclang does not show what it became.
      members.is_complete = false;
      const bool is_library_type = clang.Location_isInSystemHeader(clang.getCursorLocation(declaration)) != 0;
      if (!is_library_type && answer(fmt::format("__is_polymorphic({})", name)) == 1) members.is_polymorphic = true;
      return;
    }
    const TypeRef base = read(base_type, Reach::by_value, depth + 1);
    members.add_base(*graph_.keep(base));
    if (base->role == Role::empty_class || starts_with_field) return;
    const std::string base_name = cxx::without_anonymous_scopes(base->name);
    const bool is_listed = !base->fields.empty() && inherited.size() + base->fields.size() <= limits::fields_per_type;
    const auto offset =
        is_listed ? answer(fmt::format("(long long)({}*)({}*)4096 - 4096", base_name, name)) : std::nullopt;
    if (!offset) {
      // One with a dependent base of its own may still be empty.
      if (is_listed || answer(fmt::format("__is_empty({})", base_name)) != 1) members.is_complete = false;
      return;
    }
    for (const Field& field : base->fields) inherited.emplace_back(field).offset += static_cast<std::uint64_t>(*offset);
  });
  members.fields.insert(members.fields.begin(), inherited.begin(), inherited.end());
}

}  // namespace ptxsig
