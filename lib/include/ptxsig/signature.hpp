#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ptxsig/image.hpp"

namespace ptxsig {

/// The layout on one family of GPUs.
struct FamilyLayout {
  std::string_view family;  ///< "sm_70-sm_89"; a view of a literal.
  std::vector<std::uint32_t> offsets;
  std::uint32_t size = 0;
};

/// How the arguments that a kernel's author wrote become its parameters.
enum class Convention : std::uint8_t {
  cuda,    ///< One to one.
  triton,  ///< Scratch pointers follow them.
  numba,   ///< An array, a tuple and a complex number each take several.
};

/// An argument of a Numba kernel.
struct Argument {
  enum class Form : std::uint8_t { scalar, array, tuple };

  /// An array's slots, which its shape and then its strides in bytes follow.
  enum ArraySlot : std::uint8_t { meminfo, parent, item_count, item_size, data, shape };

  Form form = Form::scalar;
  std::uint32_t first_slot = 0;
  std::uint32_t rank = 0;
  char order = 'A';               ///< An array's: 'C', 'F' for Fortran's, or 'A' for any strides.
  std::string type{};             ///< For people: "float[:, ::1]".
  std::vector<Argument> parts{};  ///< Of a tuple, or a complex number.
};

/// What a kernel expects. It is a value that points into no image.
struct Signature {
  std::string symbol;
  std::string name;  ///< As in the source: "img::fill<float, 4u>".
  std::vector<Param> params;
  std::vector<Param> hidden_params;
  std::optional<std::uint32_t> size;  ///< Of the buffer; empty where it depends on the GPU.
  std::vector<FamilyLayout> layouts;  ///< Filled where `size` is empty.
  LaunchBounds bounds;
  DataModel model;  ///< As the declarations show it, and otherwise as it was stated.
  bool mangled = false;
  bool has_tags = false;  ///< The symbol has Numba's, which the name leaves out.
  Convention convention = Convention::cuda;
  std::vector<Argument> arguments;  ///< Only for Numba's.
  std::uint32_t scratch_slots = 0;  ///< Only for Triton's: the last parameters, which are null unless given.

  [[nodiscard]] bool is_scratch(std::size_t index) const noexcept { return index + scratch_slots >= params.size(); }
};

/// One build of a kernel. It points into its module.
struct Definition {
  const Image* image = nullptr;
  const Entry* entry = nullptr;

  [[nodiscard]] Location location() const { return image->locate(entry->position); }
};

/// The signature of one build, made anew on each call. PTX is laid out for `gpu`, where one is given.
[[nodiscard]] PTXSIG_API Signature describe(const Definition& definition, Arch gpu = {}, Host host = Host::linux_gnu);

/// The source name of a kernel's or variable's symbol; the symbol itself where it is not mangled.
[[nodiscard]] PTXSIG_API std::string source_name(std::string_view symbol);

[[nodiscard]] PTXSIG_API std::string_view to_string(Convention convention) noexcept;

/// "scale(const float* x, bool)"
[[nodiscard]] PTXSIG_API std::string to_string(const Signature& signature);

}  // namespace ptxsig
