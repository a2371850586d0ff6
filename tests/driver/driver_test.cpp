#include "driver/fake_driver.hpp"
#include "support/corpus_types.hpp"
#include "support/testing.hpp"

// The driver layer, over the fake driver.
namespace ptxsig::test {
namespace {

using driver::LoadedModule;

class Driver : public ::testing::Test {
 protected:
  void SetUp() override { fake_driver = {}; }

  static void driver_reports(const std::vector<std::array<std::size_t, 2>>& params) {
    fake_driver.param_count = static_cast<int>(params.size());
    std::ranges::copy(params, fake_driver.params.begin());
  }

  static std::string calls() { return fake_driver.log.data(); }
};

TEST_F(Driver, IsTrustedOnAGpuThatTheTableLacks) {
  fake_driver.gpu = 130;
  driver_reports({{0, 8}, {16, 64}, {80, 1}});
  const Kernel kernel = LoadedModule::load(corpus("structs.ptx")).function("stamp").kernel();
  EXPECT_EQ(packed_hex(kernel.bind<int*, Tile, bool>().pack(nullptr, Tile{{7}}, true)),
            repeated("00", 16) + "07" + repeated("00", 63) + "01");
}

TEST_F(Driver, LoadsTheRightBuildOfAFileThatWasReadForAnotherGpu) {
  const auto image = [](std::uint16_t gpu, const std::string& kernel) {
    std::string text = fmt::format(".version 8.7\n.target sm_{}\n.address_size 64\n.entry {}() {{}}\n", gpu, kernel);
    // An entry's kind, sizes and architecture, as tests/containers.py has them.
    const std::array<std::uint32_t, 16> fields{0x1010001, 64, static_cast<std::uint32_t>(text.size()), 0, 0, 0, 0, gpu};
    return std::string(reinterpret_cast<const char*>(fields.data()), sizeof fields) + text;
  };
  const std::string images = image(80, "k") + image(90, "k");
  const std::array<std::uint32_t, 4> start{0xba55ed50, 0x100001, static_cast<std::uint32_t>(images.size())};
  const std::string fatbin = std::string(reinterpret_cast<const char*>(start.data()), sizeof start) + images;
  const Module module = Module::parse(fatbin, "k.fatbin", {.gpu = {80}, .needs_ptx = [](auto) { return false; }});
  ASSERT_THAT(module.architectures(), ElementsAre("compute_80"));

  fake_driver.gpu = 90;
  EXPECT_THAT(LoadedModule::load(module).function(module.kernel("k")).kernel().architectures(),
              ::testing::Contains("compute_90"));
}

// Offsets are ptxas's, from corpus/expected.json.
TEST_F(Driver, GetsTheBytesOfEachWayToLaunch) {
  const Module module = corpus("basics.ptx");
  driver_reports({{0, 8}, {8, 4}, {16, 8}});
  const driver::Function gain = LoadedModule::load(module).function("gain");
  gain.bind<float*, float, double>()({}, nullptr, 3.0F, 2.0);
  EXPECT_STREQ(fake_driver.launched.data(), "000000000000000000004040000000000000000000000040");

  Arguments arguments(module.kernel("gain"));
  gain.launch({}, arguments.set(0, 16).set(1, -2).set(2, 0.5));
  EXPECT_STREQ(fake_driver.launched.data(), "1000000000000000000000c000000000000000000000e03f");

  driver::GuestKernel(driver::ModuleCache(module), module.kernel("gain")).launch({}, arguments.set(0, 32), {});
  EXPECT_STREQ(fake_driver.launched.data(), "2000000000000000000000c000000000000000000000e03f");

  driver_reports({{0, 8}, {48, 64}, {112, 1}});
  LoadedModule::load(corpus("structs.ptx")).function("stamp").bind<int*, Tile, bool>()({}, nullptr, Tile{{7}}, true);
  EXPECT_EQ(fake_driver.launched.data(), repeated("00", 48) + "07" + repeated("00", 63) + "01");
}

TEST_F(Driver, RefusesAFunctionWithOtherParameters) {
  const LoadedModule module = LoadedModule::load(corpus("basics.ptx"));
  const auto failure = [&] { return error_of(ErrorCode::mismatch, [&] { return module.function("gain"); }); };
  driver_reports({{0, 8}, {8, 8}, {16, 8}});
  EXPECT_THAT(failure(), HasSubstr("its argument 2 has 8 bytes at offset 8"));
  driver_reports({{0, 8}});
  EXPECT_THAT(failure(), HasSubstr("only 1 parameter"));
  driver_reports({{0, 8}, {8, 4}, {16, 8}, {24, 4}});
  EXPECT_THAT(failure(), HasSubstr("more parameters"));
}

TEST_F(Driver, RefusesAnotherKernelsArguments) {
  const Module module = module_of(".entry a() {} .entry b() {}");
  Arguments arguments(module.kernel("b"));
  EXPECT_THAT(
      error_of(ErrorCode::usage, [&] { return LoadedModule::load(module).function("a").launch({}, arguments), 0; }),
      HasSubstr("are for `b`"));
}

TEST_F(Driver, DoesNotChooseAmongTheKernelsOfSeveralUnits) {
  const Module module = Module::parse(repeated(std::string(header) + ".entry k() {}\n", 2));
  const LoadedModule loaded = LoadedModule::load(module);
  EXPECT_THAT(error_of(ErrorCode::kernel_ambiguous, [&] { return loaded.function("k"); }), HasSubstr("as in `k@1`"));
  EXPECT_EQ(loaded.function("k@2").kernel().unit(), "2");
}

TEST_F(Driver, KeepsAModuleLoadedForItsFunctionsAndOptsInOnce) {
  {
    const auto launch =
        LoadedModule::load(Module::parse("\xef\xbb\xbf" + std::string(header) + ".entry k() {}")).function().bind<>();
    launch({2, 32, 65536});
    launch({2, 32, 65536});
  }
  EXPECT_EQ(calls(), "load .version\nattribute 8 = 65536\nlaunch 2 by 32 on 0\nlaunch 2 by 32 on 0\nunload\n");
}

TEST_F(Driver, ExplainsFailures) {
  const auto launch = LoadedModule::load(module_of(".entry k() .maxntid 64 {}")).function().bind<>();
  fake_driver.launch_result = 1;
  EXPECT_THAT(error_of(ErrorCode::mismatch, [&] { return launch({1, 128}), 0; }), HasSubstr("allows 64 threads"));
  fake_driver.load_result = 222;
  EXPECT_EQ(error_of(ErrorCode::driver, [] { return LoadedModule::load(module_of("")); }),
            "cannot load k.ptx on sm_90: CUDA_ERROR_FAKE (as the test asked)\nptxas: the log\n"
            "  likely cause: PTX 8.7 needs a driver for CUDA 12.8 or later, not 12.4");
  fake_driver.gpu = 75;
  EXPECT_THAT(error_of(ErrorCode::driver, [] { return LoadedModule::load(module_of("")); }),
              HasSubstr("built for compute_80"));
}

TEST_F(Driver, RefusesALaunchThatWouldEndTheContext) {
  const LoadedModule module = LoadedModule::load(module_of(R"(.extern .shared .b8 cells[];
    .entry shares() { mov.u32 %r1, cells; }
    .entry syncs() { mov.u32 %r1, %envreg2; trap; })"));
  const auto shares = module.function("shares").bind<>();
  const auto syncs = module.function("syncs").bind<>();
  shares({.shared = 4});
  syncs({.cooperative = true});
  EXPECT_THAT(error_of(ErrorCode::mismatch, [&] { return shares({}), 0; }), HasSubstr("shared-missing"));
  EXPECT_THAT(error_of(ErrorCode::mismatch, [&] { return syncs({}), 0; }), HasSubstr("cooperative-missing"));
  EXPECT_EQ(calls(), "load .version\nlaunch 1 by 1 on 0\nlaunch 1 cooperatively\n");
}

TEST_F(Driver, ChecksTheTypeOfAVariable) {
  fake_driver.variable_size = 4;
  const LoadedModule module = LoadedModule::load(module_of(".const .f32 scale;"));
  module.write("scale", 2.5F);
  EXPECT_EQ(module.read<float>("scale"), 2.5F);
  EXPECT_EQ(error_of(ErrorCode::mismatch, [&] { return module.write("scale", 2), 0; }),
            "`scale` is `float`, not `int`");
}

TEST_F(Driver, ChecksTheSizeOfAVariable) {
  const LoadedModule module = LoadedModule::load(corpus("basics.ptx"));
  module.write("weights", std::array<float, 4>{});
  EXPECT_THAT(calls(), HasSubstr("copy 16"));
  EXPECT_EQ(error_of(ErrorCode::value, [&] { return module.write("weights", 1.0), 0; }),
            "`weights` has 16 bytes, not 8");
}

}  // namespace
}  // namespace ptxsig::test
