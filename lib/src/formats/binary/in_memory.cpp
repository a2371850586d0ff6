#include "formats/binary/in_memory.hpp"

#include <elf.h>

#include <algorithm>
#include <cstring>

#include "formats/binary/elf.hpp"
#include "formats/binary/fatbin.hpp"

// The driver's loaders take an address and no size, so each format's own header has to give it.
namespace ptxsig::binary {
namespace {

// nvcc registers each fatbin with the runtime through one of these.
struct FatbinWrapper {
  static constexpr std::string_view magic = "\xb1\x43\x62\x46";
  std::uint32_t magic_and_version[2];
  const char* fatbin;
};

template <class T>
T copy_of(const char* address) noexcept {
  T value;
  std::memcpy(&value, address, sizeof value);
  return value;
}

// Reads no further than a NUL, which may end very short text.
bool starts_with(const char* address, std::string_view magic) noexcept {
  return std::strncmp(address, magic.data(), magic.size()) == 0;
}

std::size_t size_of_elf(const char* elf) noexcept {
  const auto header = copy_of<Elf64_Ehdr>(elf);
  const auto section = [&](std::size_t i) {
    return copy_of<Elf64_Shdr>(elf + header.e_shoff + i * header.e_shentsize);
  };
  const std::size_t count = header.e_shnum != 0 ? header.e_shnum : section(0).sh_size;
  std::size_t size = end_of_tables(header, count);
  for (std::size_t i = 1; i < count; ++i) {
    // NVIDIA's own types of section may state a size and hold nothing.
    const Elf64_Shdr own = section(i);
    const bool has_bytes = own.sh_type != SHT_NOBITS && own.sh_type <= SHT_LOPROC;
    if (has_bytes) size = std::max(size, own.sh_offset + own.sh_size);
  }
  return size;
}

}  // namespace

std::string_view code_at(const void* address) noexcept {
  const auto* code = static_cast<const char*>(address);
  if (starts_with(code, FatbinWrapper::magic)) code = copy_of<FatbinWrapper>(code).fatbin;
  if (starts_with(code, ELFMAG)) return {code, size_of_elf(code)};
  if (!starts_with(code, fatbin_magic)) return code;
  const auto header = copy_of<FatbinHeader>(code);
  return {code, header.own_size + header.size_of_entries};
}

}  // namespace ptxsig::binary
