#include "formats/binary/cubin.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "formats/binary/elf.hpp"
#include "formats/binary/read.hpp"
#include "formats/binary/stubs.hpp"
#include "formats/debug_info.hpp"
#include "formats/param_lists.hpp"
#include "ptxsig/limits.hpp"

namespace ptxsig::binary {
namespace {

// The attributes of a .nv.info section, with the names that cuobjdump -elf gives them.
enum class Attribute : std::uint8_t {
  max_threads = 0x05,
  externs = 0x0f,
  reqntid = 0x10,
  min_stack_size = 0x12,
  kparam_info = 0x17,
  maxreg_count = 0x1b,
  regcount = 0x2f,
  cuda_api_version = 0x37,
  cta_per_cluster = 0x3d,
  explicit_cluster = 0x3e,
  max_cluster_rank = 0x3f,
  kparam_info_v2 = 0x45,
  blocks_are_clusters = 0x5b,
  language = 0x66,
};

constexpr unsigned newest_abi = 8;
constexpr std::uint32_t tile_language = 7;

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

struct ParamRecord {
  std::uint16_t ordinal;
  std::uint16_t offset;
  std::uint32_t size;
};

ParamRecord read_param(std::string_view value, bool is_wide_form) {
  const auto ordinal = read<std::uint16_t>(value, 4, "a parameter");
  const auto packed = read<std::uint32_t>(value, 8, "a parameter");
  if (ordinal >= limits::parameter_count) {
    throw Error(ErrorCode::limit,
                fmt::format("a parameter has the number {}; the limit is {}", ordinal, limits::parameter_count));
  }
  return {ordinal, read<std::uint16_t>(value, 6, "a parameter"), is_wide_form ? packed & 0xffffU : packed >> 18U};
}

// Puts one kernel's records in order after another's, in the same memory.
class ParamCollector {
 public:
  void add(ParamRecord record) { records_.push_back(record); }

  OwnedSpan<DeclaredParam> take(std::string_view symbol) {
    std::ranges::reverse(records_);  // As ptxas writes them, this is all that it takes.
    if (!std::ranges::is_sorted(records_, {}, &ParamRecord::ordinal))
      std::ranges::sort(records_, {}, &ParamRecord::ordinal);
    if (params_.size() < records_.size()) params_.resize(records_.size());
    std::uint32_t end = 0;
    for (std::size_t i = 0; i < records_.size(); ++i) {
      const auto [ordinal, offset, size] = records_[i];
      params_[i].size = size;
      params_[i].offset = size != 0 ? offset : end;  // A texture reference takes no space.
      if (ordinal != i || params_[i].offset < end) {
        throw Error(ErrorCode::syntax, fmt::format("damaged: parameter {} of {} is missing or overlaps another", i + 1,
                                                   backquoted(symbol)));
      }
      end = params_[i].offset + size;
    }
    const std::span<const DeclaredParam> params = std::span(params_).first(records_.size());
    records_.clear();
    return shared_list_of(params);
  }

