#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "ptxsig/export.hpp"

namespace ptxsig {

/// `array` and `nothing` (void) occur only inside other types.
enum class Kind : std::uint8_t { opaque, pointer, boolean, integer, floating, vector, structure, array, void_type };

enum class Sign : std::uint8_t { unknown, is_signed, is_unsigned };

enum class FloatFormat : std::uint8_t { none, f64, f32, f16, bf16, e4m3, e5m2 };

/// What sets a type apart from others of its kind.
enum class Role : std::uint8_t {
  plain,
  word,         ///< Opaque, but an integer or an address: `.u64`.
  address,      ///< An integer that may hold an address: `unsigned long long`, `CUdeviceptr`.
  enumeration,  ///< An integer with a name of its own.
  union_type,   ///< A union.
  polymorphic,  ///< A class with virtual members or bases.
};

struct Type;
using TypeRef = std::shared_ptr<const Type>;

struct Field {
  std::string name;
  TypeRef type;
  std::uint64_t offset = 0;
  std::uint32_t bit_offset = 0;  ///< From `offset`, for a bit-field.
  std::uint32_t bit_width = 0;   ///< 0 unless it is a bit-field.
};

/// A host type. Symbols, prototypes, headers and C++ templates all yield this one model.
struct Type {
  Kind kind = Kind::opaque;
  Role role = Role::plain;
  Sign sign = Sign::unknown;
  FloatFormat format = FloatFormat::none;
  bool read_only = false;      ///< A pointer to const.
  bool name_is_alias = false;  ///< The name hides the real type, as `T::value_type` does.
  std::uint64_t size = 0;      ///< 0 where unknown.
  std::uint32_t align = 0;     ///< 0 where unknown.
  std::uint64_t count = 0;     ///< Elements of a vector or array.
  std::string name{};          ///< Empty where only PTX describes the type.
  TypeRef element{};           ///< The pointee or element; null where unknown.
  std::vector<Field> fields{};

  /// Whether `name` identifies the type.
  [[nodiscard]] bool is_named() const noexcept { return !name.empty() && !name_is_alias; }
};

/// Where a parameter's type comes from, weakest first.
enum class Evidence : std::uint8_t { ptx, symbol, prototype, source };

enum class Direction : std::uint8_t { unknown, in, inout };

/// The platform whose C types a prototype or header means.
enum class Host : std::uint8_t { linux_gnu, windows };

[[nodiscard]] PTXSIG_API Direction direction(const Type& type) noexcept;

/// The name, or a description such as "a 4-byte integer" where there is none.
[[nodiscard]] PTXSIG_API std::string to_string(const Type& type);

// These return views of NUL-terminated literals.
[[nodiscard]] PTXSIG_API std::string_view to_string(Kind kind) noexcept;
[[nodiscard]] PTXSIG_API std::string_view to_string(Role role) noexcept;
[[nodiscard]] PTXSIG_API std::string_view to_string(Sign sign) noexcept;
[[nodiscard]] PTXSIG_API std::string_view to_string(FloatFormat format) noexcept;
[[nodiscard]] PTXSIG_API std::string_view to_string(Evidence evidence) noexcept;
[[nodiscard]] PTXSIG_API std::string_view to_string(Direction direction) noexcept;

}  // namespace ptxsig
