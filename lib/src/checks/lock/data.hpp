#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/arch.hpp"
#include "ptxsig/contract.hpp"

// A contract in memory. docs/lock-file.md describes its stored form.
namespace ptxsig {

inline constexpr int lock_format = 1;

// Offsets that do not follow from sizes and alignments: a cubin's, or those around hidden parameters.
struct RecordedLayout {
  std::vector<Arch> gpus;  // Empty for the layout from base 0.
  std::vector<std::uint32_t> offsets;
};

struct KernelContract {
  std::string name;
  std::string symbol;  // Empty where it changes from build to build; `declaration` then stands in.
  std::string declaration;
  std::vector<Param> params;
  LaunchBounds bounds;
  std::vector<Code> codes;
  std::vector<RecordedLayout> layouts;
  std::optional<Kernel> live;  // Where it comes from a module, for showing positions.
};

struct VariableContract {
  std::string name;
  std::uint64_t size = 0;
  Space space = Space::global;
  VariableRef live;
};

struct ModuleContract {
  std::string path;
  Version version;  // The highest of its PTX images.
  std::uint8_t address_size = 0;
  std::vector<Code> codes;
  std::vector<KernelContract> kernels;
  std::vector<VariableContract> variables;
  std::optional<Module> live;
};

struct ContractData {
  std::vector<ModuleContract> modules;
  std::string lock_name;  // Where it was read from, if anywhere.
};

bool has_source_evidence(const KernelContract& kernel);

std::string write_lock(const ContractData& contract);
ContractData read_lock(std::string_view bytes, const std::string& name);
Findings diff_contracts(const ContractData& before, const ContractData& after);

}  // namespace ptxsig
