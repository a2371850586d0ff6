#include "support/testing.hpp"

namespace ptxsig::test {
namespace {

using Lines = std::vector<std::string>;

Lines checked(const Kernel& kernel, const char* prototype, Host host = Host::linux_gnu) {
  return summary(kernel.check(Prototype::parse(prototype, host)), Severity::note);
}

// One parameter: its declaration, its mangled type or none, what the caller passes, and the verdict.
TEST(Check, JudgesEachKindOfArgument) {
  struct Case {
    std::string declared, mangled, passed, verdict;
  };
  const std::vector<Case> cases{
      {".f32 a", "", "double", "param-size"},
      {".f32 a", "", "int", "param-kind"},
      {".u32 a", "", "float", "param-kind"},
      {".u32 a", "", "unsigned", ""},
      {".s32 a", "", "unsigned", "param-sign"},
      {".u8 a", "", "bool", ""},
      {".u64 a", "", "double", "param-kind"},
      {".u64 a", "", "int2", "param-kind"},
      {".u64 a", "", "float*", "not-checked"},
      {".u64 .ptr a", "", "size_t", "param-kind"},
      {".b32 a", "", "float", "not-checked"},
      {".align 16 .b8 a[16]", "", "float4", "not-checked"},
      {".align 4 .b8 a[16]", "", "float4", "param-align"},
      {".align 64 .b8 a[128]", "14CUtensorMap_st", "CUtensorMap", ""},
      {".align 128 .b8 a[128]", "14CUtensorMap_st", "CUtensorMap", ""},
      {".u64 a", "Pf", "double*", "param-pointee"},
      {".u64 a", "Pf", "int*", "param-pointee"},
      {".u64 a", "Pf", "float4*", "param-pointee"},
      {".u64 a", "Pf", "float**", "param-pointee"},
      {".u64 a", "Pf", "void*", "not-checked"},
      {".u64 a", "Pv", "float*", "not-checked"},
      {".u64 a", "PKf", "float*", ""},
      {".u64 a", "Pf", "const float*", "param-const"},
      {".u64 a", "Pj", "int*", "param-sign"},
      {".u64 a", "Pl", "long long*", ""},
      {".u64 a", "Pf", "CUdeviceptr", "not-checked"},
      {".u64 a", "y", "float*", "not-checked"},
      {".u64 a", "m", "float*", "param-kind"},
      {".u64 a", "Pf", "cudaTextureObject_t", "param-kind"},
      {".u64 a", "y", "cudaTextureObject_t", ""},
      {".u64 a", "PN2ns3BoxE", "struct Box*", "not-checked"},
      {".u64 a", "PN2ns2v13BoxE", "ns::Box*", "not-checked"},
      {".u64 a", "PN2ns3BoxE", "ns::Box*", ""},
      {".u64 a", "PFffE", "float (*)(float)", ""},
      {".u64 a", "PFffE", "float (*)(int)", "param-pointee"},
      {".u64 a", "PFffE", "void (*)(float)", "param-pointee"},
      {".u64 a", "PFffE", "float*", "param-pointee"},
      {".u64 a", "P3VecIfLi8EE", "Vec<float>*", "not-checked"},
      {".u64 a", "P3VecIfLi8EE", "Vec<float, 4>*", "param-pointee"},
      {".u64 a", "PN2ns3BoxE", "other::Box*", "param-pointee"},
      {".u64 a", "P3VecIfE", "Vec<double>*", "param-pointee"},
      {".u64 a", "P3Box", "float*", "param-pointee"},
      {".u8 a", "b", "char", "param-kind"},
      {".u32 a", "4Mode", "int", ""},
      {".u32 a", "4Mode", "Kind", "param-kind"},
      {".align 4 .b8 a[12]", "6float3", "int3", "param-kind"},
      {".align 4 .b8 a[12]", "3Box", "Box", ""},
      {".align 4 .b8 a[12]", "3Box", "float3", "param-kind"},
      {".align 2 .b8 a[2]", "6__half", "__nv_bfloat16", "param-kind"},
      {".align 8 .b8 a[8]", "6float2", "cuda::std::complex<float>", ""},
      {".f64 a", "e", "long double", ""},
  };
  for (const Case& test : cases) {
    const Kernel kernel = kernel_of(".param " + test.declared, test.mangled.empty() ? "k" : "_Z1k" + test.mangled);
    EXPECT_EQ(checked(kernel, test.passed.c_str()), test.verdict.empty() ? Lines{} : Lines{test.verdict + " 0"})
        << test.declared << ' ' << test.mangled << " given " << test.passed;
  }
}

TEST(Check, ReportsEveryWrongArgumentAtOnce) {
  const Kernel kernel = corpus("basics.ptx").kernel("scale");
  EXPECT_THAT(checked(kernel, "double*, float*, double, unsigned, bool"),
              ElementsAre("param-pointee 0", "param-size 2", "param-sign 3"));
  EXPECT_THAT(checked(kernel, "float*, float*, int, bool"), ElementsAre("param-count 2"));
  EXPECT_THAT(checked(kernel, "float*, double, float*, float, int, short"),
              ElementsAre("param-count 1", "param-size 4"));
}

TEST(Check, ShowsBothSidesAndAFix) {
  const Kernel kernel = kernel_of(".param .u64 k_param_0,\n.param .f32 k_param_1");
  EXPECT_EQ(to_string(kernel.check(Prototype::parse("float*, double by")).front()),
            "error[param-size]: k, argument 2 `by`: the kernel takes 4 bytes, the prototype passes 8\n"
            "  k.ptx:5:1   .param .f32 k_param_1\n"
            "  prototype   k(float*, double by)\n"
            "                        ^^^^^^^^^\n"
            "  help: pass float\n");
}

TEST(Check, FollowsTheHostAndTheAddressSize) {
  EXPECT_THAT(checked(kernel_of(".param .u64 a", "_Z1kl"), "long", Host::windows), ElementsAre("param-size 0"));
  EXPECT_THAT(checked(kernel_of(".param .u64 a", "_Z1kPf"), "size_t", Host::windows), ElementsAre("param-kind 0"));
  EXPECT_THAT(checked(corpus("legacy/ptx_1_3.ptx").kernel(), "float*, short, size_t"), IsEmpty());
  for (const char* type : {".u32", ".u64"}) {
    const Kernel kernel =
        Module::parse(fmt::format(".version 2.0\n.target sm_20\n.entry k(.param {} p) {{}}", type)).kernel();
    EXPECT_THAT(checked(kernel, "float*"), ElementsAre("not-checked", "not-checked 0"));
  }
}

TEST(Check, RefusesToGuessTheSizeOfAnUndeclaredType) {
  EXPECT_THAT(error_of(ErrorCode::unknown_type, [] { return checked(kernel_of(".param .b8 a[4]"), "Box"); }),
              HasSubstr("give the file that declares it"));
}

TEST(Layout, IsUnknownUntilTheGpuIs) {
  const Kernel kernel = corpus("structs.ptx").kernel("stamp");
  EXPECT_EQ(kernel.params()[0].offset, 0U);
  EXPECT_EQ(kernel.params()[1].offset, std::nullopt);
  EXPECT_EQ(kernel.on({130}).signature().size, std::nullopt);

  EXPECT_EQ(Module::parse(".version 8.0\n.target sm_90a\n.entry k(.param .align 64 .b8 a[64]) {}")
                .kernel()
                .params()[0]
                .offset,
            48U);
}

// The driver's answers on an H100.
TEST(Launch, FollowsTheDriver) {
  const auto verdict = [](const char* directives, const LaunchShape& shape, Arch gpu = {}) {
    const Findings findings =
        check_launch(module_of(fmt::format(".entry k() {} {{}}", directives)).kernel().on(gpu), shape);
    return joined(findings, " ",
                  [](const Finding& f) { return fmt::format("{}:{}", to_string(f.severity), info(f.rule).name); });
  };
  EXPECT_EQ(verdict(".maxntid 16, 2", {.block = Dim3(32)}), "");
  EXPECT_EQ(verdict(".maxntid 16, 2", {.block = Dim3(64)}), "error:block-size");
  EXPECT_EQ(verdict(".reqntid 16, 2", {.block = Dim3(32)}), "error:block-size");
  EXPECT_EQ(verdict(".reqntid 32", {.block = Dim3(1)}), "warning:block-size");
  EXPECT_EQ(verdict("", {.grid = Dim3(1, 65536), .block = Dim3(1, 1, 65)}), "error:block-size error:grid-size");
  EXPECT_EQ(verdict("", {.grid = Dim3(0), .block = Dim3(33, 32)}), "error:block-size error:grid-size");
  EXPECT_EQ(verdict(".reqnctapercluster 2", {.grid = Dim3(3)}), "error:cluster-shape");
  EXPECT_EQ(verdict(".blocksareclusters .reqntid 32 .reqnctapercluster 2", {.grid = Dim3(3), .block = Dim3(1)}), "");
  EXPECT_EQ(verdict(".explicitcluster", {.grid = Dim3(4)}), "error:cluster-shape");
  EXPECT_EQ(verdict(".maxclusterrank 2", {.grid = Dim3(4), .cluster = Dim3(4)}), "error:cluster-shape");
  EXPECT_EQ(verdict("", {.shared = 49152}), "");
  EXPECT_EQ(verdict("", {.shared = 49153}), "warning:shared-opt-in");
  EXPECT_EQ(verdict("", {.shared = 131072}, {86}), "error:shared-size");
}

TEST(Launch, FindsDynamicSharedMemoryThroughCalls) {
  const Module module = corpus("launch.ptx");
  EXPECT_THAT(summary(check_launch(module.kernel("reduce"), {})), ElementsAre("shared-missing"));
  EXPECT_THAT(summary(check_launch(module.kernel("reduce"), {.shared = 1024})), IsEmpty());
  EXPECT_THAT(summary(check_launch(module.kernel("rank"), {})), IsEmpty());
  const Module calls = module_of(
      ".extern .shared .b8 x[]; .func f { mov x; call f; } .entry a { call f; } .entry b { mov %tid.x; // x\n}");
  EXPECT_THAT(summary(check_launch(calls.kernel("a"), {})), ElementsAre("shared-missing"));
  EXPECT_THAT(summary(check_launch(calls.kernel("b"), {})), IsEmpty());
}

}  // namespace
}  // namespace ptxsig::test
