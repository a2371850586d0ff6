#include "formats/binary/cubin.hpp"

#include <algorithm>
#include <unordered_map>

#include "formats/binary/elf.hpp"
#include "formats/binary/read.hpp"
#include "formats/debug_info.hpp"
#include "ptxsig/limits.hpp"

namespace ptxsig::binary {
namespace {

// The attributes of a .nv.info section, with the names that cuobjdump -elf gives them.
enum class Attribute : std::uint8_t {
  max_threads = 0x05,
  reqntid = 0x10,
  kparam_info = 0x17,
  maxreg_count = 0x1b,
  cuda_api_version = 0x37,
  cta_per_cluster = 0x3d,
  explicit_cluster = 0x3e,
  max_cluster_rank = 0x3f,
  kparam_info_v2 = 0x45,
  blocks_are_clusters = 0x5b,
};

constexpr unsigned newest_abi = 8;

// Bits of st_other.
constexpr unsigned is_managed = 0x04;
constexpr unsigned is_kernel = 0x10;
constexpr unsigned space_mask = 0xe0;
constexpr unsigned in_global = 0x20;
constexpr unsigned in_constant = 0x80;
constexpr unsigned relocatable_object = 13;  // A symbol type.

// Calls visit(attribute, value) for each record of a .nv.info or .nv.compat section.
template <class Visit>
void for_each_record(std::string_view records, Visit visit) {
  constexpr std::uint8_t has_length = 4;
  for (std::uint64_t at = 0; at < records.size();) {
    const auto form = read<std::uint8_t>(records, at, "an attribute");
    const auto attribute = read<std::uint8_t>(records, at + 1, "an attribute");
    const std::uint64_t length = form == has_length ? read<std::uint16_t>(records, at + 2, "an attribute") : 0;
    visit(attribute, form == has_length ? slice(records, at + 4, length, "an attribute")
                                        : slice(records, at + 2, 2, "an attribute"));
    at += 4 + length;
  }
}

Dim3 read_extent(std::string_view value) {
  const auto at = [&](std::uint64_t offset) { return read<std::uint32_t>(value, offset, "a launch bound"); };
  return {at(0), at(4), at(8)};
}

void add_param(Entry& entry, std::string_view value, bool is_wide_form) {
  const auto ordinal = read<std::uint16_t>(value, 4, "a parameter");
  const auto packed = read<std::uint32_t>(value, 8, "a parameter");
  if (ordinal >= limits::parameter_count) {
    throw Error(ErrorCode::limit,
                fmt::format("a parameter has the number {}; the limit is {}", ordinal, limits::parameter_count));
  }
  DeclaredParam& param = entry.params.emplace_back();
  param.position = ordinal;
  param.size = is_wide_form ? packed & 0xffffU : packed >> 18U;
  param.offset = read<std::uint16_t>(value, 6, "a parameter");
}

void put_params_in_order(Entry& entry) {
  std::ranges::reverse(entry.params);  // As ptxas writes them, this is all that it takes.
  if (!std::ranges::is_sorted(entry.params, {}, &DeclaredParam::position)) {
    std::ranges::sort(entry.params, {}, &DeclaredParam::position);
  }
  std::uint32_t end = 0;
  for (std::size_t i = 0; i < entry.params.size(); ++i) {
    DeclaredParam& param = entry.params[i];
    if (param.size == 0) param.offset = end;  // A texture reference takes no space.
    if (param.position != i || param.offset < end) {
      throw Error(ErrorCode::syntax, fmt::format("damaged: parameter {} of {} is missing or overlaps another", i + 1,
                                                 backquoted(entry.symbol)));
    }
    end = param.offset + param.size;
  }
}

void read_attributes(std::string_view records, Entry& entry, Image& image) {
  for_each_record(records, [&](std::uint8_t attribute, std::string_view value) {
    switch (static_cast<Attribute>(attribute)) {
      case Attribute::kparam_info:
      case Attribute::kparam_info_v2:
        add_param(entry, value, static_cast<Attribute>(attribute) == Attribute::kparam_info_v2);
        break;
      case Attribute::max_threads:
        entry.bounds.max_threads = read_extent(value);
        break;
      case Attribute::reqntid:
        entry.bounds.required_threads = read_extent(value);
        break;
      case Attribute::cta_per_cluster:
        entry.bounds.cluster = read_extent(value);
        break;
      case Attribute::max_cluster_rank:
        entry.bounds.max_cluster_blocks = read<std::uint32_t>(value, 0, "a launch bound");
        break;
      case Attribute::explicit_cluster:
        entry.bounds.explicit_cluster = true;
        break;
      case Attribute::blocks_are_clusters:
        entry.bounds.blocks_are_clusters = true;
        break;
      case Attribute::maxreg_count: {
        constexpr std::uint16_t no_limit = 255;
        const auto count = read<std::uint16_t>(value, 0, "a launch bound");
        entry.bounds.max_registers = count == no_limit ? 0 : count;
        break;
      }
      case Attribute::cuda_api_version: {
        const auto release = read<std::uint16_t>(value, 0, "the toolkit's version");
        image.toolkit = {static_cast<std::uint16_t>(release / 10), static_cast<std::uint16_t>(release % 10)};
        break;
      }
      default:
        break;
    }
  });
  put_params_in_order(entry);
}

Arch target_of(const ElfFile& elf) {
  constexpr std::uint8_t accelerated_attribute = 0x09;
  const unsigned abi = elf.header().e_ident[EI_ABIVERSION];
  if (abi > newest_abi) {
    throw Error(ErrorCode::syntax,
                fmt::format("the cubin has ELF ABI version {}; the newest known is {}", abi, newest_abi));
  }
  const unsigned flags = elf.header().e_flags;
  // An `a` target is a flag up to CUDA 12, and a record of .nv.compat from 13 on.
  bool accelerated = (flags & (abi == newest_abi ? 0x8U : 0x800U)) != 0;
  for (const Section& section : elf.sections()) {
    if (section.name != ".nv.compat") continue;
    for_each_record(elf.content(section), [&](std::uint8_t attribute, std::string_view value) {
      if (attribute == accelerated_attribute && value.starts_with('\1')) accelerated = true;
    });
  }
  const auto number = static_cast<std::uint16_t>((abi == newest_abi ? flags >> 8U : flags) & 0xffU);
  if (number < Arch::least_number)
    throw Error(ErrorCode::syntax, fmt::format("damaged: the architecture is {}", number));
  return {number, accelerated && number >= 90 ? 'a' : '\0'};
}

// What `__CUDA_ARCH__` stood for: 80 for `-gencode arch=compute_80,code=sm_86`. CUDA 13 moved it to a note.
std::uint16_t virtual_target_of(const ElfFile& elf) {
  constexpr std::size_t place_in_note = 26;
  if (elf.header().e_ident[EI_ABIVERSION] < newest_abi) return (elf.header().e_flags >> 16U) & 0xffU;
  const auto note = std::ranges::find(elf.sections(), ".note.nv.cuinfo", &Section::name);
  if (note == elf.sections().end() || elf.content(*note).size() < place_in_note + 2) return 0;
  return read<std::uint16_t>(elf.content(*note), place_in_note, "a note");
}

Linkage linkage_of(const Symbol& symbol) {
  if (symbol.section == SHN_UNDEF) return Linkage::external;
  if (symbol.section == SHN_COMMON) return Linkage::common;
  const unsigned binding = GELF_ST_BIND(symbol.entry.st_info);
  if (binding == STB_WEAK) return Linkage::weak;
  return binding == STB_LOCAL ? Linkage::internal : Linkage::visible;
}

Space space_of(const Symbol& symbol, const ElfFile& elf) {
  const unsigned type = GELF_ST_TYPE(symbol.entry.st_info);
  if (type == relocatable_object && (symbol.section == SHN_UNDEF || symbol.section == SHN_COMMON)) {
    const unsigned space = symbol.entry.st_other & space_mask;
    if (space == in_constant) return Space::constant;
    return space == in_global ? Space::global : Space::none;
  }
  if ((type != STT_OBJECT && type != relocatable_object) || symbol.section >= elf.sections().size()) return Space::none;
  const std::string_view section = elf.sections()[symbol.section].name;
  if (section == ".nv.constant3") return Space::constant;  // The other banks are the compiler's.
  return section.starts_with(".nv.global") ? Space::global : Space::none;
}

}  // namespace

Image read_cubin(std::string_view bytes) {
  constexpr std::string_view info_prefix = ".nv.info.";
  const ElfFile elf(bytes);
  if (elf.header().e_machine != EM_CUDA) throw Error(ErrorCode::syntax, "damaged: the image is not a cubin");
  Image image;
  image.kind = ImageKind::cubin;
  image.target = target_of(elf);
  image.compiled_for = virtual_target_of(elf);
  image.address_size = elf.header().e_ident[EI_CLASS] == ELFCLASS64 ? 64 : 32;
  image.extent = {0, bytes.size()};

  std::unordered_map<std::string_view, const Section*> infos;
  for (const Section& section : elf.sections()) {
    if (section.name.starts_with(info_prefix)) infos.emplace(section.name.substr(info_prefix.size()), &section);
    if (section.name == ".debug_info" && section.header.sh_size != 0)
      image.debug = std::make_shared<const DebugSource>();
  }
  for (const Symbol& symbol : elf.symbols()) {
    if (symbol.name.size() > limits::symbol_length) {
      throw Error(ErrorCode::limit,
                  fmt::format("a name has {} characters; the limit is {}", symbol.name.size(), limits::symbol_length));
    }
    const bool is_function = GELF_ST_TYPE(symbol.entry.st_info) == STT_FUNC;
    if (is_function && (symbol.entry.st_other & is_kernel) != 0 && symbol.section != SHN_UNDEF) {
      if (symbol.name.empty()) throw Error(ErrorCode::syntax, "damaged: a kernel has no name");
      const auto info = infos.extract(symbol.name);
      if (!info)
        throw Error(ErrorCode::syntax, fmt::format("damaged: {} has no .nv.info section", backquoted(symbol.name)));
      Entry& entry = image.entries.emplace_back();
      entry.symbol = symbol.name;
      entry.linkage = linkage_of(symbol);
      read_attributes(elf.content(*info.mapped()), entry, image);
    } else if (const Space space = space_of(symbol, elf); space != Space::none) {
      image.variables.push_back({.symbol = std::string(symbol.name),
                                 .size = symbol.entry.st_size,
                                 .space = space,
                                 .linkage = linkage_of(symbol),
                                 .managed = (symbol.entry.st_other & is_managed) != 0});
    }
  }
  return image;
}

}  // namespace ptxsig::binary
