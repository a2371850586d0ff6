#include "formats/ptx/skipper.hpp"

#include <rapidcheck.h>

#include "support/plain_skipper.hpp"
#include "support/testing.hpp"

namespace ptxsig::test {

TEST(Skipper, EqualsAPlainOneOnEveryInstructionSet) {
  const std::vector<std::string> tokens{"{",  "}",  "{%a, %b}", "{",  "}", "/",  "//",   "/*",
                                        "*/", "\"", "\n",       "\n", "*", "\\", "\r\n", std::string(1, '\0')};
  const auto piece = rc::gen::weightedOneOf<std::string>(
      {{3, rc::gen::elementOf(tokens)}, {1, rc::gen::map(rc::gen::inRange<std::size_t>(1, 140), [](std::size_t n) {
                                           return std::string(n % 20 == 0 ? 9 * n : n, 'x');
                                         })}});
  const auto texts = rc::gen::container<std::vector<std::string>>(piece);
  std::size_t closed = 0;
  for (std::uint64_t seed = 0; seed < 20000; ++seed) {
    const std::string text = repeated("{", 1 + seed % 3) + joined(texts(rc::Random(seed), 100).value(), "") + "\n}";
    // An allocation of its own lets AddressSanitizer see a read past the end.
    const std::vector<char> bytes(text.begin(), text.end());
    const char* const last = bytes.data() + bytes.size();
    const char* const expected = plain_skip(bytes.data(), last);
    closed += expected != nullptr ? 1 : 0;
    for (const ptx::Skipper& skipper : ptx::available_skippers()) {
      ASSERT_EQ(static_cast<const void*>(skipper.skip(bytes.data(), last)), expected)
          << skipper.instruction_set << ", seed " << seed;
    }
  }
  EXPECT_GT(closed, 5000U);
  EXPECT_LT(closed, 19000U);
}

TEST(Skipper, SeesACommentStartAtEveryOffset) {
  for (std::size_t padding = 0; padding < 200; ++padding) {
    const std::string text = '{' + std::string(padding, ' ') + "// }" + std::string(padding, '}') + "\n}";
    for (const ptx::Skipper& skipper : ptx::available_skippers()) {
      EXPECT_EQ(skipper.skip(text.data(), text.data() + text.size()), text.data() + text.size()) << padding;
    }
  }
}

TEST(Skipper, FindsTextAtEveryOffset) {
  for (std::size_t padding = 1; padding < 600; ++padding) {
    const std::string text = repeated(" ld.shared", padding / 10) + std::string(1 + padding % 10, ' ') + ".shared" +
                             std::string(padding % 300, '.');
    const char* const first = text.data() + 1;
    const char* const last = text.data() + text.size();
    for (const ptx::Skipper& skipper : ptx::available_skippers()) {
      EXPECT_EQ(skipper.find(first, last, ".shared", false), text.data() + text.find(".shared")) << padding;
      EXPECT_EQ(skipper.find(first, last, ".shared", true), text.data() + text.rfind(".shared")) << padding;
      EXPECT_EQ(skipper.find(first, last, ".shored", false), last) << padding;
    }
  }
}

}  // namespace ptxsig::test
