#include "formats/dwarf/elf_sections.hpp"

#include <libdeflate.h>
#include <zstd.h>

#include <algorithm>
#include <array>

#include "formats/binary/elf.hpp"
#include "formats/binary/read.hpp"
#include "ptxsig/limits.hpp"

namespace ptxsig::dwarf {
namespace {

using binary::read;

std::string unpacked(std::string_view section, std::uint64_t file_size) {
  const auto header = read<Elf64_Chdr>(section, 0, "a compressed section");
  const std::uint64_t limit = std::min(limits::unpacked_image_bytes, limits::unpacked_ratio * file_size);
  if (header.ch_size > limit)
    throw Error(ErrorCode::limit,
                fmt::format("a debug section would unpack to {} bytes; the limit is {}", header.ch_size, limit));
  section.remove_prefix(sizeof header);
  std::string bytes(header.ch_size, '\0');
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> inflater(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!inflater) throw std::bad_alloc();
  const bool is_whole =
      header.ch_type == ELFCOMPRESS_ZLIB
          ? libdeflate_zlib_decompress(inflater.get(), section.data(), section.size(), bytes.data(), bytes.size(),
                                       nullptr) == LIBDEFLATE_SUCCESS
          : ZSTD_decompress(bytes.data(), bytes.size(), section.data(), section.size()) == bytes.size();
  if (!is_whole) refuse_damage("a section does not unpack");
  return bytes;
}

// Only offsets into other sections matter, which have 32 bits.
void relocate(std::string& section, std::string_view relocations, const std::vector<binary::Symbol>& symbols,
              unsigned machine) {
  const unsigned offset_kind = machine == EM_AARCH64 ? R_AARCH64_ABS32 : R_X86_64_32;
  for (std::uint64_t at = 0; at + sizeof(Elf64_Rela) <= relocations.size(); at += sizeof(Elf64_Rela)) {
    const auto relocation = read<Elf64_Rela>(relocations, at, "a relocation");
    if (ELF64_R_TYPE(relocation.r_info) != offset_kind || ELF64_R_SYM(relocation.r_info) >= symbols.size()) continue;
    const auto value = static_cast<std::uint32_t>(symbols[ELF64_R_SYM(relocation.r_info)].entry.st_value +
                                                  static_cast<std::uint64_t>(relocation.r_addend));
    binary::slice(section, relocation.r_offset, sizeof value, "a relocation");
    std::memcpy(&section[relocation.r_offset], &value, sizeof value);
  }
}

}  // namespace

ElfSections::ElfSections(std::string_view file) {
  constexpr auto wanted = std::to_array<std::pair<std::string_view, std::string_view Sections::*>>(
      {{".debug_info", &Sections::info},
       {".debug_abbrev", &Sections::abbreviations},
       {".debug_str", &Sections::strings},
       {".debug_line_str", &Sections::line_strings},
       {".debug_str_offsets", &Sections::string_offsets}});
  const binary::ElfFile elf(file);
  const std::vector<binary::Section>& all = elf.sections();
  const bool is_host_object = elf.header().e_type == ET_REL && elf.header().e_machine != EM_CUDA;
  for (const auto& [name, member] : wanted) {
    const auto section = std::ranges::find(all, name, &binary::Section::name);
    if (section == all.end()) continue;
    const bool is_compressed = (section->header.sh_flags & SHF_COMPRESSED) != 0;
    sections_.*member = elf.content(*section);
    if (!is_compressed && !is_host_object) continue;
    std::string& copy =
        copies_.emplace_back(is_compressed ? unpacked(sections_.*member, file.size()) : std::string(sections_.*member));
    const auto relocations = std::ranges::find_if(all, [&](const binary::Section& other) {
      return other.header.sh_type == SHT_RELA && other.header.sh_info == section - all.begin();
    });
    if (is_host_object && relocations != all.end())
      relocate(copy, elf.content(*relocations), elf.symbols(), elf.header().e_machine);
    sections_.*member = copy;
  }
}

}  // namespace ptxsig::dwarf
