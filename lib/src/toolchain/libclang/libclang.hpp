#pragma once

#include <clang-c/Index.h>

#include <functional>
#include <string>

namespace ptxsig {

// clang-format off
#define PTXSIG_LIBCLANG_FUNCTIONS(X) \
  X(createIndex) X(disposeIndex) X(parseTranslationUnit2) X(disposeTranslationUnit) X(getTranslationUnitCursor) \
  X(getClangVersion) X(getCString) X(disposeString) X(visitChildren) X(Type_visitFields) \
  X(getNumDiagnostics) X(getDiagnostic) X(disposeDiagnostic) X(getDiagnosticSeverity) X(getDiagnosticLocation) \
  X(getDiagnosticSpelling) X(getExpansionLocation) X(getFileName) X(Location_isInSystemHeader) \
  X(getCursorExtent) X(getRangeEnd) X(getFileContents) X(Cursor_getTranslationUnit) \
  X(getCursorLocation) X(getCursorSpelling) X(getCursorUSR) X(getCursorType) X(getCursorReferenced) \
  X(getCursorDefinition) X(getCursorSemanticParent) X(getSpecializedCursorTemplate) X(Cursor_isNull) \
  X(isInvalidDeclaration) X(isCursorDefinition) X(Cursor_getMangling) X(Cursor_getNumArguments) X(Cursor_getArgument) \
  X(Cursor_Evaluate) X(EvalResult_getKind) X(EvalResult_getAsLongLong) X(EvalResult_dispose) \
  X(Cursor_getOffsetOfField) X(Cursor_isBitField) X(getFieldDeclBitWidth) \
  X(CXXMethod_isVirtual) X(isVirtualBase) X(getCanonicalType) X(getTypeSpelling) X(getTypeDeclaration) \
  X(getTypedefDeclUnderlyingType) X(getEnumDeclIntegerType) X(getPointeeType) X(getElementType) X(getNumElements) \
  X(isConstQualifiedType) X(Type_getSizeOf) X(Type_getAlignOf) X(Type_getNamedType) \
  X(getEnumConstantDeclValue) X(getEnumConstantDeclUnsignedValue) X(getResultType) X(getNumArgTypes) X(getArgType) \
  X(isFunctionTypeVariadic) X(Type_getNumTemplateArguments) X(Type_getTemplateArgumentAsType) \
  X(Cursor_getTemplateArgumentKind) X(Cursor_getTemplateArgumentValue) X(Cursor_getTemplateArgumentUnsignedValue)
// clang-format on

// libclang's functions, named as in its header without the prefix.
struct Libclang {
#define PTXSIG_MEMBER(name) decltype(&clang_##name) name;  // NOLINT(bugprone-macro-parentheses)
  PTXSIG_LIBCLANG_FUNCTIONS(PTXSIG_MEMBER)
#undef PTXSIG_MEMBER
  std::string resource_folder;  // Holds stddef.h and its kin; empty where it was not found.
};

// Loads it on the first call.
const Libclang& libclang();

// Takes ownership of `text`.
std::string text_of(CXString text);

// `visit` runs outside libclang, and so may throw.
void for_each_child(CXCursor parent, const std::function<void(CXCursor)>& visit);
void for_each_field(CXType record, const std::function<void(CXCursor)>& visit);

// Each declaration in or below a namespace, outside system headers.
void for_each_declaration(CXCursor scope, const std::function<void(CXCursor)>& visit);

}  // namespace ptxsig
