#pragma once

#include <cmath>
#include <cstddef>
#include <cstring>
#include <limits>
#include <span>
#include <string_view>
#include <vector>

#include "ptxsig/extra.hpp"
#include "ptxsig/kernel.hpp"
#include "ptxsig/traits.hpp"
#include "ptxsig/value.hpp"

namespace ptxsig {

/// A reusable argument buffer, filled from values whose types are known only at run time.
/// A call that fails throws, and leaves its slot unset.
class PTXSIG_API Arguments {
 public:
  explicit Arguments(Kernel kernel);

  [[nodiscard]] const Kernel& kernel() const noexcept { return kernel_; }
  [[nodiscard]] std::size_t size() const noexcept { return slots_.size(); }

  /// Numbers convert by value, with range checks. Pointers and classes are checked as `bind` checks them, once for
  /// each slot and type.
  template <class T>
  Arguments& set(std::size_t index, const T& value) {
    static_assert(!std::is_array_v<T>, "ptxsig: pass a pointer for an array, or use set_text");
    if constexpr (std::is_enum_v<T>) {
      return set_object(index, type_of<T>(), &value);
    } else if constexpr (std::is_same_v<T, bool>) {
      // A bool is no address, though 0 and 1 are.
      return index < slots_.size() && slots_[index].takes_bool ? set_integer(index, value) : set(index, Value(value));
    } else if constexpr (std::is_integral_v<T> && sizeof(T) <= 8) {
      return set_integer(index, value);
    } else if constexpr (std::is_same_v<T, float> || std::is_same_v<T, double>) {
      return set_real(index, value);
    } else {
      const auto& lowered = detail::lowered(value);
      return set_object(index, type_of<detail::Lowered<T>>(), std::addressof(lowered));
    }
  }

  Arguments& set(std::size_t index, const Value& value);
  Arguments& set(std::size_t index, const DeviceArray& array);

  /// Fills all the slots of one of the signature's `arguments` that is an array.
  Arguments& set(const Argument& argument, DeviceArray array, const ArrayShape& shape);

  template <class T>
  Arguments& set(std::string_view name, const T& value) {
    return set(index_of(name), value);
  }

  /// Takes what `Value::parse` takes.
  Arguments& set_text(std::size_t index, std::string_view text);

  /// Copies exactly the parameter's size, with no other check.
  Arguments& set_bytes(std::size_t index, std::span<const std::byte> bytes);

  [[nodiscard]] std::size_t index_of(std::string_view name) const;

  /// Throws unless the kernel takes that many arguments, with or without Triton's scratch pointers.
  void require_count(std::size_t count) const;

  /// Marks every slot unset, so that no value from the last launch is used by mistake. Triton's scratch
  /// pointers are null instead.
  void clear() noexcept {
    std::memset(is_set_.data(), 0, is_set_.size());
    if (has_scratch_) [[unlikely]] {
      set_scratch_to_null();
    }
  }

  void clear(std::size_t index) { unset_slot(index); }

  /// For cuLaunchKernel's `kernelParams`; right on every GPU. Like `extra` and `bytes`, it points into this object.
  [[nodiscard]] void** params() & PTXSIG_LIFETIMEBOUND {
    require_all_set();
    if (pointers_base_ != buffer_.data()) [[unlikely]] {
      aim_pointers();
    }
    return pointers_.data();
  }

  /// For cuLaunchKernel's `extra`. Throws where offsets depend on a GPU that `Kernel::on` did not give.
  [[nodiscard]] void** extra() & PTXSIG_LIFETIMEBOUND { return extra_.pointing_to(buffer_.data(), bytes().size()); }

  [[nodiscard]] std::span<const std::byte> bytes() const& PTXSIG_LIFETIMEBOUND {
    require_all_set();
    if (!has_layout_) [[unlikely]] {
      refuse_layout();
    }
    return {buffer_.data(), buffer_size_};
  }

  PTXSIG_ON_TEMPORARY [[nodiscard]] void** params() && PTXSIG_LIFETIMEBOUND { return params(); }
  PTXSIG_ON_TEMPORARY [[nodiscard]] void** extra() && PTXSIG_LIFETIMEBOUND { return extra(); }
  PTXSIG_ON_TEMPORARY [[nodiscard]] std::span<const std::byte> bytes() const&& PTXSIG_LIFETIMEBOUND { return bytes(); }

