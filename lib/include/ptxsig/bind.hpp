#pragma once

#include <array>
#include <cstddef>
#include <cstring>
#include <memory>
#include <span>
#include <utility>

#include "ptxsig/extra.hpp"
#include "ptxsig/kernel.hpp"
#include "ptxsig/layout.hpp"
#include "ptxsig/traits.hpp"

namespace ptxsig {
namespace detail {

/// How a packed buffer is laid out.
enum class Placement : std::uint8_t {
  natural,     // The kernel's offsets are those of a C struct, known at compile time.
  moved,       // They are others, known at run time.
  unknown,     // They depend on a GPU that was not given; stored as `natural`.
  far_spread,  // Hidden parameters spread them beyond the buffer; stored as `natural`.
};

/// Throws unless the types fit the kernel. `offsets` and `size` come in as the natural ones and leave as the kernel's.
PTXSIG_API Placement bind(const Kernel& kernel, std::span<const TypeRef> types, std::span<std::uint32_t> offsets,
                          std::uint32_t& size, std::size_t capacity, Findings& findings);

[[noreturn]] PTXSIG_API void refuse_buffer(Placement placement);

template <class... Ts>
struct NaturalLayout {
  std::array<std::uint32_t, sizeof...(Ts)> offsets{};
  std::uint32_t size = 0;

  constexpr NaturalLayout() {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): a pointer's own size is meant.
    constexpr std::array<Slot, sizeof...(Ts)> slots{Slot{sizeof(Ts), alignof(Ts)}...};
    size = lay_out(slots, 0, [next = offsets.begin()](std::uint32_t offset) mutable { *next++ = offset; });
  }
};

template <class T>
struct Braced {
  T value;
};

template <class From, class To>
concept Widens = std::is_same_v<std::remove_cvref_t<From>, To> ||
                 (std::is_convertible_v<const From&, To> && requires(const From& from) { Braced<To>{from}; } &&
                  !(std::is_same_v<To, bool> && !std::is_class_v<From>) &&
                  // Such as a double for a __half, which a constructor would round.
                  !(std::is_arithmetic_v<From> && std::is_class_v<To>));

}  // namespace detail

/// One launch's arguments. It holds no reference to anything, so it may be copied, moved and kept.
template <class... Ts>
class Packed {
 public:
  /// For cuLaunchKernel's `kernelParams`; right on every GPU. Like `extra` and `bytes`, it points into this object.
  [[nodiscard]] void** params() & noexcept PTXSIG_LIFETIMEBOUND {
    if (placement_ != detail::Placement::moved) [[likely]] {
      point_at(natural.offsets, std::index_sequence_for<Ts...>());
    } else {
      point_at(layout_.offsets, std::index_sequence_for<Ts...>());
    }
    return pointers_.data();
  }

  /// For cuLaunchKernel's `extra`. Throws where offsets depend on a GPU that `Kernel::on` did not give.
  [[nodiscard]] void** extra() & PTXSIG_LIFETIMEBOUND { return extra_.pointing_to(buffer_.data(), bytes().size()); }

  [[nodiscard]] std::span<const std::byte> bytes() const& PTXSIG_LIFETIMEBOUND {
    if (placement_ == detail::Placement::natural) [[likely]] {
      return {buffer_.data(), natural.size};
    }
    if (placement_ != detail::Placement::moved) detail::refuse_buffer(placement_);
    return {buffer_.data(), layout_.size};
  }

  PTXSIG_ON_TEMPORARY [[nodiscard]] void** params() && noexcept PTXSIG_LIFETIMEBOUND { return params(); }
  PTXSIG_ON_TEMPORARY [[nodiscard]] void** extra() && PTXSIG_LIFETIMEBOUND { return extra(); }
  PTXSIG_ON_TEMPORARY [[nodiscard]] std::span<const std::byte> bytes() const&& PTXSIG_LIFETIMEBOUND { return bytes(); }

 private:
  template <class...>
  friend class Binding;

