#pragma once

#include <atomic>
#include <list>
#include <map>
#include <mutex>

#include "ptxsig/module.hpp"
#include "signature/load.hpp"
#include "signature/symbol_table.hpp"
#include "support/file.hpp"

// What lies behind a Module and a Kernel.
namespace ptxsig {

struct KernelState {
  const ModuleState* module;
  std::vector<Definition> definitions;
  std::string_view unit;
  Arch gpu;
  Host host;
  Signature signature;
  std::shared_ptr<const void> owner{};     // Keeps the module alive, unless it is the module that keeps this.
  mutable std::list<KernelState> views{};  // The kernel on a GPU, or for any unit. Guarded by the module's mutex.
};

struct ModuleState {
  std::string source;
  Host host = Host::linux_gnu;
  std::vector<Image> images;
  std::vector<UnreadImage> unread;
  std::vector<SkippedImage> skipped;
  FileContent file;
  bool is_compiled = false;
  Rebuilding rebuilding;
  mutable std::map<Arch, Module> other_builds;
  mutable std::mutex mutex;

  ModuleState() = default;
  ModuleState(const ModuleState&) = delete;
  ModuleState& operator=(const ModuleState&) = delete;
  ~ModuleState();

  // Each is made on first use, and kept.
  const SymbolTable<Definition>& kernels() const;
  const SymbolTable<VariableRef>& variables() const;
  const KernelState& kernel_at(std::size_t index) const;

  KernelState describe_kernel_at(std::size_t index) const;

 private:
  mutable std::once_flag kernels_built_;
  mutable std::once_flag variables_built_;
  mutable SymbolTable<Definition> kernels_;
  mutable SymbolTable<VariableRef> variables_;
  mutable std::vector<std::atomic<const KernelState*>> described_;
};

inline const ModuleState& module_state(const Module& module) noexcept { return *module.state_; }
inline const KernelState& kernel_state(const Kernel& kernel) noexcept { return *kernel.state_; }

// Another kernel of the same module.
Kernel derived(const Kernel& from, KernelState state);

// The kernel by some of its definitions.
Kernel part_of(const Kernel& kernel, std::vector<Definition> definitions);

// The kernel as one of several units' that take the same arguments. It can be packed for, but not loaded.
Kernel for_any_unit(const Kernel& kernel);

// Describes a kernel by all of these definitions.
KernelState describe_kernel(const ModuleState& module, std::vector<Definition> definitions, std::string_view unit,
                            Arch gpu, Host host);

}  // namespace ptxsig
