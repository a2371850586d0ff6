#include <limits>

#include "support/testing.hpp"

// `Arguments::set` and `Binding::pack` have inline ways for common cases. Each must do what the general way does.
namespace ptxsig::test {
namespace {

template <class T>
std::string outcome(Arguments& arguments, const T& value) {
  try {
    return packed_hex(arguments.set(0, value));
  } catch (const Error& error) {
    return error.what();
  }
}

template <class T>
void expect_as_general(Arguments& arguments) {
  using Limits = std::numeric_limits<T>;
  std::vector<T> values{T{0}, T{1}, Limits::min(), Limits::lowest(), Limits::max()};
  if constexpr (std::is_floating_point_v<T>) {
    values.insert(values.end(),
                  {T{-0.0}, T{0.1F}, T{16777217.0F}, Limits::denorm_min(), Limits::infinity(), Limits::quiet_NaN()});
    values.push_back(static_cast<T>(std::numeric_limits<float>::max() * (1 + 1e-9)));
  } else {
    for (const unsigned bits : {7U, 8U, 15U, 16U, 31U, 32U, 63U}) {
      const std::uint64_t edge = std::uint64_t{1} << bits;
      for (const std::uint64_t number : {edge - 1, edge, 0 - edge, 0 - edge - 1})
        values.push_back(static_cast<T>(number));
    }
  }
  for (const T value : values) {
    ASSERT_EQ(outcome(arguments, value), outcome(arguments, Value(value)))
        << to_string(arguments.kernel().signature()) << ' ' << +value;
  }
}

TEST(FastPaths, SetWhatAValueSets) {
  std::vector<Kernel> kernels;
  for (const char* type : {".u8", ".s8", ".u16", ".u32", ".s32", ".b32", ".u64", ".s64", ".u64 .ptr", ".f32", ".f64"}) {
    kernels.push_back(kernel_of(fmt::format(".param {} a", type)));
  }
  for (const char* type : {"bool", "char", "int8_t", "uint8_t", "short", "uint16_t", "int", "unsigned", "long",
                           "size_t", "__int128", "CUdeviceptr", "float*", "float", "double", "half", "int1"}) {
    const Prototype prototype = Prototype::parse(type);
    const Param& param = prototype.params.front();
    kernels.push_back(kernel_of(fmt::format(".param .align {} .b8 a[{}]", param.align, param.size)).with(prototype));
  }
  for (const Kernel& kernel : kernels) {
    Arguments arguments(kernel);
    [&]<class... Ts>(Ts... /*types*/) {
      (expect_as_general<Ts>(arguments), ...);
    }(bool{}, char{}, std::int8_t{}, std::uint8_t{}, short{}, std::uint16_t{}, int{}, unsigned{}, long{}, std::size_t{},
      float{}, double{});
  }
}

TEST(FastPaths, StoreNoBoolInAPointer) {
  Arguments arguments(kernel_of(".param .u64 a", "_Z1kPf"));
  EXPECT_THAT(outcome(arguments, true), HasSubstr("it takes an address"));
}

TEST(FastPaths, PackWhatArgumentsPack) {
  struct alignas(64) Wide {
    std::array<char, 64> bytes{1, 2, 3};
  };
  for (const char* hidden : {"", ".hidden .param .align 8 .b8 h[24], "}) {
    for (const Arch gpu : {Arch{75}, Arch{90}, Arch{100}}) {
      const Kernel plain =
          kernel_of(fmt::format(".param .u8 a, {}.param .f64 b, .param .u16 c, .param .f32 d", hidden)).on(gpu);
      EXPECT_EQ(
          packed_hex(plain.bind<bool, double, short, float>().pack(true, 2.5, short{-3}, 4.5F)),
          packed_hex(Arguments(plain).set(0, Value(true)).set(1, Value(2.5)).set(2, Value(-3)).set(3, Value(4.5))));
      const Kernel wide =
          kernel_of(fmt::format(".param .u8 a, {}.param .align 64 .b8 b[64], .param .u32 c", hidden)).on(gpu);
      EXPECT_EQ(
          packed_hex(wide.bind<bool, Wide, int>().pack(true, Wide{}, 7)),
          packed_hex(
              Arguments(wide).set(0, Value(true)).set_text(1, "hex:010203" + repeated("00", 61)).set(2, Value(7))));
    }
  }
}

}  // namespace
}  // namespace ptxsig::test