  /// The bytes of one argument.
  [[nodiscard]] std::span<const std::byte> bytes(std::size_t index) const& PTXSIG_LIFETIMEBOUND;

 private:
  struct Slot {
    std::uint32_t offset = 0;
    std::uint32_t size = 0;
    // The integers that can be stored as they are. The range is empty for other types.
    std::int64_t least = 1;
    std::uint64_t most = 0;
    bool takes_bool = false;
    FloatFormat format = FloatFormat::none;
    TypeRef accepted{};                         // The last pointer or class type that passed its check.
    std::optional<TypeRef> accepted_element{};  // The same for an array's elements.
  };

  template <class T>
  Arguments& store(std::size_t index, T value) noexcept {
    std::byte* const target = buffer_.data() + slots_[index].offset;
    is_set_[index] = SetFlag::set;
    std::memcpy(target, &value, sizeof value);
    return *this;
  }

  template <class T>
  Arguments& set_integer(std::size_t index, T value) {
    if (index < slots_.size()) [[likely]] {
      const Slot& slot = slots_[index];
      const auto bits = static_cast<std::uint64_t>(+value);
      const bool negative = std::is_signed_v<T> && static_cast<std::int64_t>(bits) < 0;
      if (negative ? static_cast<std::int64_t>(bits) >= slot.least : slot.least <= 0 && bits <= slot.most) [[likely]] {
        if (slot.size == 4) return store(index, static_cast<std::uint32_t>(bits));
        if (slot.size == 8) return store(index, bits);
        if (slot.size == 2) return store(index, static_cast<std::uint16_t>(bits));
        return store(index, static_cast<std::uint8_t>(bits));
      }
      constexpr std::uint64_t most_exact_in_float = 1 << std::numeric_limits<float>::digits;
      if (!std::is_same_v<T, bool> && (negative ? 0 - bits : bits) <= most_exact_in_float) {
        if (slot.format == FloatFormat::f32) return store(index, static_cast<float>(value));
        if (slot.format == FloatFormat::f64) return store(index, static_cast<double>(value));
      }
    }
    return set(index, Value(value));
  }

  template <class T>
  Arguments& set_real(std::size_t index, T value) {
    const FloatFormat format = index < slots_.size() ? slots_[index].format : FloatFormat::none;
    if (format == FloatFormat::f64) return store(index, static_cast<double>(value));
    if (format == FloatFormat::f32 && std::abs(value) <= std::numeric_limits<float>::max()) {
      return store(index, static_cast<float>(value));
    }
    return set(index, Value(static_cast<double>(value)));
  }

  template <class T>
  Arguments& set_object(std::size_t index, const TypeRef& type, const T* object) {
    if (index >= slots_.size() || slots_[index].accepted != type) [[unlikely]] {
      accept(index, type);
    }
    is_set_[index] = SetFlag::set;
    std::memcpy(buffer_.data() + slots_[index].offset, static_cast<const void*>(object), sizeof(T));
    return *this;
  }

  void require_all_set() const {
    if (std::memchr(is_set_.data(), 0, slots_.size()) != nullptr) [[unlikely]] {
      refuse_unset();
    }
  }

  Slot& unset_slot(std::size_t index);
  void accept(std::size_t index, const TypeRef& type);
  void aim_pointers() noexcept;
  void set_scratch_to_null() noexcept;
  [[noreturn]] void refuse_unset() const;
  [[noreturn]] void refuse_layout() const;

  // Not a char type, whose stores would make the compiler reload every member.
  enum class SetFlag : std::uint8_t { unset, set };

  // Stale after a copy, as it would point into the other object's buffer.
  struct Base {
    const std::byte* address = nullptr;
    Base() = default;
    Base(const Base& /*other*/) noexcept {}
    Base& operator=(const Base& other) noexcept {
      if (this != &other) address = nullptr;
      return *this;
    }
    ~Base() = default;
    bool operator==(const std::byte* buffer) const noexcept { return address == buffer; }
  };

  Kernel kernel_;
  std::vector<Slot> slots_;
  std::vector<SetFlag> is_set_;
  std::vector<std::byte> buffer_;
  std::size_t buffer_size_ = 0;
  bool has_layout_ = false;
  bool has_scratch_ = false;
  std::vector<void*> pointers_;
  Base pointers_base_;
  detail::Extra extra_{};
};

}  // namespace ptxsig
