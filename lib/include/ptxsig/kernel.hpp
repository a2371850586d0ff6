#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "ptxsig/prototype.hpp"
#include "ptxsig/signature.hpp"

// A kernel of a module, and what can be asked of it.
namespace ptxsig {

template <class... Ts>
class Binding;

struct KernelState;

/// One symbol of one translation unit, over all the images that define it. Immutable and cheap to copy; it keeps its
/// module alive. What it hands out by reference lives as long as the module. A kernel from `with`, `with_offsets`,
/// `variants` or `Module::describe_kernel_at` has its own signature, which lives as long as that kernel.
class PTXSIG_API Kernel {
 public:
  /// Kernels come from a `Module`.
  explicit Kernel(std::shared_ptr<const KernelState> state) noexcept;

  [[nodiscard]] const Signature& signature() const noexcept { return *signature_; }
  [[nodiscard]] const std::string& symbol() const noexcept { return signature_->symbol; }
  [[nodiscard]] const std::string& name() const noexcept { return signature_->name; }
  [[nodiscard]] std::span<const Param> params() const& noexcept { return signature_->params; }
  [[nodiscard]] OwnedSpan<Param> params() const&& noexcept { return {signature_->params, state_}; }

  /// The first is the one that `signature` describes.
  [[nodiscard]] std::span<const Definition> definitions() const& noexcept;
  [[nodiscard]] OwnedSpan<Definition> definitions() const&& noexcept { return {definitions(), state_}; }
  [[nodiscard]] Location location() const { return definitions().front().location(); }

  /// What tells it from the module's other kernels of the same symbol, as in the name "k@a.o": the member of an
  /// archive, or else the unit's number. Empty where there are none, and `any_unit` where it was looked up
  /// without one, and all take the same arguments.
  [[nodiscard]] std::string_view unit() const noexcept;

  static constexpr std::string_view any_unit = "*";

  /// The GPU given to `on`, if any.
  [[nodiscard]] Arch gpu() const noexcept;

  /// "sm_80", "compute_90": what it is built for.
  [[nodiscard]] std::vector<std::string> architectures() const;

  /// Whether every definition takes the same parameters.
  [[nodiscard]] bool is_uniform() const;

  /// A kernel for each list of parameters that its definitions take: itself, where it is uniform.
  [[nodiscard]] std::vector<Kernel> variants() const;

  /// What is known of it, as one of its definitions lays it out.
  [[nodiscard]] Signature signature_in(const Definition& definition, Arch gpu = {}) const;

  /// The kernel as `gpu` runs it, which settles offsets that depend on the GPU.
  [[nodiscard]] Kernel on(Arch gpu) const;

  /// The kernel with offsets that the driver reported.
  [[nodiscard]] Kernel with_offsets(std::span<const std::uint32_t> offsets) const;

  /// The kernel with the names and types that `prototype` adds. Throws `ErrorCode::mismatch` where it does not fit.
  [[nodiscard]] Kernel with(const Prototype& prototype) const;

  /// Every way in which `prototype` fails to fit any of the definitions, and what could not be proved.
  [[nodiscard]] Findings check(const Prototype& prototype) const;

  /// Checks C++ types once, for packing with no further checks. Defined in bind.hpp.
  template <class... Ts>
  [[nodiscard]] Binding<Ts...> bind() const;

 private:
  friend const KernelState& kernel_state(const Kernel& kernel) noexcept;

  friend Kernel for_any_unit(const Kernel& kernel);
  friend Kernel derived(const Kernel& from, KernelState state);

  std::shared_ptr<const KernelState> state_;
  const Signature* signature_;
};

}  // namespace ptxsig
