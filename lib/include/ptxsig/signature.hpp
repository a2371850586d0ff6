#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ptxsig/image.hpp"
#include "ptxsig/type.hpp"

namespace ptxsig {

/// A parameter, as a kernel takes it or as a caller passes it.
struct Param {
  std::string name{};  ///< Empty where unknown.
  TypeRef type{};
  std::uint32_t size = 0;
  std::uint32_t align = 0;                ///< 0 where unknown.
  std::optional<std::uint32_t> offset{};  ///< Empty where it depends on a GPU that was not given.
  Evidence evidence = Evidence::ptx;
  const DeclaredParam* declared = nullptr;  ///< Null on the caller's side.
};

/// The layout on one family of GPUs.
struct FamilyLayout {
  std::string_view family;  ///< "sm_70-sm_89"
  std::vector<std::uint32_t> offsets;
  std::uint32_t size = 0;
};

/// What a kernel expects. It points into the `Image` that it describes.
struct Signature {
  std::string_view symbol;
  std::string name;  ///< As in the source: "img::fill<float, 4u>".
  std::vector<Param> params;
  std::vector<Param> hidden_params;
  std::optional<std::uint32_t> size;  ///< Of the buffer; empty where it depends on the GPU.
  std::vector<FamilyLayout> layouts;  ///< Filled where `size` is empty.
  LaunchBounds bounds;
  std::uint8_t pointer_size = 0;  ///< In bytes; 0 where nothing shows it.
  bool mangled = false;
};

/// Adds host types and offsets to a kernel of `image`. PTX is laid out for `gpu`, where one is given.
[[nodiscard]] PTXSIG_API Signature describe(const Image& image, const Entry& entry, Arch gpu = {});

/// The source name of a kernel's or variable's symbol; the symbol itself where it is not mangled.
[[nodiscard]] PTXSIG_API std::string source_name(std::string_view symbol);

/// "scale(const float* x, bool)"
[[nodiscard]] PTXSIG_API std::string to_string(const Signature& signature);

}  // namespace ptxsig
