#include "toolchain/libclang/libclang.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <filesystem>
#include <vector>

#include "support/file.hpp"
#include "support/folders.hpp"
#include "support/process.hpp"
#include "support/shared_library.hpp"
#include "support/text.hpp"

namespace ptxsig {
namespace {

constexpr int oldest_version = 16;

// The first number in a name such as libclang-16.so.1, libclang.so.18.1 or llvm-17.
int version_in(std::string_view text) {
  const std::string_view digits = text.substr(std::min(text.find_first_of("0123456789"), text.size()));
  int version = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), version);
  return version;
}

// Debian's, Red Hat's, conda's and LLVM's own builds each name it otherwise. The tested version comes first, and then
// the newest.
std::vector<std::string> candidates() {
  if (std::string chosen = environment("PTXSIG_LIBCLANG"); !chosen.empty()) return {std::move(chosen)};
  constexpr int tested_version = 19;
  std::vector<std::string> folders = split(environment("LD_LIBRARY_PATH"), ':');
  if (const std::string conda = environment("CONDA_PREFIX"); !conda.empty()) folders.push_back(conda + "/lib");
  for (const char* pattern : {"lib/*-linux-gnu", "lib64", "lib", "local/lib", "lib*/llvm*/lib*"})
    std::ranges::move(find_files("/usr", pattern), std::back_inserter(folders));

  std::vector<std::string> paths;
  for (const std::string& folder : folders) {
    for (const char* pattern : {"libclang-[0-9]*.so*", "libclang.so.[0-9]*"})
      std::ranges::move(find_files(folder, pattern), std::back_inserter(paths));
  }
  const auto version_of = [](const std::string& path) { return version_in(file_name(path)); };
  std::erase_if(paths, [&](const std::string& path) { return version_of(path) < oldest_version; });
  std::ranges::stable_sort(paths, std::greater(), [&](const std::string& path) {
    return std::pair(version_of(path) == tested_version, version_of(path));
  });
  // Every release from 13 on may have the first of these names, which does not show its version.
  if (const std::string conda = environment("CONDA_PREFIX"); !conda.empty())
    paths.push_back(conda + "/lib/libclang.so.13");
  paths.insert(paths.end(), {"libclang.so.13", "libclang.so"});
  return paths;
}

std::string resource_folder(const Libclang& clang, const std::string& library) {
  constexpr std::string_view marker = "version ";
  const CXString version = clang.getClangVersion();
  std::string major = clang.getCString(version);
  clang.disposeString(version);
  major = major.substr(major.find(marker) + marker.size());
  major.resize(major.find('.'));
  const std::string beside = std::filesystem::path(library).parent_path().string();
  // The headers come in a package of their own. Where that is missing, another compiler's serve as well.
  const std::string own = fmt::format("clang/{}*", major);
  const std::array<std::pair<std::string, std::string>, 4> places{
      {{beside, own}, {"/usr", "lib*/llvm*/lib*/" + own}, {"/usr/lib", own}, {"/usr/lib", "gcc/*/*"}}};
  for (const auto& [folder, pattern] : places) {
    const std::vector<std::string> found = find_files(folder, pattern + "/include/stddef.h");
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
