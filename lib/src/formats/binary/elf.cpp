#include "formats/binary/elf.hpp"

#include <algorithm>

#include "formats/binary/read.hpp"

namespace ptxsig::binary {
namespace {

[[noreturn]] void fail(std::string_view what) {
  throw Error(ErrorCode::syntax, fmt::format("truncated or damaged: cannot read {}", what));
}

Elf64_Ehdr widened(const Elf32_Ehdr& h) {
  Elf64_Ehdr wide{{},        h.e_type,   h.e_machine,   h.e_version, h.e_entry,     h.e_phoff, h.e_shoff,
                  h.e_flags, h.e_ehsize, h.e_phentsize, h.e_phnum,   h.e_shentsize, h.e_shnum, h.e_shstrndx};
  std::ranges::copy(h.e_ident, wide.e_ident);
  return wide;
}

Elf64_Shdr widened(const Elf32_Shdr& s) {
  return {s.sh_name, s.sh_type, s.sh_flags, s.sh_addr,      s.sh_offset,
          s.sh_size, s.sh_link, s.sh_info,  s.sh_addralign, s.sh_entsize};
}

Elf64_Sym widened(const Elf32_Sym& s) { return {s.st_name, s.st_info, s.st_other, s.st_shndx, s.st_value, s.st_size}; }

template <class Wide, class Narrow>
Wide read_item(bool is_wide, std::string_view table, std::uint64_t index, std::string_view what) {
  return is_wide ? read<Wide>(table, index * sizeof(Wide), what)
                 : widened(read<Narrow>(table, index * sizeof(Narrow), what));
}

std::string_view string_at(std::string_view strings, std::size_t offset) {
  const std::size_t end = strings.find('\0', offset);
  if (end == std::string_view::npos) fail("a name");
  return strings.substr(offset, end - offset);
}

}  // namespace

ElfFile::ElfFile(std::string_view bytes) : bytes_(bytes) {
  const std::string_view identity = slice(bytes, 0, EI_NIDENT, "the ELF header");
  if (!identity.starts_with(ELFMAG) || (!is_wide() && identity[EI_CLASS] != ELFCLASS32)) fail("the ELF header");
  if (identity[EI_DATA] != ELFDATA2LSB)
    throw Error(ErrorCode::syntax, "the ELF file is not little-endian, as CUDA's hosts are");
  header_ = read_item<Elf64_Ehdr, Elf32_Ehdr>(is_wide(), bytes, 0, "the ELF header");
  slice(bytes, header_.e_phoff, std::uint64_t{header_.e_phentsize} * header_.e_phnum, "the program table");
  if (header_.e_shoff == 0) return;

  const std::uint64_t item_size = is_wide() ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr);
  const auto table_of = [&](std::uint64_t count) {
    return slice(bytes, header_.e_shoff, std::min<std::uint64_t>(count, bytes.size()) * item_size, "the section table");
  };
  // What does not fit the header's 16 bits is in the first section's.
  const auto first = read_item<Elf64_Shdr, Elf32_Shdr>(is_wide(), table_of(1), 0, "a section header");
  const std::string_view table = table_of(header_.e_shnum != 0 ? header_.e_shnum : first.sh_size);
  sections_.resize(table.size() / item_size);
  for (std::size_t i = 0; i < sections_.size(); ++i)
    sections_[i].header = read_item<Elf64_Shdr, Elf32_Shdr>(is_wide(), table, i, "a section header");
  if (sections_.empty()) return;
  const std::string_view names = strings_in(header_.e_shstrndx != SHN_XINDEX ? header_.e_shstrndx : first.sh_link);
  for (Section& section : sections_) section.name = string_at(names, section.header.sh_name);
}

std::string_view ElfFile::strings_in(std::size_t section) const {
  if (section >= sections_.size()) fail("a string table");
  return content(sections_[section]);
}

std::string_view ElfFile::content(const Section& section) const {
  if (section.header.sh_type == SHT_NOBITS) return {};
  return slice(bytes_, section.header.sh_offset, section.header.sh_size, "a section");
}

std::vector<Symbol> ElfFile::symbols(Elf64_Word table_type) const {
  const auto first_of = [&](Elf64_Word type) {
    return std::ranges::find(sections_, type, [](const Section& section) { return section.header.sh_type; });
  };
  const auto table = first_of(table_type);
  if (table == sections_.end()) return {};
  const auto index_table = first_of(SHT_SYMTAB_SHNDX);
  const std::string_view wide_indices = index_table != sections_.end() ? content(*index_table) : "";
  const std::string_view entries = content(*table);
  const std::string_view names = strings_in(table->header.sh_link);

  std::vector<Symbol> symbols(entries.size() / (is_wide() ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym)));
  for (std::size_t i = 0; i < symbols.size(); ++i) {
    const auto entry = read_item<Elf64_Sym, Elf32_Sym>(is_wide(), entries, i, "a symbol");
    const bool has_wide_index = entry.st_shndx == SHN_XINDEX && !wide_indices.empty();
    symbols[i] = {
        string_at(names, entry.st_name), entry,
        has_wide_index ? read<Elf64_Word>(wide_indices, i * sizeof(Elf64_Word), "a symbol's section") : entry.st_shndx};
  }
  return symbols;
}

}  // namespace ptxsig::binary