  using Layout = detail::NaturalLayout<Ts...>;
  static constexpr Layout natural{};
  static constexpr bool has_padding = natural.size != (sizeof(Ts) + ... + 0);
  // Each GPU pads differently before an alignment above 16, and hidden parameters take space too.
  static constexpr std::size_t capacity = natural.size + ((alignof(Ts) > 16 ? alignof(Ts) : 0) + ... + 256);

  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): clearing the spare space would cost more than packing.
  Packed(detail::Placement placement, const Layout& layout, const Ts&... values) noexcept : placement_(placement) {
    if (placement != detail::Placement::moved) [[likely]] {
      if constexpr (has_padding) clear_padding(std::index_sequence_for<Ts...>());
      store(natural.offsets, std::index_sequence_for<Ts...>(), values...);
    } else {
      std::construct_at(&layout_, layout);
      std::memset(buffer_.data(), 0, layout.size);
      store(layout.offsets, std::index_sequence_for<Ts...>(), values...);
    }
  }

  using Offsets = std::array<std::uint32_t, sizeof...(Ts)>;

  template <std::size_t... I>
  void clear_padding(std::index_sequence<I...> /*indices*/) noexcept {
    std::size_t end = 0;
    ((std::memset(buffer_.data() + end, 0, natural.offsets[I] - end), end = natural.offsets[I] + sizeof(Ts)), ...);
  }

  template <std::size_t... I>
  void store([[maybe_unused]] const Offsets& offsets, std::index_sequence<I...> /*indices*/,
             const Ts&... values) noexcept {
    (std::memcpy(buffer_.data() + offsets[I], static_cast<const void*>(std::addressof(values)), sizeof(Ts)), ...);
  }

  template <std::size_t... I>
  void point_at([[maybe_unused]] const Offsets& offsets, std::index_sequence<I...> /*indices*/) noexcept {
    ((pointers_[I] = buffer_.data() + offsets[I]), ...);
  }

  alignas(16) std::array<std::byte, capacity> buffer_;
  detail::Placement placement_;
  detail::Extra extra_;
  std::array<void*, sizeof...(Ts) + 1> pointers_;
  union {
    Layout layout_;  // Set only where the placement is `moved`.
  };
};

/// A kernel whose parameters are known to be `Ts`. Immutable, and safe to share between threads.
template <class... Ts>
class Binding {
  static_assert(((!std::is_reference_v<Ts> && !std::is_array_v<Ts>) && ...),
                "ptxsig: bind a pointer where the kernel takes a reference or an array");

 public:
  using Arguments = Packed<detail::Lowered<Ts>...>;

  explicit Binding(const Kernel& kernel) {
    const std::array<TypeRef, sizeof...(Ts)> types{type_of<detail::Lowered<Ts>>()...};
    placement_ = detail::bind(kernel, types, layout_.offsets, layout_.size, Arguments::capacity, findings_);
  }

  /// The warnings about the types, and what could not be proved.
  [[nodiscard]] Findings findings() const { return findings_; }

  /// Allocates nothing and checks nothing at run time.
  template <class... Us>
  [[nodiscard]] Arguments pack(const Us&... values) const {
    static_assert(sizeof...(Us) == sizeof...(Ts), "ptxsig: pack() needs exactly one value for each bound type");
    return Arguments(placement_, layout_, converted<std::remove_cv_t<Ts>>(values)...);
  }

 private:
  template <class T, class U>
  static decltype(auto) converted(const U& value) {
    if constexpr (std::is_same_v<T, U>) {
      return detail::lowered(value);
    } else if constexpr (detail::MappedToPointer<U>) {
      return T{converted<T>(detail::lowered(value))};
    } else {
      static_assert(detail::Widens<U, T>,
                    "ptxsig: pack() would narrow or cannot convert this argument; pass the bound type, or cast");
      return detail::Lowered<T>(detail::lowered(static_cast<T>(value)));
    }
  }

  detail::Placement placement_ = detail::Placement::natural;
  typename Arguments::Layout layout_;
  Findings findings_;
};

template <class... Ts>
Binding<Ts...> Kernel::bind() const {
  return Binding<Ts...>(*this);
}

}  // namespace ptxsig
