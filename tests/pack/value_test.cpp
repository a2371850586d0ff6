#include <bit>
#include <cmath>
#include <random>

#include "pack/float_bits.hpp"
#include "support/testing.hpp"

namespace ptxsig::test {
namespace {

// The bytes of one value as one type, or "refused".
std::string packed(const char* type, std::string_view text) {
  const Prototype prototype = Prototype::parse(type);
  const Param& param = prototype.params.front();
  Arguments arguments(kernel_of(fmt::format(".param .align {} .b8 a[{}]", param.align, param.size)).with(prototype));
  try {
    return hex_of(arguments.set_text(0, text).bytes());
  } catch (const Error& error) {
    return error.code() == ErrorCode::value ? "refused" : "malformed";
  }
}

TEST(Value, ConvertsByValue) {
  const std::vector<std::array<const char*, 3>> cases{
      {"int", "-2147483648", "00000080"},
      {"int", "2147483648", "refused"},
      {"int", "0xffffffff", "refused"},
      {"int", "1e3", "e8030000"},
      {"int", "1.5", "refused"},
      {"int", "1.00000000000000000001", "refused"},
      {"int", "nan", "refused"},
      {"int", "{1}", "refused"},
      {"int", "010", "malformed"},
      {"int", "+010", "malformed"},
      {"int", "1,5", "malformed"},
      {"int", "", "malformed"},
      {"unsigned", "-1", "refused"},
      {"char", "255", "ff"},
      {"char", "-128", "80"},
      {"bool", "true", "01"},
      {"bool", "2", "refused"},
      {"void*", "-1", "refused"},
      {"void*", "true", "refused"},
      {"void*", "0xffffffffffffffff", "ffffffffffffffff"},
      {"__int128", "-170141183460469231731687303715884105728", "00000000000000000000000000000080"},
      {"__int128", "170141183460469231731687303715884105728", "refused"},
      {"float", "3", "00004040"},
      {"float", "2.5f", "00002040"},
      {"float", "-0", "00000080"},
      {"float", "1e39", "refused"},
      {"float", "-inf", "000080ff"},
      {"float", "true", "refused"},
      {"float", "hex:0102", "refused"},
      {"float", "hex:01020304", "01020304"},
      {"double", "1e999", "refused"},
      {"double", "0.1", "9a9999999999b93f"},
      {"half", "65519.99", "ff7b"},
      {"half", "65520", "refused"},
      {"__nv_fp8_e4m3", "448", "7e"},
      {"__nv_fp8_e4m3", "inf", "refused"},
      {"__nv_fp8_e4m3", "nan", "7f"},
      {"short3", " { 1, -1 , 0x10, } ", "0100ffff1000"},
      {"short3", "{1,2}", "refused"},
      {"short3", "{1,2,3", "malformed"},
  };
  for (const auto& [type, text, expected] : cases) EXPECT_EQ(packed(type, text), expected) << type << ' ' << text;
}

// Each lies just above the midpoint of two floats, by less than a double can show.
TEST(Value, RoundsOnlyOnce) {
  EXPECT_EQ(packed("float", "1.00000005960464477539062500001"), "0100803f");
  EXPECT_EQ(packed("half", "1.00048828125000000000001"), "013c");
  EXPECT_EQ(packed("half", "1.00048828125"), "003c");
  EXPECT_EQ(packed("float", "1152921573326323713"), "0100805d");
}

TEST(Value, RefusesDeepNesting) {
  EXPECT_THAT(error_of(ErrorCode::limit, [] { return Value::parse(repeated("{", 100000)); }), HasSubstr("limit"));
}

TEST(FloatBits, EqualTheProcessorsOwnConversion) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 200000; ++i) {
    const double number =
        std::ldexp(std::uniform_real_distribution<>(-1, 1)(random), std::uniform_int_distribution<>(-155, 127)(random));
    ASSERT_EQ(float_bits(number, FloatFormat::f32), std::bit_cast<std::uint32_t>(static_cast<float>(number))) << number;
  }
}

// Every finite value of each small format, by its definition, and both sides of every midpoint.
TEST(FloatBits, RoundToNearestEven) {
  struct Format {
    FloatFormat format;
    int fraction_bits, bias;
    std::uint32_t largest;
  };
  for (const Format& f : {Format{FloatFormat::f16, 10, 15, 0x7bff}, Format{FloatFormat::bf16, 7, 127, 0x7f7f},
                          Format{FloatFormat::e4m3, 3, 7, 0x7e}, Format{FloatFormat::e5m2, 2, 15, 0x7b}}) {
    const auto value_of = [&](std::uint32_t bits) {
      const int exponent = static_cast<int>(bits >> f.fraction_bits);
      const double fraction = std::ldexp(bits % (1U << f.fraction_bits), -f.fraction_bits);
      return exponent == 0 ? std::ldexp(fraction, 1 - f.bias) : std::ldexp(1 + fraction, exponent - f.bias);
    };
    const auto finite = [&](std::uint32_t bits) { return bits <= f.largest ? std::optional(bits) : std::nullopt; };
    for (std::uint32_t bits = 0; bits <= f.largest; ++bits) {
      const double midpoint = (value_of(bits) + value_of(bits + 1)) / 2;
      ASSERT_EQ(float_bits(value_of(bits), f.format), bits);
      ASSERT_EQ(float_bits(std::nextafter(midpoint, 0), f.format), bits);
      ASSERT_EQ(float_bits(midpoint, f.format), finite(bits + bits % 2));
      ASSERT_EQ(float_bits(std::nextafter(midpoint, HUGE_VAL), f.format), finite(bits + 1));
    }
  }
}

}  // namespace
}  // namespace ptxsig::test
