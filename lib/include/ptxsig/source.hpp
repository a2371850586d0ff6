#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "ptxsig/compile.hpp"

// Source files as evidence, and as callers to check.
namespace ptxsig {

struct CheckReport {
  Findings findings;
  std::size_t checked = 0;
  std::vector<std::string> undeclared;  ///< Kernels that the source does not declare.
};

/// The declarations in `.cu` files and C or C++ headers, as libclang reads them, paired with the kernels of some
/// modules.
class PTXSIG_API Source {
 public:
  [[nodiscard]] static Source read(std::span<const std::string> paths, std::span<const Module> modules,
                                   const SourceOptions& options = {});

  /// Null where the source does not declare the kernel.
  [[nodiscard]] const Prototype* declaration_of(const Kernel& kernel) const;

  /// The kernel with the source's names, types and fields. Throws `ErrorCode::mismatch` where they do not fit.
  [[nodiscard]] Kernel refine(const Kernel& kernel) const;

  /// Checks these kernels against their declarations.
  [[nodiscard]] CheckReport check(std::span<const Kernel> kernels) const;

  /// A note that names the modules' kernels that the source does not declare, and an error where that is all of them.
  [[nodiscard]] Findings coverage() const;

  /// A `kernel-missing` error for each `__global__` function that no module has, and a warning for each other function
  /// that nearly has a kernel's name.
  [[nodiscard]] const Findings& missing_kernels() const noexcept;

  /// For `Prototype::parse`.
  [[nodiscard]] const TypeTable& types() const noexcept;

 private:
  struct State;

  explicit Source(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

}  // namespace ptxsig