 private:
  std::vector<ParamRecord> records_;
  std::vector<DeclaredParam> params_;
};

// Returns the numbers of the symbols that the kernel calls outside the cubin.
std::string_view read_attributes(std::string_view records, Entry& entry, Image& image, ParamCollector& params) {
  std::string_view externs;
  for_each_record(records, [&](std::uint8_t attribute, std::string_view value) {
    switch (static_cast<Attribute>(attribute)) {
      case Attribute::kparam_info:
      case Attribute::kparam_info_v2:
        params.add(read_param(value, static_cast<Attribute>(attribute) == Attribute::kparam_info_v2));
        break;
      case Attribute::externs:
        externs = value;
        break;
      case Attribute::language:
        entry.is_tile = read<std::uint32_t>(value, 0, "a kernel's language") == tile_language;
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
  entry.params = params.take(entry.symbol);
  if (entry.is_tile) entry.bounds.required_threads = Dim3();
  return externs;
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
  const unsigned binding = ELF64_ST_BIND(symbol.entry.st_info);
  if (binding == STB_WEAK) return Linkage::weak;
  return binding == STB_LOCAL ? Linkage::internal : Linkage::visible;
}

Space space_of(const Symbol& symbol, const ElfFile& elf) {
  const unsigned type = ELF64_ST_TYPE(symbol.entry.st_info);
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

// The sections that are named after one kernel.
struct KernelSections {
  const Section* info = nullptr;
  const Section* shared = nullptr;
  const Section* local = nullptr;
};

class CubinReader {
 public:
  explicit CubinReader(std::string_view bytes) : bytes_(bytes), elf_(bytes) {}

  Image read_image() && {
    if (elf_.header().e_machine != EM_CUDA) throw Error(ErrorCode::syntax, "damaged: the image is not a cubin");
    image_.kind = ImageKind::cubin;
    image_.target = target_of(elf_);
    image_.compiled_for = virtual_target_of(elf_);
    image_.address_size = elf_.header().e_ident[EI_CLASS] == ELFCLASS64 ? 64 : 32;
    image_.extent = {0, bytes_.size()};
    image_.needs_linking = elf_.header().e_type == ET_REL;
    symbols_ = elf_.symbols();
    resources_.resize(symbols_.size());
    for (const Section& section : elf_.sections()) note_section(section);
    image_.entries.reserve(by_kernel_.size());
    for (const Symbol& symbol : symbols_) add_symbol(symbol);
    return std::move(image_);
  }

 private:
  void note_section(const Section& section) {
    constexpr auto kinds = std::to_array<std::pair<std::string_view, const Section * KernelSections::*>>(
        {{".nv.info.", &KernelSections::info},
         {".nv.shared.", &KernelSections::shared},
         {".nv.local.", &KernelSections::local}});
    for (const auto& [prefix, member] : kinds) {
      if (section.name.starts_with(prefix)) by_kernel_[section.name.substr(prefix.size())].*member = &section;
    }
    if (section.name == ".nv.info") read_resources(elf_.content(section));
    if (section.name == ".debug_info" && section.header.sh_size != 0)
      image_.debug = std::make_shared<const DebugSource>();
  }

  void read_resources(std::string_view records) {
    for_each_record(records, [&](std::uint8_t number, std::string_view value) {
      const auto attribute = static_cast<Attribute>(number);
      if (attribute != Attribute::regcount && attribute != Attribute::min_stack_size) return;
      const auto symbol = read<std::uint32_t>(value, 0, "a kernel's resources");
      const auto amount = read<std::uint32_t>(value, 4, "a kernel's resources");
      // Recursion leaves the stack's size unknown.
      if (symbol >= resources_.size() || amount == UINT32_MAX) return;
      (attribute == Attribute::regcount ? resources_[symbol].registers : resources_[symbol].stack) = amount;
    });
  }

  static std::uint32_t size_of(const Section* section) {
    return section != nullptr ? static_cast<std::uint32_t>(std::min<std::uint64_t>(section->header.sh_size, UINT32_MAX))
                              : 0;
  }

  [[nodiscard]] std::uint32_t static_shared_in(const Section* section) const {
    constexpr std::uint32_t drivers_part = 1024;
    const bool has_drivers_part =
        image_.target.number >= 90 && !image_.needs_linking && size_of(section) >= drivers_part;
    return size_of(section) - (has_drivers_part ? drivers_part : 0);
  }

  [[nodiscard]] bool is_only_assert(std::string_view externs) const {
    if (externs.size() != sizeof(std::uint32_t)) return false;
    const auto symbol = read<std::uint32_t>(externs, 0, "a kernel's calls");
    return symbol < symbols_.size() && symbols_[symbol].name == "__assertfail";
  }

  void add_kernel(const Symbol& symbol) {
    if (symbol.name.empty()) throw Error(ErrorCode::syntax, "damaged: a kernel has no name");
    const auto own = by_kernel_.extract(symbol.name);
    if (!own || own.mapped().info == nullptr)
      throw Error(ErrorCode::syntax, fmt::format("damaged: {} has no .nv.info section", backquoted(symbol.name)));
    Entry& entry = image_.entries.emplace_back();
    entry.symbol = symbol.name;
    entry.linkage = linkage_of(symbol);
    const std::string_view externs = read_attributes(elf_.content(*own.mapped().info), entry, image_, params_);
    entry.resources = resources_[static_cast<std::size_t>(&symbol - symbols_.data())];
    entry.resources.static_shared = static_shared_in(own.mapped().shared);
    entry.resources.local = size_of(own.mapped().local);
    if (symbol.section >= elf_.sections().size()) return;
    const Section& code = elf_.sections()[symbol.section];
    // Older compilers record it only there.
    if (const std::uint32_t registers = code.header.sh_info >> 24U; !entry.resources.registers && registers != 0)
      entry.resources.registers = registers;
    // Linking settles both, by what the kernel calls.
    if (image_.needs_linking && !entry.resources.stack) entry.resources.registers.reset();
    entry.only_traps = image_.target.number >= 70 && only_traps(elf_.content(code), is_only_assert(externs));
  }

  void add_function(const Symbol& symbol) {
    const Linkage linkage = linkage_of(symbol);
    const bool may_stay_undefined = ELF64_ST_BIND(symbol.entry.st_info) == STB_WEAK && linkage == Linkage::external;
    if (linkage == Linkage::internal || may_stay_undefined) return;
    const auto begin = static_cast<std::uint64_t>(symbol.name.data() - bytes_.data());
    (linkage == Linkage::external ? image_.declared_functions : image_.functions)
        .push_back({{begin, begin + symbol.name.size()}, {}, linkage});
  }

  void add_symbol(const Symbol& symbol) {
    if (symbol.name.size() > limits::symbol_length) {
      throw Error(ErrorCode::limit,
                  fmt::format("a name has {} characters; the limit is {}", symbol.name.size(), limits::symbol_length));
    }
    if (ELF64_ST_TYPE(symbol.entry.st_info) == STT_FUNC) {
      if ((symbol.entry.st_other & is_kernel) == 0) add_function(symbol);
      if ((symbol.entry.st_other & is_kernel) != 0 && symbol.section != SHN_UNDEF) add_kernel(symbol);
    } else if (const Space space = space_of(symbol, elf_); space != Space::none) {
      image_.variables.push_back({.symbol = std::string(symbol.name),
                                  .size = symbol.entry.st_size,
                                  .space = space,
                                  .linkage = linkage_of(symbol),
                                  .managed = (symbol.entry.st_other & is_managed) != 0});
    }
  }

  std::string_view bytes_;
  ElfFile elf_;
  std::vector<Symbol> symbols_;
  std::vector<Resources> resources_;  // By symbol.
  std::unordered_map<std::string_view, KernelSections> by_kernel_;
  ParamCollector params_;
  Image image_;
};

}  // namespace

Image read_cubin(std::string_view bytes) { return CubinReader(bytes).read_image(); }

}  // namespace ptxsig::binary
