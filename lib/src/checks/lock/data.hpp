#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/arch.hpp"
#include "ptxsig/contract.hpp"

// A contract in memory. docs/lock-file.md describes its stored form.
namespace ptxsig {

inline constexpr int lock_format = 2;

// Offsets that do not follow from sizes and alignments: a cubin's, or those around hidden parameters.
struct RecordedLayout {
  std::vector<Arch> gpus;  // Empty for the layout from base 0.
  std::vector<std::uint32_t> offsets;
};

// A signature without what changes from build to build. Where that is the symbol, `declaration` stands in for it.
struct KernelContract : Signature {
  std::string declaration;
  std::string
      unit;  // The member of an archive whose own it is. A unit's number would change with the order of linking.
  std::vector<Code> codes;
  std::vector<RecordedLayout> recorded_layouts;
  std::optional<Definition> live;  // Where it comes from a module, for showing positions.

  [[nodiscard]] const std::string& identity() const noexcept { return symbol.empty() ? declaration : symbol; }
  [[nodiscard]] bool has_source_evidence() const noexcept;
};

struct VariableContract {
  std::string name;
  Space space = Space::global;
  bool is_managed = false;
  std::uint64_t size = 0;
  std::string unit{};
  TypeRef type{};  // Null where unknown.
  VariableRef live{};

  [[nodiscard]] const std::string& identity() const noexcept { return name; }
};

struct ModuleContract {
  std::string path;
  Version version;  // The highest of its PTX images.
  std::uint8_t address_size = 0;
  std::vector<Code> codes;
  std::vector<KernelContract> kernels;
  std::vector<VariableContract> variables;
  std::optional<Module> live;
  std::string resolved_path;  // Of a live one: with links followed, as format 1 has it.
};

struct ContractData {
  std::vector<ModuleContract> modules;
  std::string lock_name{};  // Where it was read from, if anywhere.
  int format = lock_format;
};

inline const ContractData& contract_data(const Contract& contract) noexcept { return *contract.data_; }

std::string write_lock(const ContractData& contract);
ContractData read_lock(std::string_view bytes, const std::string& name);

}  // namespace ptxsig
