#include "formats/binary/zip.hpp"

#include <libdeflate.h>

#include <algorithm>

#include "formats/binary/read.hpp"
#include "ptxsig/limits.hpp"
#include "support/large_memory.hpp"

namespace ptxsig::binary {
namespace {

constexpr std::string_view local_header = "PK\3\4";
constexpr std::string_view directory_entry = "PK\1\2";
constexpr std::string_view directory_end = "PK\5\6";
constexpr std::string_view wide_directory_end = "PK\6\6";
constexpr std::string_view wide_end_locator = "PK\6\7";

// What a field holds where the value is in the extra field of Zip64.
constexpr std::uint64_t too_wide = 0xffffffff;

std::string_view record_at(std::string_view bytes, std::uint64_t offset, std::string_view magic,
                           std::string_view what) {
  if (slice(bytes, offset, magic.size(), what) != magic)
    throw Error(ErrorCode::syntax, fmt::format("damaged: {} is not at offset {}", what, offset));
  return bytes.substr(offset);
}

std::string_view directory_of(std::string_view bytes) {
  constexpr std::size_t end_size = 22;
  constexpr std::size_t locator_size = 20;
  constexpr std::string_view what = "the zip file's directory";
  // A comment may follow the record, and may hold the same magic.
  const std::size_t earliest = bytes.size() - std::min(bytes.size(), end_size + UINT16_MAX);
  for (std::size_t at = bytes.size() - std::min(bytes.size(), end_size) + 1; at-- > earliest;) {
    const std::string_view end = bytes.substr(at);
    if (!end.starts_with(directory_end) || read<std::uint16_t>(end, 20, what) > end.size() - end_size) continue;
    if (at < locator_size || !bytes.substr(at - locator_size).starts_with(wide_end_locator))
      return slice(bytes, read<std::uint32_t>(end, 16, what), read<std::uint32_t>(end, 12, what), what);
    const std::string_view wide =
        record_at(bytes, read<std::uint64_t>(bytes, at - locator_size + 8, what), wide_directory_end, what);
    return slice(bytes, read<std::uint64_t>(wide, 48, what), read<std::uint64_t>(wide, 40, what), what);
  }
  throw Error(ErrorCode::syntax, "truncated or damaged: the zip file does not end in a directory");
}

std::string_view zip64_values(std::string_view extra) {
  constexpr std::uint16_t zip64_tag = 1;
  while (!extra.empty()) {
    const std::string_view data = slice(extra, 4, read<std::uint16_t>(extra, 2, "an extra field"), "an extra field");
    if (read<std::uint16_t>(extra, 0, "an extra field") == zip64_tag) return data;
    extra.remove_prefix(4 + data.size());
  }
  return {};
}

// Takes one entry off the directory.
ZipMember take_member(std::string_view& directory, std::string_view bytes) {
  constexpr std::string_view what = "a zip member's entry";
  constexpr std::size_t entry_size = 46;
  constexpr std::size_t local_size = 30;
  constexpr std::uint16_t deflate = 8;
  const std::string_view entry = record_at(directory, 0, directory_entry, what);
  const auto number = [&](std::uint64_t offset) { return read<std::uint16_t>(entry, offset, what); };
  const std::string_view name = slice(entry, entry_size, number(28), what);
  const std::string_view extra = slice(entry, entry_size + name.size(), number(30), what);
  directory.remove_prefix(slice(entry, 0, entry_size + name.size() + extra.size() + number(32), what).size());

  std::uint64_t wide_count = 0;
  const auto wide_number = [&](std::uint64_t offset) {
    const std::uint64_t value = read<std::uint32_t>(entry, offset, what);
    return value != too_wide ? value : read<std::uint64_t>(zip64_values(extra), 8 * wide_count++, what);
  };
  const std::uint64_t size = wide_number(24);
  const std::uint64_t stored_size = wide_number(20);
  const std::string_view local = record_at(bytes, wide_number(42), local_header, "a zip member's header");
  const std::uint64_t start = local_size + read<std::uint16_t>(local, 26, what) + read<std::uint16_t>(local, 28, what);

  const std::uint16_t method = number(10);
  ZipMember member{std::string(name), slice(local, start, stored_size, "a zip member"), size,
                   read<std::uint32_t>(entry, 16, what), method == deflate};
  if (method != 0 && method != deflate) member.unread_reason = fmt::format("zip's compression method {}", method);
  if ((number(8) & 1U) != 0) member.unread_reason = "encrypted data";
  if (size > limits::zip_member_bytes) {
    throw Error(ErrorCode::limit, fmt::format("{} would unpack to {} bytes; the limit is {}", backquoted(name), size,
                                              limits::zip_member_bytes));
  }
  return member;
}

Bytes inflated(const ZipMember& member) {
  using Inflater = std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)>;
  thread_local const Inflater inflater(libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!inflater) throw std::bad_alloc();
  constexpr std::uint64_t best_ratio = 1032;  // That deflate can reach.
  if (member.size / best_ratio > member.stored.size()) return {};
  const std::shared_ptr<char[]> memory = large_memory(member.size);
  const libdeflate_result result = libdeflate_deflate_decompress(
      inflater.get(), member.stored.data(), member.stored.size(), memory.get(), member.size, nullptr);
  return result == LIBDEFLATE_SUCCESS ? Bytes{{memory.get(), member.size}, memory} : Bytes{};
}

}  // namespace

std::vector<ZipMember> zip_members(std::string_view bytes) {
  std::vector<ZipMember> members;
  std::uint64_t stored = 0;
  for (std::string_view directory = directory_of(bytes); !directory.empty();) {
    ZipMember member = take_member(directory, bytes);
    stored += member.stored.size();
    if (stored > bytes.size()) throw Error(ErrorCode::syntax, "damaged: the zip file's members overlap");
    members.push_back(std::move(member));
  }
  return members;
}

Bytes unpack(const ZipMember& member) {
  Bytes bytes = member.is_deflated ? inflated(member) : Bytes{member.stored, nullptr};
  if (bytes.view.size() != member.size || libdeflate_crc32(0, bytes.view.data(), bytes.view.size()) != member.checksum)
    throw Error(ErrorCode::syntax, "damaged: it does not unpack to the bytes that the zip file states");
  return bytes;
}

}  // namespace ptxsig::binary
