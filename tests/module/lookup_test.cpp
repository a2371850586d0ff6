#include <thread>

#include "support/testing.hpp"

namespace ptxsig::test {
namespace {

Module module_with(const std::vector<std::string>& symbols) {
  return module_of(joined(symbols, "\n", [](const std::string& symbol) { return ".entry " + symbol + "() {}"; }));
}

TEST(Lookup, TakesANameInAnyUsualSpelling) {
  const Module module = corpus("basics.ptx");
  const std::string symbol = "_ZN3img4fillIjLj4EEEvPT_S1_";
  for (const char* name :
       {"fill<unsigned,4>", "img::fill<unsigned int, 4u>", " ::img::fill< uint32_t , (unsigned int)0x4 > ",
        "fill<unsigned>", "void img::fill<unsigned int, (unsigned int)4>(T1 *, T1)", "fill(unsigned*, unsigned)",
        symbol.c_str()}) {
    EXPECT_EQ(module.kernel(name).symbol(), symbol) << name;
  }
}

TEST(Lookup, NormalisesTemplateArguments) {
  const Module module =
      module_with({"_Z1kIPKfLb1ELc97ELln3EEvv", "_Z1kIN2ns3VecIlEELb0ELc97ELl3EEvv", "_ZN12_GLOBAL__N_11jEv"});
  EXPECT_EQ(module.kernel("k<const float *, (bool)1, 'a', -3>").name(), "k<float const*, true, (char)97, -3l>");
  EXPECT_EQ(module.kernel("k<struct Vec<std::int64_t>, false, 97, 3L>").name(),
            "k<ns::Vec<long>, false, (char)97, 3l>");
  for (const char* name : {"j", "<unnamed>::j", "(anonymous namespace)::j()"})
    EXPECT_EQ(module.find(name).size(), 1U) << name;
  EXPECT_THAT(module.find("k<float*, true, 'a', -3>"), IsEmpty());
}

TEST(Lookup, FindsEveryKernelByItsOwnName) {
  const Module module = module_with({"_Z3lamIZ3usevEUlvE_Evv", "_Z3lamIZ3usevEUlvE0_Evv", "_Z1kIPFviEEvv",
                                     "_Z1kIA3_iEvv", "_Z1kIJEEvv", "_Z1kB3tagv", "$odd"});
  for (const Kernel& kernel : module.kernels())
    EXPECT_EQ(module.kernel(kernel.name()).symbol(), kernel.symbol()) << kernel.name();
}

TEST(Lookup, NeverMatchesPartOfAWord) {
  const Module module = corpus("basics.ptx");
  for (const char* name : {"scal", "mg::fill", "::fill", "fill<float, 5>", "scale<int>", "invert(double*)"})
    EXPECT_THAT(module.find(name), IsEmpty()) << name;
}

TEST(Lookup, PrefersTheNameInFull) {
  const Module module = module_with({"_ZN2ns1kEv", "_Z1kv"});
  EXPECT_EQ(module.find("k").size(), 2U);
  EXPECT_EQ(module.kernel("k").symbol(), "_Z1kv");
}

TEST(Lookup, PassesOverInlineNamespacesAndTellsLiteralsApart) {
  const Module module = module_with({"_ZN2ns2v11kEv", "_Z1jILj3EEvv", "_Z1jILi3EEvv"});
  EXPECT_EQ(module.kernel("ns::k").name(), "ns::v1::k");
  EXPECT_THAT(module.find("v1::ns::k"), IsEmpty());
  EXPECT_EQ(module.kernel("j<3u>").symbol(), "_Z1jILj3EEvv");
}

TEST(Lookup, ChoosesAnOverloadByItsParameters) {
  const Module module = corpus("basics.ptx");
  EXPECT_EQ(module.kernel(Prototype::parse("void invert(float* pixels)")).symbol(), "_ZN3img6invertEPf");
  EXPECT_EQ(module.kernel(Prototype::parse("void axpy(double*, const double*, double, int)")).name(), "axpy<double>");
  EXPECT_THAT(error_of(ErrorCode::kernel_ambiguous, [&] { return module.kernel("invert"); }),
              HasSubstr("img::invert(unsigned char*)"));
}

TEST(Lookup, ListsTheNearestNames) {
  EXPECT_THAT(error_of(ErrorCode::kernel_missing, [] { return corpus("basics.ptx").kernel("scael"); }),
              HasSubstr("`scael`\n  nearest   scale("));
}

TEST(Lookup, FindsVariables) {
  EXPECT_EQ(module_of(".const .b8 _ZN2ns4coefE[16];").variable("coef").front().variable->size, 16U);
}

TEST(Threads, ShareOneModule) {
  const Module module = corpus("basics.ptx");
  std::vector<std::string> results(8);
  {
    std::vector<std::jthread> threads;
    threads.reserve(results.size());
    for (std::string& result : results) {
      threads.emplace_back([&] {
        const Kernel kernel = module.kernel("axpy<float>");
        result = to_string(kernel.check(Prototype::parse("float*, const float*, double, int")).front()) +
                 packed_hex(kernel.bind<float*, const float*, float, int>().pack(nullptr, nullptr, 1.0F, 2));
      });
    }
  }
  EXPECT_THAT(results, ::testing::Each(results.front()));
  EXPECT_THAT(results.front(), HasSubstr("0000803f02000000"));
}

TEST(Threads, LoadManyFilesInOrderAndReportTheFirstFailure) {
  std::vector<std::string> paths;
  paths.reserve(64);
  for (int i = 0; i < 64; ++i) paths.push_back(corpus_path(i % 2 == 0 ? "basics.ptx" : "structs.ptx"));
  const std::vector<Module> modules = Module::load_all(paths);
  for (std::size_t i = 0; i < paths.size(); ++i) EXPECT_EQ(modules[i].source(), paths[i]);
  EXPECT_EQ(Contract::of(modules).kernel_count(), modules[0].kernel_count() + modules[1].kernel_count());
  paths[40] = "first-missing";
  paths[41] = "second-missing";
  EXPECT_THAT(error_of(ErrorCode::io, [&] { return Module::load_all(paths); }), HasSubstr("first-missing"));
}

TEST(Log, IsSilentUntilTurnedOn) {
  std::vector<std::string> lines;
  log_to([&](std::string_view line) { lines.emplace_back(line); });
  static_cast<void>(module_of(""));
  log_to({});
  static_cast<void>(module_of(""));
  EXPECT_THAT(lines, ElementsAre("k.ptx: 1 image, 0 unread"));
}

}  // namespace
}  // namespace ptxsig::test
