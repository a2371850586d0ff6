#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "ptxsig/type.hpp"

namespace ptxsig {

/// `unrecorded` is a cubin's parameter; `handle` is a `.texref`, `.surfref` or `.samplerref`.
enum class PtxClass : std::uint8_t { unrecorded, bits, unsigned_int, signed_int, floating, handle };

struct PtxType {
  std::string_view name;  ///< ".u64"; a view of a NUL-terminated literal.
  PtxClass type_class = PtxClass::unrecorded;
  std::uint8_t size = 0;

  friend bool operator==(const PtxType&, const PtxType&) = default;
};

enum class Space : std::uint8_t { none, generic, global, constant, shared, local };

/// How PTX spells a parameter's type.
struct PtxForm {
  PtxType type{};
  std::uint32_t array_length = 0;  ///< 0 unless it is an array.
  std::uint8_t lanes = 1;          ///< 2 or 4 after `.v2` or `.v4`.
  Space points_to = Space::none;   ///< Set by `.ptr`.

  [[nodiscard]] bool is_scalar() const noexcept { return array_length == 0 && lanes == 1; }
  friend bool operator==(const PtxForm&, const PtxForm&) = default;
};

/// What a kernel's instructions do with a parameter, where they have been read.
struct Access {
  bool is_unused = false;
  bool is_written = false;   ///< The kernel stores through the pointer.
  bool is_updated = false;   ///< It computes with what it loads, and stores results there. A lock file lacks this.
  std::uint16_t align = 0;   ///< What its widest access needs of the pointer; 0 where unknown.
  std::uint32_t stride = 0;  ///< In bytes, from one element to the next; 0 where unknown.

  // Where the image has the instructions that prove the type and the store; 0 for none, and in a lock file.
  std::uint64_t typed_at = 0;
  std::uint64_t written_at = 0;
};

/// A parameter, as a kernel takes it or as a caller passes it.
struct Param {
  std::string name{};  ///< Empty where unknown.
  TypeRef type{};
  std::uint32_t size = 0;
  std::uint32_t align = 0;                ///< 0 where unknown.
  std::optional<std::uint32_t> offset{};  ///< Empty where it depends on a GPU that was not given.
  Evidence evidence = Evidence::ptx;      ///< The strongest that gave its name or type.
  Access access{};
  PtxForm ptx{};  ///< Unrecorded in a cubin, in a lock file and on the caller's side.
};

[[nodiscard]] PTXSIG_API std::string_view to_string(Space space) noexcept;

/// ".align 16 .b8[32]"; empty where it is unrecorded.
[[nodiscard]] PTXSIG_API std::string to_string(const PtxForm& form, std::uint32_t align);

/// "const float* x"
[[nodiscard]] PTXSIG_API std::string to_string(const Param& param);

/// "gain, argument 2 `by`", as messages start.
[[nodiscard]] PTXSIG_API std::string argument_title(std::string_view kernel, std::size_t index, std::string_view name);

}  // namespace ptxsig
