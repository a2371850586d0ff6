#include "support/file.hpp"
#include "support/ptx_outline.hpp"
#include "support/testing.hpp"

// Reading in pieces must give what reading the whole gives, wherever the guesses at their ends fall.
namespace ptxsig::test {
namespace {

void expect_same_in_pieces(const std::string& text) {
  const std::string whole = outline_of_ptx(text, text.size(), false);
  for (std::size_t size = 16; size < text.size() / 2; size += 1 + size / 8) {
    ASSERT_EQ(outline_of_ptx(text, size, false), whole) << "pieces of " << size;
    ASSERT_EQ(outline_of_ptx(text, size, true), whole) << "a stream in pieces of " << size;
  }
}

std::string kernels(const std::string& prefix, std::size_t count) {
  std::string text;
  for (std::size_t i = 0; i < count; ++i)
    text += fmt::format(".visible .entry {}{}(.param .u32 n)\n{{\n .shared .b8 s[{}];\n}}\n", prefix, i, i + 1);
  return text;
}

TEST(Reader, ReadsTheCorpusInPieces) {
  std::string all;
  for (const char* name : {"basics.ptx", "launch.ptx", "legacy/ptx_1_3.ptx", "tma.ptx", "legacy/forms.ptx"}) {
    const std::string text(read_file(corpus_path(name)).view);
    expect_same_in_pieces(text);
    expect_same_in_pieces("\xef\xbb\xbf" + replaced(text, "\n", "\r\n"));
    all += "Fatbin ptx code:\n================\n" + text;
  }
  expect_same_in_pieces(all);
}

TEST(Reader, IsNotMisledByWhatLooksLikeAKernel) {
  const std::string false_kernels = kernels("not", 6);
  for (const std::string& middle :
       {"/*\n" + false_kernels + "*/\n", ".func f()\n{\n" + false_kernels + "}\n", ".other {\n" + false_kernels + "}\n",
        std::string(".weak\n.entry split() {}\n.func declared()\n.entry after() {}\n// .entry comment\n"),
        std::string(".shared .b8 g[64];\n.func user() { mov.u32 %r, g; }\n.entry caller() { call user; }\n")}) {
    const std::string text = header + kernels("a", 6) + middle + kernels("b", 6);
    EXPECT_THAT(outline_of_ptx(text, 64, false), ::testing::AllOf(HasSubstr(" b5 "), ::testing::Not(HasSubstr("not"))));
    expect_same_in_pieces(text);
  }
}

TEST(Reader, FindsTheFirstErrorInPieces) {
  const std::string text =
      header + kernels("a", 9) + ".entry bad(.param .u33 n) {}\n" + kernels("b", 9) + ".entry cut(";
  EXPECT_THAT(outline_of_ptx(text, 64, true), HasSubstr("k.ptx:40:19: `.u33`"));
  expect_same_in_pieces(text);
}

}  // namespace
}  // namespace ptxsig::test
