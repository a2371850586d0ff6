#include "formats/binary/elf.hpp"

#include <ar.h>

#include <algorithm>
#include <charconv>

#include "formats/binary/read.hpp"

namespace ptxsig::binary {
namespace {

[[noreturn]] void fail(std::string_view what) {
  const char* reason = elf_errmsg(0);
  throw Error(ErrorCode::syntax, fmt::format("truncated or damaged: cannot read {}{}{}", what,
                                             reason != nullptr ? ": " : "", reason != nullptr ? reason : ""));
}

std::unique_ptr<Elf, EndElf> open_elf(std::string_view bytes, Elf_Kind kind) {
  [[maybe_unused]] static const unsigned version = elf_version(EV_CURRENT);
  // libelf only reads the memory, as long as nothing asks it to update the file.
  std::unique_ptr<Elf, EndElf> elf(elf_memory(const_cast<char*>(bytes.data()), bytes.size()));
  if (!elf || elf_kind(elf.get()) != kind) fail("the header");
  return elf;
}

}  // namespace

ElfFile::ElfFile(std::string_view bytes) : bytes_(bytes), elf_(open_elf(bytes, ELF_K_ELF)) {
  if (gelf_getehdr(elf_.get(), &header_) == nullptr) fail("the ELF header");
  // libelf treats a table that lies past the end as an empty one.
  slice(bytes, header_.e_shoff, std::uint64_t{header_.e_shentsize} * std::max<unsigned>(header_.e_shnum, 1),
        "the section table");
  slice(bytes, header_.e_phoff, std::uint64_t{header_.e_phentsize} * header_.e_phnum, "the program table");
  std::size_t count = 0;
  std::size_t names = 0;
  if (elf_getshdrnum(elf_.get(), &count) != 0 || elf_getshdrstrndx(elf_.get(), &names) != 0) fail("the section table");
  sections_.resize(count);
  for (std::size_t i = 0; i < count; ++i) {
    if (gelf_getshdr(elf_getscn(elf_.get(), i), &sections_[i].header) == nullptr) fail("a section header");
  }
  for (Section& section : sections_) section.name = string_at(names, section.header.sh_name);
}

std::string_view ElfFile::string_at(std::size_t table, std::size_t offset) const {
  if (table >= sections_.size()) fail("a string table");
  const std::string_view strings = content(sections_[table]);
  const std::size_t end = strings.find('\0', offset);
  if (end == std::string_view::npos) fail("a name");
  return strings.substr(offset, end - offset);
}

std::string_view ElfFile::content(const Section& section) const {
  if (section.header.sh_type == SHT_NOBITS) return {};
  return slice(bytes_, section.header.sh_offset, section.header.sh_size, "a section");
}

std::vector<Symbol> ElfFile::symbols() const {
  const auto data_of = [&](GElf_Word type) -> std::pair<const Section*, Elf_Data*> {
    const auto found = std::ranges::find_if(sections_, [&](const Section& s) { return s.header.sh_type == type; });
    if (found == sections_.end()) return {};
    Elf_Data* data = elf_getdata(elf_getscn(elf_.get(), static_cast<std::size_t>(found - sections_.begin())), nullptr);
    if (data == nullptr) fail("the symbol table");
    return {&*found, data};
  };
  const auto [table, entries] = data_of(SHT_SYMTAB);
  if (table == nullptr) return {};
  Elf_Data* const wide_indices = data_of(SHT_SYMTAB_SHNDX).second;

  std::vector<Symbol> symbols(entries->d_size / gelf_fsize(elf_.get(), ELF_T_SYM, 1, EV_CURRENT));
  for (std::size_t i = 0; i < symbols.size(); ++i) {
    Symbol& symbol = symbols[i];
    Elf32_Word wide_index = 0;
    if (gelf_getsymshndx(entries, wide_indices, static_cast<int>(i), &symbol.entry, &wide_index) == nullptr) {
      fail("a symbol");
    }
    symbol.section = symbol.entry.st_shndx == SHN_XINDEX ? wide_index : symbol.entry.st_shndx;
    symbol.name = string_at(table->header.sh_link, symbol.entry.st_name);
  }
  return symbols;
}

std::vector<ArchiveMember> archive_members(std::string_view bytes) {
  const auto archive = open_elf(bytes, ELF_K_AR);
  std::vector<ArchiveMember> members;
  std::uint64_t end = SARMAG;
  for (Elf_Cmd command = ELF_C_READ_MMAP; command != ELF_C_NULL && end < bytes.size();) {
    const std::unique_ptr<Elf, EndElf> member(elf_begin(-1, command, archive.get()));
    const Elf_Arhdr* header = member ? elf_getarhdr(member.get()) : nullptr;
    if (header == nullptr) fail("a member of the archive");
    // libelf clips a member to the file, so only the header's own text shows that it was cut.
    const std::string_view size_text =
        slice(bytes, end + offsetof(ar_hdr, ar_size), sizeof(ar_hdr::ar_size), "a member");
    std::uint64_t size = 0;
    std::from_chars(size_text.data(), size_text.data() + size_text.size(), size);
    members.push_back({header->ar_name, slice(bytes, end + sizeof(ar_hdr), size, "a member of the archive")});
    end += sizeof(ar_hdr) + size + size % 2;
    command = elf_next(member.get());
  }
  if (end < bytes.size()) fail("a member of the archive");
  return members;
}

}  // namespace ptxsig::binary
