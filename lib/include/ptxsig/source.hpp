#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "ptxsig/compile.hpp"

// Source files as evidence, and as callers to check.
namespace ptxsig {

/// A type's names on the two sides.
struct TypePair {
  std::string kernel;
  std::string caller;
};

struct CheckReport {
  Findings findings;
  std::size_t checked = 0;
  std::vector<std::string> undeclared;  ///< Kernels that the source does not declare.
  std::vector<TypePair> paired{};       ///< With those of `Request::callers`.
};

/// The declarations in `.cu` files and C or C++ headers, paired with the kernels and variables of some modules. nvcc or
/// NVRTC reads a `.cu` file for the modules' architectures, and libclang reads the rest.
class PTXSIG_API Source {
 public:
  /// `options.compile.build_folder` adds the files of that build.
  [[nodiscard]] static Source read(std::span<const std::string> paths, std::span<const Module> modules,
                                   const SourceOptions& options = {});

  /// Null where the source does not declare the kernel.
  [[nodiscard]] const Prototype* declaration_of(const Kernel& kernel) const;

  /// A kernel for each set of types that the source gives its builds: itself, unless they depend on the architecture.
  [[nodiscard]] std::vector<Kernel> variants(const Kernel& kernel) const;

  /// The kernel with the source's names, types and fields. Throws `ErrorCode::mismatch` where they do not fit, and
  /// `ErrorCode::unknown_layout` where it has several variants.
  [[nodiscard]] Kernel refine(const Kernel& kernel) const;

  /// `refine` for each of the `variants` of each.
  [[nodiscard]] std::vector<Kernel> refined_variants(std::span<const Kernel> kernels) const;

  /// Null where nothing gives it. Throws `ErrorCode::mismatch` where a declaration does not fit.
  [[nodiscard]] TypeRef type_of(const VariableRef& variable) const;

  /// Checks these kernels against their declarations.
  [[nodiscard]] CheckReport check(std::span<const Kernel> kernels) const;

  /// Checks each `__constant__` and `__device__` variable that the source declares.
  [[nodiscard]] Findings check_variables() const;

  /// A note for each file that the compiler should have read and could not.
  [[nodiscard]] const Findings& doubts() const noexcept;

  /// Those doubts, a note that names the modules' kernels that the source does not declare, and an error where that is
  /// all of them.
  [[nodiscard]] const Findings& coverage() const noexcept;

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
