#include "toolchain/libclang/type_reader.hpp"

#include <algorithm>

#include "ptxsig/limits.hpp"
#include "support/text.hpp"
#include "toolchain/libclang/translation_unit.hpp"
#include "types/name.hpp"
#include "types/type.hpp"

namespace ptxsig {
namespace {

// Empty for a type with no name, whose spelling would hold a path.
std::string name_of(CXType canonical) {
  std::string name = text_of(libclang().getTypeSpelling(canonical));
  for (const std::string_view word : {"const ", "volatile ", "struct ", "union ", "enum "}) {
    if (name.starts_with(word)) name.erase(0, word.size());
  }
  return cxx::is_unspeakable(name) ? "" : name;
}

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

std::string without_anonymous_scopes(std::string_view name) { return replaced(name, "(anonymous namespace)::", ""); }

TypeRef TypeReader::parameter(CXType type) {
  const Libclang& clang = libclang();
  const CXType plain = structural(type);
  if (is_array(plain)) {
    const bool is_const = clang.isConstQualifiedType(clang.getCanonicalType(type)) != 0;
    return pointer_to(read(clang.getElementType(plain), true, 1), is_const, model_.pointer_size);
  }
  if (is_function(plain)) return pointer(plain, false, 0);
  const bool is_pointer =
      plain.kind == CXType_Pointer || plain.kind == CXType_LValueReference || plain.kind == CXType_RValueReference;
  if (is_pointer) return pointer(clang.getPointeeType(plain), true, 0);
  // Device code has no wider one, though in a struct it still takes the host's bytes.
  return plain.kind == CXType_LongDouble ? cxx::builtin_type("long double") : value(type);
}

TypeRef TypeReader::pointer(CXType pointee, bool with_fields, std::size_t depth) {
  const bool is_const = libclang().isConstQualifiedType(libclang().getCanonicalType(pointee)) != 0;
  return pointer_to(read(pointee, with_fields, depth + 1), is_const, model_.pointer_size);
}

TypeRef TypeReader::read(CXType type, bool with_fields, std::size_t depth) {
  if (depth > limits::nesting)
    throw Error(ErrorCode::limit, fmt::format("types nest deeper than the limit of {}", limits::nesting));
  const Libclang& clang = libclang();
  const CXType plain = structural(type);
  const CXType canonical = clang.getCanonicalType(type);
  if (is_function(plain)) return named_type("function", true);
  if (is_array(plain)) {
    return array_of(read(clang.getElementType(plain), with_fields, depth + 1),
                    static_cast<std::uint64_t>(std::max(clang.getNumElements(plain), 0LL)));
  }
  switch (plain.kind) {
    case CXType_Pointer:
    case CXType_LValueReference:
    case CXType_RValueReference:
      return pointer(clang.getPointeeType(plain), false, depth);
    case CXType_NullPtr:
      return pointer_to(cxx::builtin_type("void"), false, model_.pointer_size);
    case CXType_Record:
      return record(canonical, with_fields, depth);
    case CXType_Enum: {
      require_valid(clang.getTypeDeclaration(canonical));
      Type enumeration = *scalar(clang.getEnumDeclIntegerType(clang.getTypeDeclaration(canonical)));
      enumeration.kind = Kind::integer;
      return cxx::renamed(enumeration, name_of(canonical), Role::enumeration);
    }
    default:
      return scalar(type);
  }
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
    if (cxx::typedef_meaning(name, model_) == name_of(canonical)) return cxx::builtin_or_typedef(name, model_);
  }
  const std::string name = name_of(canonical);
  if (TypeRef known = cxx::builtin_or_typedef(name, model_); fits(known)) return known;
  return make_type({.name_is_alias = true, .size = size, .align = align_of(canonical), .name = name});
}

TypeRef TypeReader::record(CXType type, bool with_fields, std::size_t depth) {
  const Libclang& clang = libclang();
  const CXCursor declaration = clang.getTypeDeclaration(type);
  require_valid(declaration);
  Type result{.kind = Kind::structure, .size = size_of(type), .align = align_of(type), .name = name_of(type)};
  TypeRef known = cxx::builtin_type(result.name, model_);
  if (known &&
      (result.size == 0 || (known->size == result.size && (known->align == 0 || known->align == result.align))))
    return known;
  if (result.size == 0 && !result.name.empty()) return named_type(result.name);
  if (declaration.kind == CXCursor_UnionDecl) result.role = Role::union_type;
  if (!with_fields) return make_type(std::move(result));

  // Nameless records of one parent can have the same USR and spelling, but not the same declaration.
  const void* const key = declaration.data[0];
  if (const auto cached = records_.find(key); cached != records_.end()) return cached->second;
  Members members;
  add_fields(type, depth, members);
  add_bases(type, depth, members);
  if (members.is_polymorphic) result.role = Role::polymorphic;
  // A type that nests copies of another can have more fields than any output could list.
  const bool is_listed = members.is_complete && !members.is_polymorphic && members.weight <= limits::fields_per_type;
  if (is_listed) result.fields = std::move(members.fields);
  TypeRef made = records_[key] = make_type(std::move(result));
  weights_[made.get()] = is_listed ? members.weight : 0;
  return made;
}

void TypeReader::add_fields(CXType record, std::size_t depth, Members& members) {
  const Libclang& clang = libclang();
  for_each_field(record, [&](CXCursor cursor) {
    require_valid(cursor);
    Field field{text_of(clang.getCursorSpelling(cursor)), read(clang.getCursorType(cursor), true, depth + 1)};
    if (contains(field.name, "(")) field.name.clear();  // An anonymous union, which clang names after its place.
    const long long bits = clang.Cursor_getOffsetOfField(cursor);
    members.is_complete = members.is_complete && bits >= 0;
    field.offset = static_cast<std::uint64_t>(bits / 8);
    if (clang.Cursor_isBitField(cursor) != 0) {
      field.bit_offset = static_cast<std::uint32_t>(bits % 8);
      field.bit_width = static_cast<std::uint32_t>(clang.getFieldDeclBitWidth(cursor));
      if (field.name.empty()) return;  // Only padding.
    }
    if (field.type->size == 0) return;
    const Type* innermost = field.type.get();
    while (innermost->kind == Kind::array) innermost = innermost->element.get();
    members.is_polymorphic = members.is_polymorphic || innermost->role == Role::polymorphic;
    members.weight += 1 + (weights_.contains(innermost) ? weights_.at(innermost) : 0);
    members.fields.push_back(std::move(field));
  });
}

void TypeReader::add_bases(CXType record, std::size_t depth, Members& members) {
  const Libclang& clang = libclang();
  const CXCursor declaration = clang.getTypeDeclaration(record);
  const std::string name = without_anonymous_scopes(name_of(record));
  // A field at the very start leaves no room before it for a base's data or a table pointer.
  const bool starts_with_field = !members.fields.empty() && members.fields.front().offset == 0;
  std::vector<Field> inherited;
  for_each_child(pattern_of(declaration), [&](CXCursor child) {
    if (clang.CXXMethod_isVirtual(child) != 0 || clang.isVirtualBase(child) != 0) members.is_polymorphic = true;
    if (child.kind != CXCursor_CXXBaseSpecifier || starts_with_field) return;
    const CXType base_type = clang.getCanonicalType(clang.getCursorType(child));
    if (base_type.kind != CXType_Record) {
      // It depends on the template's arguments, and libclang does not show what it became.
      members.is_complete = false;
      const bool is_library_type = clang.Location_isInSystemHeader(clang.getCursorLocation(declaration)) != 0;
      if (!is_library_type && answer(fmt::format("__is_polymorphic({})", name)) == 1) members.is_polymorphic = true;
      return;
    }
    const TypeRef base = read(base_type, true, depth + 1);
    members.is_polymorphic = members.is_polymorphic || base->role == Role::polymorphic;
    if (base->fields.empty()) {
      if (answer(fmt::format("__is_empty({})", without_anonymous_scopes(base->name))) != 1) members.is_complete = false;
      return;
    }
    const auto offset =
        answer(fmt::format("(long long)({}*)({}*)4096 - 4096", without_anonymous_scopes(base->name), name));
    members.is_complete = members.is_complete && offset;
    members.weight += weights_.contains(base.get()) ? weights_.at(base.get()) : base->fields.size();
    for (const Field& field : base->fields)
      inherited.emplace_back(field).offset += static_cast<std::uint64_t>(offset.value_or(0));
  });
  members.fields.insert(members.fields.begin(), inherited.begin(), inherited.end());
}

std::optional<std::int64_t> TypeReader::answer(const std::string& expression) { return questions_[expression]; }

}  // namespace ptxsig
