#include "support/file.hpp"
#include "support/testing.hpp"

namespace ptxsig::test {
namespace {

std::vector<std::string> symbols_of(const Module& module) {
  std::vector<std::string> symbols;
  for (const Kernel& kernel : module.kernels()) symbols.push_back(kernel.symbol());
  return symbols;
}

TEST(Ptx, ReadsParametersDeclaredInsideTheBody) {
  const Kernel kernel = corpus("legacy/ptx_1_3.ptx").kernel();
  EXPECT_EQ(to_string(kernel.signature()), "shift(float* data, short by, unsigned int count)");
  EXPECT_EQ(kernel.signature().model.pointer_size, 4);
  EXPECT_EQ(kernel.signature().size, 12U);
}

TEST(Ptx, DoesNotTakeACallsArgumentsForParameters) {
  EXPECT_THAT(module_of(".entry k { .param .b32 argument; ret; }").kernel().params(), IsEmpty());
}

TEST(Ptx, PassesOverWhatItDoesNotKnow) {
  const Module module = module_of(R"(
.file 1 "C:\dir\"
.future 1, 2 .entry a() .new_bound 4, x { op {%a}; }
.other { .entry not_a_kernel() }
#line 3 "x"
.visible .new_space .u32 v;
.extern .entry elsewhere(.param .u32 x);
.func (.param .b32 r) f(.param .b32 x) .noreturn { ret; }
.entry b() { "}" /* } */ })");
  EXPECT_THAT(symbols_of(module), ElementsAre("a", "b"));
}

TEST(Ptx, ReadsEveryLaunchDirective) {
  const LaunchBounds bounds = module_of(
                                  ".entry k() .reqntid 0x10, 2 .minnctapersm 3 .maxnreg 40 .explicitcluster "
                                  ".reqnctapercluster 2,1,1 .maxclusterrank 4 .blocksareclusters {}")
                                  .kernel()
                                  .signature()
                                  .bounds;
  EXPECT_EQ(bounds, (LaunchBounds{std::nullopt, Dim3(16, 2), Dim3(2), 4, 3, 40, true, true}));
}

// The sizes are those of the symbols in ptxas's cubin.
TEST(Ptx, SizesVariables) {
  const Module module = module_of(
      ".global .u32 a, c[][2] = {{1,2},{3,4},{5,6}}, d[] = {1, /* , */ 2, 3};\n"
      ".const .v2 .f32 e; .extern .shared .align 16 .b8 s[];\n"
      ".visible .global .attribute(.managed) .align 8 .u64 m = generic(a);");
  std::vector<std::string> found;
  for (const Variable& v : module.images()[0].variables) {
    found.push_back(fmt::format("{} {} {} {}{}", v.symbol, to_string(v.space), v.size, to_string(v.linkage),
                                v.managed ? " managed" : ""));
  }
  EXPECT_THAT(found, ElementsAre("a global 4 internal", "c global 24 internal", "d global 12 internal",
                                 "e const 8 internal", "s shared 0 extern", "m global 8 visible managed"));
}

TEST(Ptx, ReadsFilesAsTheyAreReallySaved) {
  const std::string text = std::string(header) + ".entry k(.param .u32 a)\n{\n}\n";
  for (const std::string& form :
       {"\xef\xbb\xbf" + text, replaced(text, "\n", "\r\n"), text + '\0', std::string("\xd0q\0\0", 4) + text,
        "Compiling...\n" + text + "\nFatbin elf code:\n\t.target\tsm_80\n", text.substr(text.find(".entry"))}) {
    EXPECT_THAT(symbols_of(Module::parse(form)), ElementsAre("k")) << form;
  }
  EXPECT_EQ(Module::parse(text + "=====\n" + text).images().size(), 2U);
}

TEST(Ptx, ShowsWhereAndWhyItFails) {
  EXPECT_EQ(error_of(ErrorCode::syntax, [] { return kernel_of("\n\t.param .pred p"); }),
            "k.ptx:5:9: `.pred` is not a type for a parameter\n  |  .param .pred p) { ret; }\n  |         ^");
}

TEST(Ptx, RefusesWhatPtxasRefuses) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {".param .b8 a[]", "cannot leave it open"},
      {".param .b8 a[0]", "length 0"},
      {".param .b8 a[2][2]", "expected ',' or ')'"},
      {".param .b8 a,", "expected .param"},
      {".param .b8 a, .param .b8 a", "declared twice"},
      {".param .b8 k_param_0, .param .b8 k_param_0", "declared twice"},
      {".param .align 3 .b8 a", "power of two"},
      {".param .b8 a[09]", "not a number"},
  };
  for (const auto& test : cases)
    EXPECT_THAT(error_of(ErrorCode::syntax, [&] { return kernel_of(test.first); }), HasSubstr(test.second));
}

TEST(Ptx, DoesNotLoseAKernelBehindDamage) {
  for (const char* damage : {"<<<<<<< HEAD\n", "}\n", "entry j()\n{ ret; }\n", "#include \"x\"\n", "/* open\n"}) {
    EXPECT_THAT(error_of(ErrorCode::syntax, [&] { return module_of(damage + std::string(".entry k() {}")); }),
                HasSubstr("k.ptx:4:1"));
  }
}

TEST(Ptx, CuttingAFileInsideAnyKernelIsAnError) {
  for (const char* name : {"structs.ptx", "legacy/ptx_1_3.ptx", "legacy/forms.ptx"}) {
    const std::string text(read_file(corpus_path(name)).view);
    const Module whole = Module::parse(text);
    for (const Entry& entry : whole.images()[0].entries) {
      const std::size_t start = text.find('.', text.rfind('\n', entry.position));
      for (std::size_t length = start + 1; length < entry.body.end; ++length) {
        ASSERT_THROW(static_cast<void>(Module::parse(text.substr(0, length))), Error) << name << " cut at " << length;
      }
    }
  }
}

TEST(Ptx, RefusesInputPastItsLimits) {
  std::string many = ".param .b8 k_param_0";
  for (std::size_t i = 1; i <= limits::parameter_count; ++i) many += fmt::format(",.param .b8 k_param_{}", i);
  for (const std::string& params :
       {many, std::string(".param .v4 .b32 a[16777216]"), std::string(".param .b8 a[99999999999999999999]"),
        std::string(".param .align 0x80000000 .b8 a")}) {
    EXPECT_THAT(error_of(ErrorCode::limit, [&] { return kernel_of(params); }), HasSubstr("limit"));
  }
  EXPECT_THAT(error_of(ErrorCode::limit, [] { return kernel_of("", repeated("k", 70000)); }), HasSubstr("limit"));
  EXPECT_THAT(error_of(ErrorCode::limit, [] { return module_of(".global .b64 a[0xffffffffff][0xffffffffff];"); }),
              HasSubstr("limit"));
}

TEST(Ptx, NestsBodiesToAnyDepth) {
  EXPECT_EQ(module_of(".entry k()" + repeated("{", 1000000) + repeated("}", 1000000)).kernel_count(), 1U);
}

}  // namespace
}  // namespace ptxsig::test
