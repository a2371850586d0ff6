#pragma once

#include <cstddef>
#include <string_view>
#include <type_traits>
#include <typeinfo>
#include <utility>

#include "ptxsig/type.hpp"

// Legal kernel arguments whose copy constructors are not trivial.
struct __half2;         // NOLINT(bugprone-reserved-identifier,readability-identifier-naming)
struct __nv_bfloat162;  // NOLINT(bugprone-reserved-identifier,readability-identifier-naming)

namespace ptxsig {

/// Specialise it to admit a class of your own as an argument, with one of:
///   static constexpr bool bitwise = true;      // its bytes are the argument
///   static float* pointer(const Buffer&);      // the kernel gets this pointer
template <class T>
struct ArgumentTraits {};

template <>
struct ArgumentTraits<__half2> {
  static constexpr bool bitwise = true;
};

template <>
struct ArgumentTraits<__nv_bfloat162> {
  static constexpr bool bitwise = true;
};

namespace detail {

struct TypeName {
  std::string_view mangled_pointer;  // Of T*, which needs no complete type. Empty without RTTI.
  std::string_view spelling;         // A function's signature that ends in "[T = the type]".
};

struct TypeFacts {
  TypeName name;
  Kind kind = Kind::opaque;
  Role role = Role::plain;
  Sign sign = Sign::unknown;
  std::size_t size = 0;
  std::size_t align = 0;
};

PTXSIG_API TypeRef describe_type(const TypeFacts& facts);
PTXSIG_API TypeRef describe_pointer(const TypeRef& pointee, bool read_only);
PTXSIG_API TypeRef describe_array(const TypeRef& element, std::size_t count);

template <class T>
TypeName name_of() noexcept {
#ifdef __cpp_rtti
  return {typeid(T*).name(), PTXSIG_FUNCTION_SIGNATURE};
#else
  return {{}, PTXSIG_FUNCTION_SIGNATURE};
#endif
}

template <class T>
constexpr Sign sign_of = std::is_signed_v<T> ? Sign::is_signed : Sign::is_unsigned;

template <class T>
TypeRef describe();

template <class T>
TypeRef describe_pointee() {
  if constexpr (std::is_class_v<T> || std::is_union_v<T>) {
    return describe_type({name_of<T>(), Kind::structure});
  } else if constexpr (std::is_void_v<T> || std::is_function_v<T>) {
    return describe_type({name_of<T>(), std::is_void_v<T> ? Kind::void_type : Kind::function});
  } else if constexpr (std::is_array_v<T>) {
    return describe_array(describe_pointee<std::remove_cv_t<std::remove_extent_t<T>>>(), std::extent_v<T>);
  } else {
    return describe<T>();
  }
}

template <class T>
TypeRef describe() {
  if constexpr (std::is_pointer_v<T>) {
    using Pointee = std::remove_pointer_t<T>;
    return describe_pointer(describe_pointee<std::remove_cv_t<Pointee>>(), std::is_const_v<Pointee>);
  } else if constexpr (std::is_null_pointer_v<T>) {
    return describe<void*>();
  } else if constexpr (std::is_enum_v<T>) {
    return describe_type(
        {name_of<T>(), Kind::integer, Role::enumeration, sign_of<std::underlying_type_t<T>>, sizeof(T), alignof(T)});
  } else {
    const Kind kind = std::is_class_v<T> || std::is_union_v<T> ? Kind::structure : Kind::opaque;
    return describe_type({name_of<T>(), kind, std::is_empty_v<T> ? Role::empty_class : Role::plain, Sign::unknown,
                          sizeof(T), alignof(T)});
  }
}

template <class T>
concept MappedToPointer = requires(const T& value) { ArgumentTraits<T>::pointer(value); };

template <class T>
concept DeclaredBitwise = requires { requires ArgumentTraits<T>::bitwise; };

/// The bytes that a kernel gets for `value`.
template <class T>
decltype(auto) lowered(const T& value) {
  if constexpr (MappedToPointer<T>) {
    return ArgumentTraits<T>::pointer(value);
  } else {
    static_assert(!std::is_polymorphic_v<T>,
                  "ptxsig: a class with virtual members cannot be a kernel argument; its table is in host memory");
    static_assert(std::is_trivially_destructible_v<T> || DeclaredBitwise<T>,
                  "ptxsig: a class with a non-trivial destructor cannot be a kernel argument; "
                  "specialise ptxsig::ArgumentTraits to map it to a pointer");
    static_assert(std::is_trivially_copy_constructible_v<T> || std::is_trivially_copyable_v<T> || DeclaredBitwise<T> ||
                      std::is_polymorphic_v<T> || !std::is_trivially_destructible_v<T>,
                  "ptxsig: this class has a copy constructor of its own; "
                  "if copying its bytes is enough, specialise ptxsig::ArgumentTraits with bitwise = true");
    return (value);
  }
}

template <class T>
struct Lowering {
  using Type = std::remove_cvref_t<decltype(lowered(std::declval<const T&>()))>;
};

template <class T>
using Lowered = typename Lowering<T>::Type;

}  // namespace detail

/// The host type of a C++ type.
template <class T>
[[nodiscard]] const TypeRef& type_of() {
  static const TypeRef type = detail::describe<std::remove_cv_t<T>>();
  return type;
}

}  // namespace ptxsig
