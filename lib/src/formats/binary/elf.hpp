#pragma once

#include <elf.h>

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

// Checked access to little-endian ELF files. Those of 32 bits are seen through the 64-bit structs.
namespace ptxsig::binary {

struct Section {
  std::string_view name;
  Elf64_Shdr header;
};

struct Symbol {
  std::string_view name;
  Elf64_Sym entry;
  std::size_t section;
};

// Of sections and of segments, which a cubin has last. `e_shnum` is 0 where the count does not fit it.
inline std::uint64_t end_of_tables(const Elf64_Ehdr& header, std::uint64_t section_count) {
  return std::max(header.e_shoff + section_count * header.e_shentsize,
                  header.e_phoff + std::uint64_t{header.e_phnum} * header.e_phentsize);
}

// An ELF file in borrowed memory.
class ElfFile {
 public:
  explicit ElfFile(std::string_view bytes);

  [[nodiscard]] const Elf64_Ehdr& header() const noexcept { return header_; }

  // By section index.
  [[nodiscard]] const std::vector<Section>& sections() const noexcept { return sections_; }
  [[nodiscard]] std::string_view content(const Section& section) const;
  [[nodiscard]] std::vector<Symbol> symbols(Elf64_Word table_type = SHT_SYMTAB) const;

 private:
  [[nodiscard]] bool is_wide() const noexcept { return bytes_[EI_CLASS] == ELFCLASS64; }
  [[nodiscard]] std::string_view strings_in(std::size_t section) const;

  std::string_view bytes_;
  Elf64_Ehdr header_{};
  std::vector<Section> sections_;
};

}  // namespace ptxsig::binary
