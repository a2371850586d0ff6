#include "toolchain/libclang/name_reader.hpp"

#include "support/text.hpp"
#include "types/name.hpp"
#include "types/stable_name.hpp"

namespace ptxsig {

std::string spelling_of(CXType canonical) {
  std::string name = text_of(libclang().getTypeSpelling(canonical));
  for (const std::string_view word : {"const ", "volatile ", "struct ", "union ", "enum "}) {
    if (name.starts_with(word)) name.erase(0, word.size());
  }
  return cxx::cannot_be_spelled(name) ? "" : name;
}

NameRef NameReader::of_type(CXType canonical) {
  if (const auto known = by_type_.find(canonical.data[0]); known != by_type_.end()) return known->second;
  NameRef name = cxx::make_name(new_name(canonical));
  return by_type_[canonical.data[0]] = std::move(name);
}

NameRef NameReader::of_declaration(CXCursor function_or_variable) {
  return cxx::make_name(
      {.scope = scope_of(function_or_variable), .word = text_of(libclang().getCursorSpelling(function_or_variable))});
}

Name NameReader::new_name(CXType canonical) {
  const Libclang& clang = libclang();
  const std::string spelling = text_of(clang.getTypeSpelling(canonical));
  if (cxx::cannot_be_spelled(spelling)) return {.kind = Name::Kind::unknown};
  const bool is_plain_pointer =
      canonical.kind == CXType_Pointer && !spelling.ends_with(')') && !spelling.ends_with(']');
  if (!is_plain_pointer && canonical.kind != CXType_Record && canonical.kind != CXType_Enum) {
    return *cxx::parse_name(spelling, is_complete_ && !contains(spelling, "::") && !contains(spelling, "<"));
  }
  Name name;
  if (is_plain_pointer) {
    name = *of_type(clang.getPointeeType(canonical));
    name.suffix += '*';
  } else {
    const CXCursor declaration = clang.getTypeDeclaration(canonical);
    name = {.is_complete = is_complete_,
            .scope = scope_of(declaration),
            .word = text_of(clang.getCursorSpelling(declaration))};
    const int count = clang.Type_getNumTemplateArguments(canonical);
    if (count >= 0) name.arguments.emplace();
    for (int i = 0; i < count; ++i) name.arguments->push_back(argument_of(canonical, static_cast<unsigned>(i)));
  }
  if (clang.isConstQualifiedType(canonical) != 0) name.suffix += "const";
  return name;
}

NameRef NameReader::scope_of(CXCursor declaration) {
  const Libclang& clang = libclang();
  const CXCursor parent = clang.getCursorSemanticParent(declaration);
  if (clang.Cursor_isNull(parent) != 0 || parent.kind == CXCursor_TranslationUnit) return nullptr;
  const CXType type = clang.getCanonicalType(clang.getCursorType(parent));
  if (type.kind == CXType_Record) return of_type(type);
  const std::string word = parent.kind == CXCursor_Namespace ? text_of(clang.getCursorSpelling(parent)) : "";
  if (word.empty() || !is_word_char(word.front())) return scope_of(parent);
  return cxx::as_scope(cxx::make_name({.scope = scope_of(parent), .word = word}));
}

NameRef NameReader::argument_of(CXType type, unsigned index) {
  const Libclang& clang = libclang();
  const CXType argument = clang.Type_getTemplateArgumentAsType(type, index);
  if (argument.kind != CXType_Invalid) return of_type(clang.getCanonicalType(argument));

  const CXCursor declaration = clang.getTypeDeclaration(type);
  if (clang.Cursor_getTemplateArgumentKind(declaration, index) == CXTemplateArgumentKind_Integral) {
    // libclang does not show a value's sign, so one with its top bit set is known only where that is its only bit.
    const unsigned long long value = clang.Cursor_getTemplateArgumentUnsignedValue(declaration, index);
    if (value == 1 || clang.Cursor_getTemplateArgumentValue(declaration, index) >= 0) {
      return cxx::make_name({.kind = Name::Kind::number, .word = std::to_string(value)});
    }
  }
  return cxx::make_name({.kind = Name::Kind::unknown});
}

}  // namespace ptxsig
