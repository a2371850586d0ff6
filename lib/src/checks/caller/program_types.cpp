#include "checks/caller/program_types.hpp"

#include <elf.h>

#include "formats/dwarf/elf_sections.hpp"
#include "formats/dwarf/type_reader.hpp"
#include "ptxsig/error.hpp"
#include "ptxsig/limits.hpp"
#include "support/file.hpp"
#include "support/text.hpp"

namespace ptxsig {
namespace {

using dwarf::Attribute;
using dwarf::Node;
using dwarf::Tag;

CallerLanguage language_of(Node node) {
  constexpr std::uint64_t go = 0x16;
  constexpr std::uint64_t rust = 0x1c;
  const std::optional<std::uint64_t> language = node.unit().number(Attribute::language);
  if (language == go) return CallerLanguage::go;
  return language == rust ? CallerLanguage::rust : CallerLanguage::c;
}

// They have a Range, a Box and an Entry of their own.
bool is_from_a_standard_library(std::string_view name, CallerLanguage language) {
  constexpr std::string_view of_go =
      " archive bufio bytes cmp compress container context crypto database debug embed encoding errors expvar flag fmt "
      "go hash html image index internal io iter log maps"
      " math mime net os path plugin reflect regexp runtime slices sort strconv strings sync syscall testing text time "
      "unicode unique vendor weak ";
  constexpr std::string_view of_others =
      " __gnu_cxx addr2line alloc core gimli hashbrown libc memchr miniz_oxide object rustc_demangle std ";
  const std::size_t end = name.find_first_of("/.:");
  // Go also describes its own `error`, and slices, maps and channels, as structs.
  if (language == CallerLanguage::go && (end == std::string_view::npos || name.find_first_of("[*<( ") < end))
    return true;
  return end != std::string_view::npos &&
         contains(language == CallerLanguage::go ? of_go : of_others, fmt::format(" {} ", name.substr(0, end)));
}

// C names its structs by typedefs, and Go's enums are named integers, such as `main.mode`.
bool defines_a_type(Node node) {
  const bool may_be_one = dwarf::is_class(node) || node.tag() == Tag::enumeration_type ||
                          node.tag() == Tag::typedef_name ||
                          (node.tag() == Tag::base_type && contains(node.name(), "."));
  if (!may_be_one || node.name().empty()) return false;
  const Node bare = dwarf::plain(node);
  if (bare.number(Attribute::byte_size).value_or(0) == 0) return false;
  return dwarf::is_class(bare) || bare.tag() == Tag::enumeration_type || bare.tag() == Tag::base_type;
}

std::vector<ProgramType> types_in(const dwarf::Sections& sections,
                                  const std::function<bool(const std::string&)>& is_wanted) {
  const dwarf::Tree tree(sections);
  dwarf::TypeReader reader(tree, {}, Evidence::debug, true);
  std::vector<ProgramType> types;
  std::string scope;
  std::vector<std::pair<std::uint32_t, std::size_t>>
      open;  // Each scope's last entry, and the length of the name before it.
  for (std::uint32_t i = 0; i < tree.size(); ++i) {
    for (; !open.empty() && open.back().first < i; open.pop_back()) scope.resize(open.back().second);
    const Node node = tree[i];
    if (defines_a_type(node)) {
      const std::string name = valid_utf8(scope + std::string(node.name()));
      const CallerLanguage language = language_of(node);
      if (!is_from_a_standard_library(name, language) && is_wanted(name))
        types.push_back({name, reader.value(node), language});
    }
    // The variants of a Rust enum are structs, but no types of their own.
    if (dwarf::is_class(node) && language_of(node) == CallerLanguage::rust) i = node.last_descendant();
    if ((node.tag() == Tag::name_space || dwarf::is_class(node)) && !node.name().empty() &&
        scope.size() < limits::symbol_length) {
      open.emplace_back(node.last_descendant(), scope.size());
      scope.append(node.name()).append("::");
    }
  }
  return types;
}

}  // namespace

std::vector<ProgramType> program_types(const std::string& path,
                                       const std::function<bool(const std::string&)>& is_wanted) try {
  const Bytes file = read_file(path);
  if (!file.view.starts_with(ELFMAG))
    throw Error(ErrorCode::syntax, "a caller must be an ELF program, library or object");
  const dwarf::ElfSections sections(file.view);
  if (sections.views().info.empty()) {
    throw Error(ErrorCode::unknown_type,
                "the file has no debug information\n  help: build it with -g, in Cargo with `debug = true`, in Go "
                "without -w; and do not strip it");
  }
  return types_in(sections.views(), is_wanted);
} catch (const Error& error) {
  if (!error.location().file.empty()) throw;
  throw Error(error.code(), error.what(), {path});
}

}  // namespace ptxsig
