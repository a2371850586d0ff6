#include "support/testing.hpp"

// What instructions prove about a parameter. Each body starts with its first in %rd1 and an index in %r1.
namespace ptxsig::test {
namespace {

Kernel kernel_with(const std::string& instructions, const std::string& functions = "") {
  return module_of(functions +
                   ".entry k(.param .u64 k_param_0) {\nld.param.u64 %rd1, [k_param_0]; mov.u32 %r1, %tid.x;\n" +
                   instructions + "\n}")
      .kernel();
}

std::string element(int stride, const std::string& instructions) {
  return fmt::format("cvta.to.global.u64 %rd2, %rd1; mad.wide.u32 %rd3, %r1, {}, %rd2; {}", stride, instructions);
}

std::string verdict(const Kernel& kernel, const char* type) {
  return joined(summary(kernel.check(Prototype::parse(type)), Severity::note), " ");
}

TEST(Body, NamesOnlyWhatArithmeticShows) {
  const std::vector<std::pair<std::string, const char*>> cases{
      {element(4, "ld.global.b32 %r2, [%rd3]; add.f32 %r3, %r2, %r2;"), "const float*"},
      {element(8, "mul.f64 %fd1, %fd2, %fd2; st.global.b64 [%rd3+-8], %fd1;"), "double*"},
      {element(4, "ld.global.b32 %r2, [%rd3]; mov.b32 {%h1, %h2}, %r2; cvt.f32.bf16 %f1, %h2;"),
       "const __nv_bfloat16*"},
      {element(16, "@!%p1 ld.global.v4.b32 {%r2, %r3, _, %r5}, [ %rd3 + 0 ]; fma.rn.f16x2 %r6, %r5, %r7, %r7;"),
       "const __half*"},
      {element(4, "red.global.add.f32 [%rd3], %f1;"), "float*"},
      {element(4,
               "ld.global.f32 %f1, [%rd3]; st.shared.f32 [%r9], %f1; ld.shared.f32 %f2, [%r8]; add.f32 %f3, %f2, %f2;"),
       "const float*"},
      {element(4, "ld.global.f32 %f1, [%rd3]; st.global.f32 [%rd3+4], %f1;"), "pointer"},
      {element(8, "ld.global.f64 %fd1, [%rd3]; mov.b64 {%r2, %r3}, %fd1; setp.lt.f32 %p1, %r3, 0f00000000;"),
       "pointer"},
      {element(8, "ld.global.v2.b32 {%r2, %r3}, [%rd3]; add.f32 %r4, %r2, %r2; mul.lo.s32 %r5, %r3, 3;"), "pointer"},
      {element(4, "ld.global.b32 %r2, [%rd3]; mov.b32 %r2, 0; add.f32 %r3, %r2, %r2;"), "pointer"},
      {element(4, "// ld.global.b32 %r2, [%rd3];\n /* ; */ add.f32 %r3, %r2, %r2;"), "pointer"},
      {"cvt.u64.u32 %rd2, %r1; setp.lt.u64 %p1, %rd2, %rd1;", "64-bit integer"},
      {"setp.eq.u64 %p1, %rd1, 0; and.b64 %rd2, %rd1, 15;", "64-bit integer or address"},
      {"add.s64 %rd2, %rd1, %rd9; ld.global.f32 %f1, [%rd2];", "64-bit integer or address"},
  };
  for (const auto& [instructions, expected] : cases)
    EXPECT_EQ(to_string(*kernel_with(instructions).params()[0].type), expected) << instructions;
}

TEST(Body, AccusesOnlyWithProof) {
  const Kernel floats = kernel_with(element(4, "ld.global.b32 %r2, [%rd3]; add.f32 %r3, %r2, %r2;"));
  for (const char* type : {"float*", "const float4*", "float (*)[3]"}) EXPECT_EQ(verdict(floats, type), "") << type;
  for (const char* type : {"double*", "__half2*", "float**"})
    EXPECT_EQ(verdict(floats, type), "param-pointee 0") << type;
  for (const char* type : {"void*", "char*", "uint8_t*", "unsigned*", "int*", "Opaque*", "size_t", "CUdeviceptr"}) {
    EXPECT_EQ(verdict(floats, type), "not-checked 0") << type;
  }
  EXPECT_EQ(verdict(kernel_with(element(4, "red.add.f32 [%rd3], %f1;")), "int*"), "param-pointee 0");
  EXPECT_EQ(verdict(kernel_with(element(4, "ld.global.u16 %h1, [%rd3+2]; cvt.f32.bf16 %f1, %h1;")), "float*"),
            "not-checked 0");
  EXPECT_EQ(verdict(kernel_with(element(8, "ld.global.u64 %rd4, [%rd3]; mul.lo.s64 %rd5, %rd4, 12;")), "int2*"),
            "not-checked 0");
  EXPECT_EQ(verdict(kernel_with("mul.lo.s64 %rd2, %rd1, 2654435761;"), "float*"), "not-checked 0");
  const std::string as_index = "ld.global.u32 %r2, [%rd3]; mul.wide.s32 %rd4, %r2, 4;";
  EXPECT_EQ(verdict(kernel_with(element(4, as_index)), "long*"), "param-pointee 0");
  EXPECT_EQ(verdict(kernel_with(element(4, as_index)), "float*"), "not-checked 0");
  EXPECT_EQ(verdict(kernel_with(element(8, as_index)), "long*"), "not-checked 0");
}

TEST(Body, PointsAtItsProof) {
  const Kernel kernel = kernel_with(element(4, "\nadd.f32 %f1, %f2, %f2;\n\tst.global.f32 \t[%rd3], %f1;"));
  for (const char* type : {"double*", "const float*"}) {
    const Finding finding = kernel.check(Prototype::parse(type)).front();
    EXPECT_EQ(finding.location.line, 8U);
    EXPECT_THAT(to_string(finding), HasSubstr("st.global.f32 [%rd3], %f1"));
  }
}

TEST(Body, FollowsCalls) {
  const std::string function =
      ".func f(.param .b64 f_param_0) { ld.param.u64 %rd1, [f_param_0]; atom.add.f64 %fd1, [%rd1], %fd2; }";
  const std::string call =
      element(8, "{ .param .b64 param0; st.param.b64 [param0+0], %rd3; call.uni\nf,\n(\nparam0\n); }");
  EXPECT_EQ(to_string(*kernel_with(call, function).params()[0].type), "double*");
  // What an unknown function is given, it may write to.
  EXPECT_EQ(to_string(*kernel_with(call + "ld.f64 %fd1, [%rd3]; add.f64 %fd2, %fd1, %fd1;").params()[0].type),
            "double*");
}

TEST(Body, GivesNoFieldsToPack) {
  const Kernel kernel =
      module_of(".entry k(.param .align 4 .b8 s[8]) { ld.param.b32 %r1, [s+4]; add.f32 %r2, %r1, %r1; }").kernel();
  EXPECT_TRUE(kernel.params()[0].type->is_partial());
  EXPECT_THAT(error_of(ErrorCode::unknown_type, [&] { return &Arguments(kernel).set_text(0, "{1}"); }),
              HasSubstr("raw bytes"));
}

TEST(Body, AnEditThatKeepsTheTypesChangesNothing) {
  const auto changes = [](const std::string& before, const std::string& after) {
    const auto contract_of = [](const std::string& instructions) {
      const Module module = module_of(".entry k(.param .u64 p) { ld.param.u64 %rd1, [p]; " + instructions + " }");
      return Contract::parse(Contract::of({&module, 1}).lock_text(), "ptxsig.lock");
    };
    return summary(contract_of(before).diff(contract_of(after)));
  };
  const std::string reads = element(4, "ld.global.b32 %r2, [%rd3]; add.f32 %r3, %r2, %r2;");
  for (const std::string& edited :
       {std::string(), element(4, "red.add.f32 [%rd3], %f1;"), element(4, "ld.global.s32 %rd5, [%rd3];")}) {
    EXPECT_THAT(changes(reads, edited), IsEmpty());
    EXPECT_THAT(changes(edited, reads), IsEmpty());
  }
  EXPECT_THAT(changes(element(16, "red.add.f32 [%rd3], %f1;"), element(16, "red.add.f64 [%rd3+8], %fd1;")), IsEmpty());
  EXPECT_THAT(changes(reads, element(8, "red.add.f64 [%rd3], %fd1;")), ElementsAre("param-pointee 0"));
}

}  // namespace
}  // namespace ptxsig::test
