#include "formats/binary/container.hpp"

#include <algorithm>
#include <array>

#include "formats/binary/archive.hpp"
#include "formats/binary/elf.hpp"
#include "formats/binary/embedded.hpp"
#include "formats/binary/pe.hpp"
#include "formats/binary/read.hpp"
#include "formats/binary/zip.hpp"
#include "ptxsig/limits.hpp"
#include "ptxsig/parallel.hpp"
#include "support/folders.hpp"

namespace ptxsig::binary {
namespace {

Format format_of(std::string_view bytes) {
  if (bytes.starts_with(fatbin_magic)) return Format::fatbin;
  if (bytes.starts_with(archive_magic)) return Format::archive;
  if (bytes.starts_with("PK\3\4") || bytes.starts_with("PK\5\6")) return Format::zip;
  if (is_pe(bytes)) return Format::pe;
  if (is_coff(bytes)) return Format::coff;
  if (!bytes.starts_with(ELFMAG)) return Format::text;
  const auto machine = read<std::uint16_t>(bytes, offsetof(Elf64_Ehdr, e_machine), "the ELF header");
  return machine == EM_CUDA ? Format::cubin : Format::host_elf;
}

// The sections of a program or an object that matter here.
struct HostSections {
  std::vector<std::pair<std::string_view, bool>> fatbins;  // With whether they are relocatable.
  std::vector<std::string_view> data;
  bool lacks_a_link = false;
};

// The host code of each -rdc object calls a function that its device link defines. A shared library builds without it.
bool lacks_a_device_link(const ElfFile& elf) {
  return std::ranges::any_of(elf.symbols(SHT_DYNSYM), [](const Symbol& symbol) {
    return symbol.section == SHN_UNDEF && symbol.name.starts_with("__cudaRegisterLinkedBinary");
  });
}

HostSections sections_of_elf(std::string_view bytes, Unit& unit) {
  constexpr std::string_view relocatable_section = "__nv_relfatbin";
  const ElfFile elf(bytes);
  unit.host_file = elf.header().e_type == ET_REL ? HostFile::object : HostFile::program;
  HostSections sections;
  // A program runs without its table of sections, and some tools strip it.
  if (elf.sections().empty()) sections.data.push_back(bytes);
  for (const Section& section : elf.sections()) {
    const bool is_relocatable = section.name == relocatable_section;
    const bool is_data =
        section.header.sh_type == SHT_PROGBITS && (section.header.sh_flags & (SHF_ALLOC | SHF_EXECINSTR)) == SHF_ALLOC;
    if (is_relocatable || section.name == ".nv_fatbin") {
      sections.fatbins.emplace_back(elf.content(section), is_relocatable);
    } else if (is_data && !section.name.starts_with(".eh_frame")) {
      sections.data.push_back(elf.content(section));
    }
  }
  const bool has_inputs = std::ranges::count(elf.sections(), relocatable_section, &Section::name) != 0;
  sections.lacks_a_link = has_inputs && lacks_a_device_link(elf);
  return sections;
}

HostSections sections_of_pe(std::string_view bytes, Unit& unit) {
  unit.host_file = HostFile::program;
  HostSections sections;
  for (const PeSection& section : pe_sections(bytes)) {
    const bool is_relocatable = section.name == "__nv_rel";
    if (is_relocatable || section.name == ".nv_fatb") {
      sections.fatbins.emplace_back(section.content, is_relocatable);
    } else if (!section.is_code) {
      sections.data.push_back(section.content);
    }
  }
  return sections;
}

void list_host_file(std::string_view bytes, Unit unit, std::vector<PackedImage>& images) {
  const HostSections sections = is_pe(bytes) ? sections_of_pe(bytes, unit) : sections_of_elf(bytes, unit);
  std::uint64_t total = 0;
  for (const std::string_view data : sections.data) total += data.size();
  for (const auto& [content, is_relocatable] : sections.fatbins) total += content.size();
  if (total > bytes.size()) throw Error(ErrorCode::syntax, "damaged: the sections overlap");

  for (const auto& [content, is_relocatable] : sections.fatbins) {
    Unit own = unit;
    own.is_relocatable = is_relocatable;
    own.went_into_link = is_relocatable && unit.host_file == HostFile::program && !sections.lacks_a_link;
    list_fatbins(content, own, images);
  }
  for (const std::string_view data : sections.data) list_embedded_code(data, unit, images);
}

void add_whole_file(PackedImage image, const Unit& like, std::vector<PackedImage>& images) {
  image.unit = next_unit(images, like);
  image.member = like.name;
  image.storage.size = image.payload.size();
  image.is_whole_file = true;
  images.push_back(std::move(image));
}

// `unit` has the file's name, where it is inside another.
void list_file(std::string_view bytes, Unit unit, std::vector<PackedImage>& images) {
  const Format format = format_of(bytes);
  const std::string name = lower_case(unit.name);
  const bool is_in_archive = unit.name != unit.zip_member;
  if (format == Format::host_elf || format == Format::pe) return list_host_file(bytes, unit, images);
  if (format == Format::coff) return list_embedded_code(bytes, unit, images);
  if (format == Format::archive && !is_in_archive) {
    for (const ArchiveMember& member : archive_members(bytes)) {
      unit.name = unit.zip_member.empty() ? member.name : fmt::format("{}({})", unit.zip_member, member.name);
      if (unit.name.empty()) unit.name = "?";
      list_file(member.bytes, unit, images);
    }
    return;
  }
  unit.is_loose = !is_in_archive && !name.empty();
  if (format == Format::fatbin) list_fatbins(bytes, unit, images);
  if (format == Format::cubin) add_whole_file({.kind = ImageKind::cubin, .payload = bytes}, unit, images);
  if (format == Format::text && (name.ends_with(".ptx") || name.ends_with(".ptx)")))
    add_whole_file({.kind = ImageKind::ptx, .payload = bytes}, unit, images);
  // Models and arrays are zip files too, under other names.
  const bool is_nested_zip =
      format == Format::zip && (name.ends_with(".zip") || name.ends_with(".whl") || name.ends_with(".jar"));
  if (format == Format::archive || is_nested_zip)
    add_whole_file({.unread_reason = "a nested archive", .payload = bytes}, unit, images);
}

std::uint64_t unpacked_size(const std::vector<PackedImage>& images) {
  std::uint64_t total = 0;
  for (std::size_t i = 0; i < images.size(); ++i) {
    if (i == 0 || !share_a_payload(images[i - 1], images[i])) total += images[i].unpacked_size;
  }
  return total;
}

void refuse_bomb(std::uint64_t total, std::string_view what, std::uint64_t file_size) {
  const std::uint64_t limit = limits::unpacked_image_bytes + limits::unpacked_ratio * file_size;
  if (total <= limit) return;
  throw Error(ErrorCode::limit, fmt::format("the {} would unpack to {} bytes; the limit for a file of this size is {}",
                                            what, total, limit));
}

std::vector<PackedImage> list_zip_member(const ZipMember& member) try {
  const Unit unit{.name = member.name, .zip_member = member.name};
  std::vector<PackedImage> images;
  // macOS adds such a file for the attributes of each real one.
  if (member.name.empty() || file_name(member.name).starts_with("._")) return images;
  if (member.size == 0 && !lower_case(member.name).ends_with(".ptx")) return images;
  if (!member.unread_reason.empty()) {
    add_whole_file({.unread_reason = member.unread_reason, .payload = member.stored}, unit, images);
    return images;
  }
  const Bytes bytes = unpack(member);
  list_file(bytes.view, unit, images);
  for (PackedImage& image : images) image.owner = bytes.owner;
  return images;
} catch (const Error& error) {
  throw Error(error.code(), fmt::format("{}: {}", printable(member.name), error.what()));
}

std::vector<PackedImage> list_zip(std::string_view bytes) {
  const std::vector<ZipMember> members = zip_members(bytes);
  std::uint64_t total = 0;
  for (const ZipMember& member : members) total += member.size;
  refuse_bomb(total, "members", bytes.size());

  std::vector<std::vector<PackedImage>> by_member(members.size());
  parallel_for(members.size(),
               [&](std::size_t i, std::size_t /*worker*/) { by_member[i] = list_zip_member(members[i]); });
  std::vector<PackedImage> images;
  for (std::vector<PackedImage>& own : by_member) {
    const std::uint32_t first_unit = next_unit(images, {}).number;
    for (PackedImage& image : own) image.unit.number += first_unit;
    std::ranges::move(own, std::back_inserter(images));
  }
  return images;
}

}  // namespace

Format identify(std::string_view bytes) {
  constexpr auto unreadable = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"!<thin>\n", "a thin archive, which holds no code; pass its objects"},

      {"BC\xc0\xde", "LLVM bitcode, which has no PTX yet"},
      {"\x1f\x8b\x08", "compressed with gzip; unpack it first"},

      {"version https://git-lfs", "a Git LFS pointer; fetch its content with `git lfs pull`"},
  });
  for (const auto& [magic, what] : unreadable) {
    if (bytes.starts_with(magic)) throw Error(ErrorCode::syntax, fmt::format("the file is {}", what));
  }
  return format_of(bytes);
}

std::vector<PackedImage> list_images(std::string_view bytes) {
  std::vector<PackedImage> images;
  if (format_of(bytes) == Format::zip) {
    images = list_zip(bytes);
  } else {
    list_file(bytes, {}, images);
  }
  refuse_bomb(unpacked_size(images), "images", bytes.size());
  return images;
}

}  // namespace ptxsig::binary
