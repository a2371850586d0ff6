#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ptxsig/name.hpp"

namespace ptxsig {

/// `array`, `void_type` and `function` occur only inside other types.
enum class Kind : std::uint8_t {
  opaque,
  pointer,
  boolean,
  integer,
  floating,
  vector,
  structure,
  array,
  void_type,
  function,
};

enum class Sign : std::uint8_t { unknown, is_signed, is_unsigned };

enum class FloatFormat : std::uint8_t { none, f64, f32, f16, bf16, e4m3, e5m2 };

/// What sets a type apart from others of its kind.
enum class Role : std::uint8_t {
  plain,
  word,         ///< Opaque, but an integer or an address: `.u64`.
  address,      ///< An integer that may hold an address: `unsigned long long`, `CUdeviceptr`.
  enumeration,  ///< An integer with a name of its own.
  union_type,
  polymorphic,  ///< A class with virtual members or bases.
  empty_class,
};

/// Where a fact comes from, weakest first.
enum class Evidence : std::uint8_t { ptx, body, symbol, prototype, source, debug };

struct Type;

/// Keeps alive a type and every type that can be reached from it.
using TypeRef = std::shared_ptr<const Type>;

/// A member of a struct, union or vector, or a parameter of a function.
struct Field {
  std::string name;
  const Type* type = nullptr;
  std::uint64_t offset = 0;
  std::uint32_t bit_offset = 0;  ///< From `offset`, for a bit-field.
  std::uint32_t bit_width = 0;   ///< 0 unless it is a bit-field.
};

struct Enumerator {
  std::string name;
  std::int64_t value = 0;
};

/// A host type. Symbols, prototypes, headers and C++ templates all yield this one model. Types may point to themselves.
struct Type {
  Kind kind = Kind::opaque;
  Role role = Role::plain;
  Sign sign = Sign::unknown;
  FloatFormat format = FloatFormat::none;
  Evidence evidence = Evidence::ptx;  ///< What gave a class or enum its name and members.
  bool read_only = false;             ///< A pointer to const.
  bool name_is_alias = false;         ///< The name hides the real type, as `T::value_type` does.
  bool is_defined = false;            ///< A class or enum of which more is known than its name and size.
  std::uint64_t size = 0;             ///< 0 where unknown.
  std::uint32_t align = 0;            ///< 0 where unknown.
  std::uint64_t count = 0;            ///< Elements of a vector or array.
  std::string name{};                 ///< For people. Empty where only PTX describes the type.
  NameRef identity{};                 ///< The name of a class or enum, for comparing.
  const Type* element = nullptr;      ///< The pointee, element or result; null where unknown.
  std::vector<Field> fields{};
  std::vector<Enumerator> enumerators{};
  std::vector<const Type*> bases{};  ///< Direct or not. Their fields are among `fields`.
  const Type* tail = nullptr;        ///< The elements of a flexible array at a struct's end.

  /// A struct of which `fields` has only those that a kernel's instructions use.
  [[nodiscard]] bool is_partial() const noexcept { return kind == Kind::structure && evidence == Evidence::body; }

  /// Whether `name` identifies the type.
  [[nodiscard]] bool is_named() const noexcept { return !name.empty() && !name_is_alias; }
};

enum class Direction : std::uint8_t { unknown, in, inout };

/// The platform whose C types are meant. `linux_gnu` is Linux on any processor, so its `char` may have either sign.
enum class Host : std::uint8_t { linux_gnu, windows, linux_aarch64 };

/// What settles the widths of C's types, which are in bytes.
struct DataModel {
  Host host = Host::linux_gnu;
  std::uint8_t pointer_size = 8;  ///< 0 where nothing shows it.

  [[nodiscard]] constexpr std::uint8_t long_size() const noexcept { return host == Host::windows ? 4 : pointer_size; }
  [[nodiscard]] constexpr std::uint8_t wchar_size() const noexcept { return host == Host::windows ? 2 : 4; }
  friend bool operator==(DataModel, DataModel) = default;
};

/// A type that needs no header, by name: "float", "uint8_t", "__nv_bfloat16", "float2". Null for any other.
[[nodiscard]] PTXSIG_API TypeRef type_named(std::string_view name);

/// These types, and all behind their pointers and among their members and bases, each once and in a fixed order.
[[nodiscard]] PTXSIG_API std::vector<const Type*> reachable_types(std::span<const TypeRef> roots);

[[nodiscard]] PTXSIG_API Direction direction(const Type& type) noexcept;

/// The name, or a description such as "32-bit integer" where there is none.
[[nodiscard]] PTXSIG_API std::string to_string(const Type& type);

// These return views of NUL-terminated literals.
[[nodiscard]] PTXSIG_API std::string_view to_string(Kind kind) noexcept;
[[nodiscard]] PTXSIG_API std::string_view to_string(Role role) noexcept;
[[nodiscard]] PTXSIG_API std::string_view to_string(Sign sign) noexcept;
[[nodiscard]] PTXSIG_API std::string_view to_string(FloatFormat format) noexcept;
[[nodiscard]] PTXSIG_API std::string_view to_string(Evidence evidence) noexcept;
[[nodiscard]] PTXSIG_API std::string_view to_string(Direction direction) noexcept;
[[nodiscard]] PTXSIG_API std::string_view to_string(Host host) noexcept;

}  // namespace ptxsig
