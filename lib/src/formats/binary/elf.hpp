#pragma once

#include <gelf.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

// Checked access to ELF files, over libelf.
namespace ptxsig::binary {

struct Section {
  std::string_view name;
  GElf_Shdr header;
};

struct Symbol {
  std::string_view name;
  GElf_Sym entry;
  std::size_t section;
};

struct EndElf {
  void operator()(Elf* elf) const noexcept { elf_end(elf); }
};

// An ELF file in borrowed memory.
class ElfFile {
 public:
  explicit ElfFile(std::string_view bytes);

  [[nodiscard]] const GElf_Ehdr& header() const noexcept { return header_; }

  // By section index.
  [[nodiscard]] const std::vector<Section>& sections() const noexcept { return sections_; }
  [[nodiscard]] std::string_view content(const Section& section) const;
  [[nodiscard]] std::vector<Symbol> symbols() const;

 private:
  [[nodiscard]] std::string_view string_at(std::size_t table, std::size_t offset) const;

  std::string_view bytes_;
  std::unique_ptr<Elf, EndElf> elf_;
  GElf_Ehdr header_{};
  std::vector<Section> sections_;
};

struct ArchiveMember {
  std::string name;
  std::string_view bytes;
};

std::vector<ArchiveMember> archive_members(std::string_view bytes);

}  // namespace ptxsig::binary
