#include "formats/binary/fatbin.hpp"

#include <lz4.h>
#include <zstd.h>

#include <memory>

#include "formats/binary/read.hpp"
#include "ptxsig/limits.hpp"

namespace ptxsig::binary {
namespace {

constexpr std::uint64_t lz4_flag = 0x2000;
constexpr std::uint64_t zstd_flag = 0x8000;
constexpr std::uint64_t older_compression_flags = 0x5000;
constexpr std::uint64_t accelerated_flag = 0x100000;
constexpr std::uint64_t family_flag = 0x200000;
constexpr std::uint32_t smallest_header = 48;

enum EntryKind : std::uint16_t { ptx = 1, cubin = 2, lto_ir = 8, tile_ir = 128, concatenated = 256 };

void set_kind(PackedImage& image, std::uint16_t kind, std::uint64_t flags) {
  if (kind == lto_ir || kind == tile_ir) {
    image.unread_reason = kind == lto_ir ? lto_ir_name : "Tile IR";
  } else if (kind != ptx && kind != cubin) {
    image.unread_reason = fmt::format("unknown kind {}", kind);
  } else if (image.storage.compression == Compression::none && (flags & older_compression_flags) != 0) {
    image.unread_reason = "unknown compression";
  } else {
    image.kind = kind == ptx ? ImageKind::ptx : ImageKind::cubin;
  }
}

// All but the payload.
PackedImage read_header(std::string_view header) {
  const auto flags = read<std::uint64_t>(header, 40, "an image's flags");
  PackedImage image;
  image.target.number = read<std::uint16_t>(header, 28, "an image's architecture");
  if ((flags & accelerated_flag) != 0) image.target.suffix = 'a';
  if ((flags & family_flag) != 0) image.target.suffix = 'f';
  if ((flags & lz4_flag) != 0) image.storage.compression = Compression::lz4;
  if ((flags & zstd_flag) != 0) image.storage.compression = Compression::zstd;
  set_kind(image, read<std::uint16_t>(header, 0, "an image's kind"), flags);

  if (image.kind && (image.target.number < Arch::least_number || image.target.number > Arch::most_number)) {
    throw Error(ErrorCode::syntax, fmt::format("damaged: an image's architecture is {}", image.target.number));
  }
  return image;
}

void set_payload(PackedImage& image, std::string_view header, std::string_view payload) {
  image.payload = payload;
  if (image.storage.compression == Compression::none) return;
  image.payload = slice(payload, 0, read<std::uint32_t>(header, 16, "an image's size"), "a compressed image");
  image.unpacked_size = read<std::uint64_t>(header, 56, "an image's unpacked size");
  if (image.unpacked_size > limits::unpacked_image_bytes) {
    throw Error(ErrorCode::limit, fmt::format("an image would unpack to {} bytes; the limit is {}", image.unpacked_size,
                                              limits::unpacked_image_bytes));
  }
}

// The entry's own header is followed by a count, a size, and a header for each image, which has an offset where others
// have their own size.
void list_concatenated(const PackedImage& whole, std::string_view header, const Unit& unit,
                       std::vector<PackedImage>& images) {
  constexpr std::uint64_t own_size = 64;
  const std::uint64_t total =
      whole.storage.compression == Compression::none ? whole.payload.size() : whole.unpacked_size;
  const auto count = read<std::uint32_t>(header, own_size, "a concatenated image's header");
  std::uint64_t end = 0;
  for (std::uint64_t i = 0; i < count; ++i) {
    const std::string_view inner =
        slice(header, own_size + 8 + i * own_size, own_size, "a concatenated image's header");
    const std::uint64_t begin = read<std::uint32_t>(inner, 4, "an image's offset");
    const auto size = read<std::uint64_t>(inner, 8, "an image's size");
    if (begin < end || begin > total || size == 0 || size > total - begin)
      throw Error(ErrorCode::syntax, fmt::format("damaged: a concatenated image has {} at offset {} of {}",
                                                 counted(size, "byte"), begin, total));
    end = begin + size;

    PackedImage image = read_header(inner);
    image.storage = {static_cast<std::uint64_t>(static_cast<double>(whole.storage.size) * static_cast<double>(size) /
                                                static_cast<double>(total)),
                     whole.storage.compression, true};
    image.payload = whole.payload;
    image.unpacked_size = whole.unpacked_size;
    image.part = Extent{begin, end};
    add_numbered(std::move(image), unit, images);
  }
}

void list_entries(std::string_view entries, const Unit& unit, std::vector<PackedImage>& images) {
  while (!entries.empty()) {
    const auto header_size = read<std::uint32_t>(entries, 4, "an image's header");
    if (header_size < smallest_header) {
      throw Error(ErrorCode::syntax, fmt::format("damaged: an image's header has {} bytes; the least is {}",
                                                 header_size, smallest_header));
    }
    const std::string_view header = slice(entries, 0, header_size, "an image's header");
    const std::string_view payload =
        slice(entries, header_size, read<std::uint64_t>(header, 8, "an image's size"), "an image");
    PackedImage image = read_header(header);
    image.storage.size = header.size() + payload.size();
    const bool is_concatenated = read<std::uint16_t>(header, 0, "an image's kind") == concatenated;
    if (image.kind || is_concatenated) set_payload(image, header, payload);
    if (is_concatenated) {
      list_concatenated(image, header, unit, images);
    } else {
      add_numbered(std::move(image), unit, images);
    }
    entries.remove_prefix(header.size() + payload.size());
  }
}

std::size_t unpack_zstd(const PackedImage& image, char* out) {
  using Context = std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)>;
  thread_local const Context context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  if (!context) throw std::bad_alloc();
  return ZSTD_decompressDCtx(context.get(), out, image.unpacked_size, image.payload.data(), image.payload.size());
}

}  // namespace

void list_fatbins(std::string_view bytes, const Unit& like, std::vector<PackedImage>& images) {
  // The linker pads between fatbins.
  for (std::size_t at = 0; (at = bytes.find_first_not_of('\0', at)) != std::string_view::npos;) {
    if (slice(bytes, at, fatbin_magic.size(), "a fatbin's header") != fatbin_magic) {
      throw Error(ErrorCode::syntax, fmt::format("damaged: there is no fatbin at offset {}", at));
    }
    const auto header = read<FatbinHeader>(bytes, at, "a fatbin's header");
    const std::size_t header_size = std::max<std::size_t>(header.own_size, sizeof header);
    list_entries(slice(bytes, at + header_size, header.size_of_entries, "a fatbin"), next_unit(images, like), images);
    at += header_size + header.size_of_entries;
  }
}

void unpack(const PackedImage& image, char* out) {
  const std::size_t size = image.storage.compression == Compression::zstd
                               ? unpack_zstd(image, out)
                               : static_cast<std::size_t>(LZ4_decompress_safe(image.payload.data(), out,
                                                                              static_cast<int>(image.payload.size()),
                                                                              static_cast<int>(image.unpacked_size)));
  if (size != image.unpacked_size) {
    throw Error(ErrorCode::syntax,
                fmt::format("damaged: the image does not unpack to the {} bytes that it states", image.unpacked_size));
  }
}

}  // namespace ptxsig::binary
