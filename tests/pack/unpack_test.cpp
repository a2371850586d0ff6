#include <cmath>
#include <random>

#include "support/testing.hpp"
#include "types/type.hpp"

// Decoding what was packed gives the values back, for random values of random structs.
namespace ptxsig::test {
namespace {

struct Sample {
  TypeRef type;
  std::string text;  // A value, as `unpack_text` should spell it.
};

class Generator {
 public:
  explicit Generator(unsigned seed) : random_(seed) {}

  Sample structure(int depth) {
    Type whole{.kind = Kind::structure, .is_defined = true};
    std::vector<std::string> texts;
    for (std::uint64_t count = 1 + below(5); count != 0; --count) {
      const Sample member = depth > 0 && below(4) == 0 ? structure(depth - 1) : scalars();
      whole.size += below(8);
      whole.fields.push_back({fmt::format("m{}", count), parts_.emplace_back(member.type).get(), whole.size});
      whole.size += member.type->size;
      texts.push_back(member.text);
    }
    return {make_type(std::move(whole)), fmt::format("{{{}}}", joined(texts, ", "))};
  }

 private:
  std::uint64_t below(std::uint64_t limit) { return random_() % limit; }

  // One, or an array of two.
  Sample scalars() {
    const std::uint64_t kind = below(9);
    const Sample first = scalar(kind);
    return below(4) != 0 ? first
                         : Sample{array_of(first.type, 2), fmt::format("{{{}, {}}}", first.text, scalar(kind).text)};
  }

  template <class T>
  Sample integer(const char* type) {
    const std::array<T, 3> choices{std::numeric_limits<T>::min(), std::numeric_limits<T>::max(),
                                   static_cast<T>(random_())};
    return {type_named(type), std::to_string(choices.at(below(3)))};
  }

  template <class T>
  Sample real(const char* type, int digits, int most_exponent) {
    const auto mantissa = static_cast<T>(1 + below((std::uint64_t{1} << digits) - 1));
    const int exponent =
        static_cast<int>(below(2 * static_cast<std::uint64_t>(most_exponent))) - most_exponent - digits;
    return {type_named(type), fmt::format("{}", std::ldexp(below(2) == 0 ? mantissa : -mantissa, exponent))};
  }

  Sample scalar(std::uint64_t kind) {
    switch (kind) {
        // clang-format off
      case 0: return integer<std::int8_t>("int8_t");
      case 1: return integer<std::uint16_t>("uint16_t");
      case 2: return integer<std::uint32_t>("uint32_t");
      case 3: return integer<std::int64_t>("int64_t");
      case 4: return real<float>("float", 24, 120);
      case 5: return real<double>("double", 53, 1000);
      case 6: return real<float>("__half", 11, 12);
      case 7: return {type_named("bool"), below(2) == 0 ? "false" : "true"};
      default: return {pointer_to(type_named("float"), true, 8), fmt::format("{:#x}", random_())};
        // clang-format on
    }
  }

  std::mt19937_64 random_;
  std::vector<TypeRef> parts_;
};

TEST(Unpack, GivesBackWhatWasPacked) {
  for (unsigned seed = 0; seed < 2000; ++seed) {
    Generator generator(seed);
    const auto [type, text] = generator.structure(2);
    const std::vector<std::byte> bytes = pack_value(*type, Value::parse(text));
    ASSERT_EQ(unpack_text(*type, bytes), text) << "seed " << seed;
    ASSERT_EQ(pack_value(*type, unpack_value(*type, bytes)), bytes) << "seed " << seed;
  }
}

TEST(Unpack, KeepsWhatIsNoOrdinaryNumber) {
  for (const char* text : {"-0.0", "inf", "-inf", "nan", "1e-45"}) {
    const TypeRef type = type_named("float");
    EXPECT_EQ(unpack_text(*type, pack_value(*type, Value::parse(text))), text);
  }
}

}  // namespace
}  // namespace ptxsig::test
