#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ptxsig/prototype.hpp"

namespace ptxsig {

template <class... Ts>
class Binding;

/// One build of a kernel.
struct Definition {
  const Image* image = nullptr;
  const Entry* entry = nullptr;
};

/// One kernel, over all the images that define it. Immutable and cheap to copy; it keeps its module alive.
class PTXSIG_API Kernel {
 public:
  Kernel(std::shared_ptr<const void> owner, std::vector<Definition> definitions, Arch gpu = {});

  [[nodiscard]] const Signature& signature() const noexcept { return state_->signature; }
  [[nodiscard]] const std::string& symbol() const noexcept { return state_->definitions.front().entry->symbol; }
  [[nodiscard]] const std::string& name() const noexcept { return signature().name; }
  [[nodiscard]] std::span<const Param> params() const noexcept { return signature().params; }
  [[nodiscard]] std::span<const Definition> definitions() const noexcept { return state_->definitions; }

  /// The kernel in only some of its definitions.
  [[nodiscard]] Kernel restricted_to(std::vector<Definition> some) const {
    return {state_->owner, std::move(some), gpu()};
  }

  /// The GPU given to `on`, if any.
  [[nodiscard]] Arch gpu() const noexcept { return state_->gpu; }

  /// "sm_80", "compute_90": what it is built for.
  [[nodiscard]] std::vector<std::string> architectures() const;

  /// Whether every definition takes parameters of the same sizes.
  [[nodiscard]] bool is_uniform() const noexcept;

  /// The kernel as `gpu` runs it, which settles offsets that depend on the GPU.
  [[nodiscard]] Kernel on(Arch gpu) const;

  /// The kernel with offsets that the driver reported.
  [[nodiscard]] Kernel with_offsets(std::span<const std::uint32_t> offsets) const;

  /// The kernel with the names and types that `prototype` adds. Throws `ErrorCode::mismatch` where it does not fit.
  [[nodiscard]] Kernel with(const Prototype& prototype) const;

  /// Every way in which `prototype` fails to fit any of the definitions.
  [[nodiscard]] Findings check(const Prototype& prototype) const;

  /// Checks C++ types once, for packing with no further checks. Defined in bind.hpp.
  template <class... Ts>
  [[nodiscard]] Binding<Ts...> bind() const;

 private:
  struct State {
    std::shared_ptr<const void> owner;
    std::vector<Definition> definitions;  // The first is the one that `signature` describes.
    Arch gpu;
    Signature signature;
  };

  explicit Kernel(State state);

  std::shared_ptr<const State> state_;
};

/// Every way in which a launch of this shape would be refused or run wrongly.
[[nodiscard]] PTXSIG_API Findings check_launch(const Kernel& kernel, const LaunchShape& shape);

}  // namespace ptxsig
