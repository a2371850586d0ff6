#pragma once

#include <array>
#include <string>
#include <string_view>

#include "ptxsig/inputs.hpp"
#include "ptxsig/request.hpp"

// The whole of `ptxsig bindings`.
namespace ptxsig {

enum class Language : std::uint8_t { c, rust, go, csharp, python };

inline constexpr std::array<std::string_view, 5> language_names{"c", "rust", "go", "csharp", "python"};

struct BindingsOptions {
  Language language = Language::c;
  std::string match{};    ///< A glob over the names of kernels and variables; empty for all.
  std::string package{};  ///< Go's package, or C#'s namespace. The default is `kernels`.
};

struct PTXSIG_API Bindings {
  std::string text;
  std::size_t kernel_count = 0;
  Findings gaps;  ///< What was passed over, and what is known only by its size.

  /// Leaves alone a file that is up to date. Unless forced, it refuses to replace one that is no such bindings.
  void write(const std::string& path, bool force = false) const;

  /// What `write` would change, as a unified diff; empty where the file is up to date.
  [[nodiscard]] std::string difference_from(const std::string& path) const;
};

/// Declarations of the kernels, the variables and their types. The same code and sources always give the same text.
[[nodiscard]] PTXSIG_API Bindings bindings(const Inputs& inputs, const Request& request,
                                           const BindingsOptions& options);

}  // namespace ptxsig
