#include "formats/binary/embedded.hpp"

#include <elf.h>

#include <algorithm>

#include "formats/binary/elf.hpp"
#include "formats/binary/fatbin.hpp"
#include "formats/binary/read.hpp"
#include "formats/ptx/parse.hpp"
#include "formats/ptx/skipper.hpp"

namespace ptxsig::binary {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t nowhere = std::string_view::npos;

// string_view's own stops at each first byte, which is slow among so much.
std::size_t find_in(std::string_view data, std::string_view part, std::size_t from) {
  if (from >= data.size()) return nowhere;
  const char* const last = data.data() + data.size();
  const char* const found = ptx::find_text(data.data() + from, last, part);
  return found != last ? static_cast<std::size_t>(found - data.data()) : nowhere;
}

std::size_t find_ptx(std::string_view data, std::size_t from) {
  constexpr std::size_t longest_header = 1024;
  std::size_t at = find_in(data, ".version", from);
  while (at != nowhere && !ptx::starts_module(data.substr(at, longest_header))) at = find_in(data, ".version", at + 1);
  return at;
}

void add_image(PackedImage image, Unit like, std::vector<PackedImage>& images) {
  like.is_loose = true;
  image.storage.size = image.payload.size();
  add_numbered(std::move(image), next_unit(images, std::move(like)), images);
}

// 0 where it is no cubin after all.
std::uint64_t cubin_size(std::string_view data) {
  if (data.size() < sizeof(Elf64_Ehdr)) return 0;
  const auto header = read<Elf64_Ehdr>(data, 0, "the ELF header");
  if (header.e_machine != EM_CUDA || header.e_shentsize != sizeof(Elf64_Shdr) ||
      std::max(header.e_shoff, header.e_phoff) > data.size())
    return 0;
  std::uint64_t sections = header.e_shnum;
  if (sections == 0 && header.e_shoff != 0 && data.size() - header.e_shoff >= sizeof(Elf64_Shdr))
    sections = std::min<std::uint64_t>(read<Elf64_Shdr>(data, header.e_shoff, "a section header").sh_size, data.size());
  const std::uint64_t size = end_of_tables(header, sections);
  return size <= data.size() ? size : 0;
}

// 0 where it is only the same few bytes.
std::uint64_t fatbin_size(std::string_view data) {
  constexpr std::uint64_t header_size = sizeof(FatbinHeader);
  constexpr std::uint64_t entry_version = 0x0101;
  if (data.size() < header_size + 4 || read<std::uint16_t>(data, header_size + 2, "a fatbin") != entry_version)
    return 0;
  const auto size = read<FatbinHeader>(data, 0, "a fatbin").size_of_entries;
  return size <= data.size() - header_size ? header_size + size : 0;
}

// Calls `take` for each piece that has this start and a size, and `pass` for what lies around them.
template <class Take, class Pass>
void split_at(std::string_view data, std::string_view start, std::uint64_t (*size_of)(std::string_view), Take take,
              Pass pass) {
  std::size_t end = 0;
  for (std::size_t at = find_in(data, start, 0); at != nowhere; at = find_in(data, start, std::max(at + 1, end))) {
    const std::uint64_t size = size_of(data.substr(at));
    if (size == 0) continue;
    pass(data.substr(end, at - end));
    take(data.substr(at, size));
    end = at + size;
  }
  pass(data.substr(end));
}

void list_embedded_ptx(std::string_view data, const Unit& like, std::vector<PackedImage>& images) {
  for (std::size_t at = find_ptx(data, 0), next = 0; at != nowhere; at = next) {
    next = find_ptx(data, at + 1);
    std::string_view text = data.substr(at, next - at);
    text = text.substr(0, text.find('\0'));
    // Libraries that write PTX hold its first lines, and pieces with no kernel.
    if (!contains(text, ".entry")) continue;
    const std::optional<std::size_t> length = ptx::module_length(text);
    if (length && contains(text.substr(0, *length), ".entry"))
      add_image({.kind = ImageKind::ptx, .payload = text.substr(0, *length)}, like, images);
    if (!length) add_image({.unread_reason = "text that starts as PTX and is not", .payload = text}, like, images);
  }
}

}  // namespace

void list_embedded_code(std::string_view data, const Unit& like, std::vector<PackedImage>& images) {
  constexpr std::string_view fatbin_start = "\x50\xed\x55\xba\1\0\x10\0"sv;
  constexpr std::string_view elf_start = "\177ELF\2\1\1";
  Unit loose = like;
  loose.is_loose = true;
  // A fatbin holds cubins and PTX, and a cubin of a debug build holds PTX.
  const auto list_cubins = [&](std::string_view rest) {
    split_at(
        rest, elf_start, cubin_size,
        [&](std::string_view cubin) { add_image({.kind = ImageKind::cubin, .payload = cubin}, like, images); },
        [&](std::string_view text) { list_embedded_ptx(text, like, images); });
  };
  split_at(
      data, fatbin_start, fatbin_size, [&](std::string_view fatbin) { list_fatbins(fatbin, loose, images); },
      list_cubins);
}

}  // namespace ptxsig::binary
