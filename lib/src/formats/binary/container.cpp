#include "formats/binary/container.hpp"

#include <algorithm>
#include <array>

#include "formats/binary/elf.hpp"
#include "formats/binary/read.hpp"
#include "ptxsig/limits.hpp"

namespace ptxsig::binary {
namespace {

using namespace std::string_view_literals;

Format format_of(std::string_view bytes) {
  if (bytes.starts_with(fatbin_magic)) return Format::fatbin;
  if (bytes.starts_with("!<arch>\n")) return Format::archive;
  if (!bytes.starts_with(ELFMAG)) return Format::text;
  const auto machine = read<std::uint16_t>(bytes, offsetof(Elf64_Ehdr, e_machine), "the ELF header");
  return machine == EM_CUDA ? Format::cubin : Format::host_elf;
}

void list_host_elf(std::string_view bytes, const std::string& member, std::vector<PackedImage>& images) {
  const ElfFile elf(bytes);
  for (const Section& section : elf.sections()) {
    const bool is_relocatable = section.name == "__nv_relfatbin";
    if (is_relocatable || section.name == ".nv_fatbin") {
      list_fatbins(elf.content(section), {.name = member, .is_relocatable = is_relocatable}, images);
    }
  }
}

void list_member(const ArchiveMember& member, std::vector<PackedImage>& images) {
  const Format format = format_of(member.bytes);
  if (format == Format::fatbin) list_fatbins(member.bytes, {.name = member.name}, images);
  if (format == Format::host_elf) list_host_elf(member.bytes, member.name, images);
  if (format == Format::cubin || format == Format::archive || member.name.ends_with(".ptx")) {
    PackedImage image;
    if (format == Format::archive) {
      image.unread_reason = "a nested archive";
    } else {
      image.kind = format == Format::cubin ? ImageKind::cubin : ImageKind::ptx;
    }
    image.unit = next_unit(images, {.name = member.name});
    image.member = member.name;
    image.payload = member.bytes;
    images.push_back(std::move(image));
  }
}

void refuse_bomb(const std::vector<PackedImage>& images, std::uint64_t file_size) {
  const std::uint64_t limit = limits::unpacked_image_bytes + limits::unpacked_ratio * file_size;
  std::uint64_t total = 0;
  for (const PackedImage& image : images) total += image.unpacked_size;
  if (total > limit) {
    throw Error(
        ErrorCode::limit,
        fmt::format("the images would unpack to {} bytes; the limit for a file of this size is {}", total, limit));
  }
}

}  // namespace

Format identify(std::string_view bytes) {
  constexpr auto unreadable = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"!<thin>\n", "a thin archive, which holds no code; pass its objects"},
      {"MZ\x90\0"sv, "a Windows program or DLL; extract its images with cuobjdump"},
      {"BC\xc0\xde", "LLVM bitcode, which has no PTX yet"},
      {"\x1f\x8b\x08", "compressed with gzip; unpack it first"},
      {"PK\3\4", "a zip file or wheel; unpack it first"},
      {"version https://git-lfs", "a Git LFS pointer; fetch its content with `git lfs pull`"},
  });
  for (const auto& [magic, what] : unreadable) {
    if (bytes.starts_with(magic)) throw Error(ErrorCode::syntax, fmt::format("the file is {}", what));
  }
  return format_of(bytes);
}

std::vector<PackedImage> list_images(std::string_view bytes) {
  std::vector<PackedImage> images;
  if (format_of(bytes) == Format::archive) {
    for (const ArchiveMember& member : archive_members(bytes)) list_member(member, images);
  } else {
    list_member({"", bytes}, images);
  }
  refuse_bomb(images, bytes.size());
  return images;
}

}  // namespace ptxsig::binary
