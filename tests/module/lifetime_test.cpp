#include <filesystem>
#include <fstream>

#include "support/file.hpp"
#include "support/folders.hpp"
#include "support/testing.hpp"

// What stays valid, and for how long. The sanitizers' build is what gives these their teeth.
namespace ptxsig::test {
namespace {

TEST(Lifetime, AModuleKeepsItsKernelsSignatures) {
  const Module module = corpus("basics.ptx");
  const Signature& signature = module.kernel("gain").signature();
  const Signature& placed = module.kernel("gain").on({90}).signature();
  EXPECT_EQ(&signature, &module.kernel("gain").signature());
  EXPECT_EQ(to_string(placed), "gain(float*, float, double)");
}

TEST(Lifetime, ALoopOverATemporarysParametersKeepsThem) {
  std::string names;
  for (const Param& param :
       corpus("basics.ptx").kernel("gain").with(Prototype::parse("float* a, float b, double c")).params()) {
    names += param.name;
  }
  EXPECT_EQ(names, "abc");
  for (const Image& image : corpus("basics.ptx").images()) EXPECT_EQ(image.kind, ImageKind::ptx);
  for (const Definition& definition : corpus("basics.ptx").kernel("gain").definitions())
    EXPECT_EQ(definition.entry->symbol, "gain");
}

TEST(Lifetime, ASignatureOutlivesItsModule) {
  const Signature copy = Signature(corpus("structs.ptx").kernel("total").signature());
  EXPECT_EQ(to_string(copy), "total<int, float, short>(double*, int, float, short)");
  EXPECT_EQ(copy.params.front().ptx.type.name, ".u64");
}

class ShrinkingFile : public ::testing::Test {
 protected:
  void SetUp() override {
    std::ofstream(path_) << header << "// " << std::string(std::size_t{4} << 20, 'x')
                         << "\n.extern .shared .b8 s[];\n.entry k() { mov s; }\n";
  }

  void shrink() const { std::filesystem::resize_file(path_, 100); }

  TemporaryFolder folder_;
  std::string path_ = folder_ / "k.ptx";
};

TEST_F(ShrinkingFile, LeavesALoadedModuleWhole) {
  const Module module = Module::load(path_);
  shrink();
  EXPECT_THAT(summary(check_launch(module.kernel(), {})), ElementsAre("shared-missing"));
}

TEST_F(ShrinkingFile, IsAnErrorWhereItIsMapped) {
  const Module module = Module::load(path_, {.map_files = true});
  const Bytes bytes = module.images().front().content();
  shrink();
  EXPECT_EQ(bytes.view.back(), '\0');
  EXPECT_THAT(error_of(ErrorCode::io, [&] { return check_launch(module.kernel(), {}); }), HasSubstr("changed"));
}

}  // namespace
}  // namespace ptxsig::test
