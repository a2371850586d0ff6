#include "toolchain/libclang/libclang.hpp"

#include <filesystem>
#include <vector>

#include "support/file.hpp"
#include "support/process.hpp"
#include "support/shared_library.hpp"
#include "support/text.hpp"

namespace ptxsig {
namespace {

std::vector<std::string> candidates() {
  if (std::string chosen = environment("PTXSIG_LIBCLANG"); !chosen.empty()) return {std::move(chosen)};
  std::vector<std::string> names;
  // Debian's names, starting from the version that the project is tested with; then those of LLVM's own builds.
  for (const int version : {19, 20, 21, 22, 23, 18, 17, 16})
    names.push_back(fmt::format("libclang-{0}.so.{0}", version));
  if (const std::string conda = environment("CONDA_PREFIX"); !conda.empty())
    names.push_back(conda + "/lib/libclang.so.13");
  names.insert(names.end(), {"libclang.so.13", "libclang.so"});
  return names;
}

std::string resource_folder(const Libclang& clang, const std::string& library) {
  constexpr std::string_view marker = "version ";
  const CXString version = clang.getClangVersion();
  std::string major = clang.getCString(version);
  clang.disposeString(version);
  major = major.substr(major.find(marker) + marker.size());
  major.resize(major.find('.'));
  const std::string beside = std::filesystem::path(library).parent_path().string();
  for (const std::string& folder : {beside, fmt::format("/usr/lib/llvm-{}/lib", major), std::string("/usr/lib")}) {
    const std::vector<std::string> found = find_files(folder, fmt::format("clang/{}*/include/stddef.h", major));
    if (!found.empty()) return std::filesystem::path(found.front()).parent_path().parent_path().string();
  }
  return {};
}

Libclang load() {
  const SharedLibrary library(
      candidates(), "libclang",
      "reading source needs libclang 16 or later: install libclang1-19 and libclang-common-19-dev, "
      "or name the library in PTXSIG_LIBCLANG");
  Libclang clang{};
#define PTXSIG_LOAD(name) library.require(clang.name, "clang_" #name);
  PTXSIG_LIBCLANG_FUNCTIONS(PTXSIG_LOAD)
#undef PTXSIG_LOAD
  clang.resource_folder = resource_folder(clang, library.path());
  return clang;
}

}  // namespace

const Libclang& libclang() {
  static const Libclang loaded = load();
  return loaded;
}

std::string text_of(CXString text) {
  const char* characters = libclang().getCString(text);
  std::string copy = characters != nullptr ? characters : "";
  libclang().disposeString(text);
  return copy;
}

void for_each_child(CXCursor parent, const std::function<void(CXCursor)>& visit) {
  std::vector<CXCursor> children;
  libclang().visitChildren(
      parent,
      [](CXCursor child, CXCursor /*parent*/, CXClientData list) {
        static_cast<std::vector<CXCursor>*>(list)->push_back(child);
        return CXChildVisit_Continue;
      },
      &children);
  for (const CXCursor& child : children) visit(child);
}

void for_each_field(CXType record, const std::function<void(CXCursor)>& visit) {
  std::vector<CXCursor> fields;
  libclang().Type_visitFields(
      record,
      [](CXCursor field, CXClientData list) {
        static_cast<std::vector<CXCursor>*>(list)->push_back(field);
        return CXVisit_Continue;
      },
      &fields);
  for (const CXCursor& field : fields) visit(field);
}

void for_each_declaration(CXCursor scope, const std::function<void(CXCursor)>& visit) {
  for_each_child(scope, [&](CXCursor child) {
    if (libclang().Location_isInSystemHeader(libclang().getCursorLocation(child)) != 0) return;
    const bool is_scope =
        child.kind == CXCursor_Namespace || child.kind == CXCursor_LinkageSpec || child.kind == CXCursor_UnexposedDecl;
    if (is_scope) for_each_declaration(child, visit);
    if (!is_scope) visit(child);
  });
}

}  // namespace ptxsig
