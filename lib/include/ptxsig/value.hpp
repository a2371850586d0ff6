#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "ptxsig/type.hpp"

namespace ptxsig {

/// A number, an enumerator, raw bytes or a list of values, with no type yet. A parameter's type decides its bytes.
struct PTXSIG_API Value {
  struct Integer {
    std::uint64_t low = 0;  ///< With `high`, the magnitude.
    std::uint64_t high = 0;
    bool negative = false;
  };

  struct Real {
    double nearest = 0;
    /// Differs where the value is no double: rounded to odd, so that rounding to a narrower type happens only once.
    double sticky = 0;
    bool exact = true;
  };

  struct Raw {
    std::string bytes;
  };

  struct Enumerator {
    std::string name;  ///< "exact" or "Mode::exact"
  };

  using List = std::vector<Value>;

  Value(bool truth) : content(truth) {}
  Value(double number) : content(Real{number, number, true}) {}
  Value(Integer number) : content(number) {}
  Value(Real number) : content(number) {}
  Value(Raw raw) : content(std::move(raw)) {}
  Value(Enumerator name) : content(std::move(name)) {}
  Value(List items) : content(std::move(items)) {}
  Value(const void*) = delete;  // Would become a bool.

  template <std::integral T>
    requires(sizeof(T) <= 8)
  Value(T number) : content(Integer{.low = static_cast<std::uint64_t>(number)}) {
    if constexpr (std::is_signed_v<T>) {
      if (number < 0) content = Integer{.low = 0 - static_cast<std::uint64_t>(number), .negative = true};
    }
  }

  /// Takes `-3`, `0x7f00`, `2.5`, `inf`, `true`, an enumerator's name, `{1,2,3}` or `hex:00ff`.
  [[nodiscard]] static Value parse(std::string_view text);

  std::variant<bool, Integer, Real, Raw, List, Enumerator> content;
};

/// The bytes of a value of that type. Errors do not say what the value is for.
[[nodiscard]] PTXSIG_API std::vector<std::byte> pack_value(const Type& type, const Value& value);

/// The inverse, from exactly the type's size. A union, and whatever is not known in full, stays raw bytes.
[[nodiscard]] PTXSIG_API Value unpack_value(const Type& type, std::span<const std::byte> bytes);

/// The same as text that `Value::parse` takes, with addresses in hex and enumerators by name.
[[nodiscard]] PTXSIG_API std::string unpack_text(const Type& type, std::span<const std::byte> bytes);

/// A framework's array in GPU memory.
struct DeviceArray {
  std::uint64_t address = 0;
  TypeRef element{};  ///< Null where unknown.
  bool read_only = false;
  bool contiguous = true;  ///< In C order.
  bool on_device = true;   ///< Or in pinned memory.
  bool fortran_order = false;
};

/// For a kernel that takes these with an array.
struct ArrayShape {
  std::vector<std::int64_t> lengths;
  std::vector<std::int64_t> strides;  ///< In bytes. Empty for C order.
};

/// Throws unless the array's address may be stored in a field of that type.
PTXSIG_API void require_array_fits(const Type& field, const DeviceArray& array);

}  // namespace ptxsig
