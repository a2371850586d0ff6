#include "support/testing.hpp"
#include "types/demangle.hpp"

// Symbols are as nvcc and clang write them.
namespace ptxsig::test {
namespace {

std::vector<std::string> kinds_of(const Kernel& kernel) {
  std::vector<std::string> kinds;
  for (const Param& param : kernel.params())
    kinds.push_back(fmt::format("{} {}", to_string(param.type->kind), to_string(param.evidence)));
  return kinds;
}

TEST(Symbol, GivesEachParameterItsType) {
  const Module types = corpus("cuda_types.ptx");
  EXPECT_THAT(kinds_of(types.kernel("mix")), ElementsAre("pointer symbol", "float symbol", "float symbol",
                                                         "vector symbol", "float symbol", "float symbol"));
  EXPECT_THAT(kinds_of(types.kernel("rotate")), ElementsAre("pointer symbol", "vector symbol", "vector symbol"));
  const Module structs = corpus("structs.ptx");
  EXPECT_THAT(kinds_of(structs.kernel("crop")),
              ElementsAre("pointer symbol", "struct symbol", "int symbol", "int symbol", "struct symbol"));
  EXPECT_EQ(to_string(structs.kernel("total").signature()), "total<int, float, short>(double*, int, float, short)");
}

// template <class T> int f(T); template <class T, int (*F)(T*)> void k(T*, T); as g++ mangles k<float, f<float*>>.
TEST(Symbol, TellsTheKernelsTemplateParameterFromAnArguments) {
  const Kernel kernel = kernel_of(".param .u64 a, .param .f32 b", "_Z1kIfXadL_Z1fIPfEiT_EEEvPS2_S2_");
  EXPECT_EQ(to_string(kernel.params()[0]), "float* a");
  EXPECT_EQ(kernel.params()[1].evidence, Evidence::symbol);
}

TEST(Symbol, DoesNotTakeADependentNameForAType) {
  const Kernel kernel = corpus("structs.ptx").kernel("clear");
  EXPECT_THAT(kinds_of(kernel), ElementsAre("pointer symbol", "int ptx"));
  EXPECT_THAT(summary(kernel.check(Prototype::parse("int*, unsigned short"))), IsEmpty());
}

TEST(Symbol, IsTrustedOnlyWhereItAgreesWithTheDeclarations) {
  EXPECT_THAT(kinds_of(kernel_of(".param .u64 a, .param .u64 b", "_Z1kPf")), ElementsAre("opaque ptx", "opaque ptx"));
  EXPECT_THAT(kinds_of(kernel_of(".param .u64 a, .param .f32 b", "_Z1kPfi")), ElementsAre("opaque ptx", "float ptx"));
  EXPECT_THAT(kinds_of(kernel_of(".param .u64 a, .param .f32 b", "_Z1kPf7Float32")),
              ElementsAre("opaque ptx", "float ptx"));
  EXPECT_THAT(kinds_of(kernel_of(".param .u64 a", "_ZN8__main__3rawB2v3B2cwE10float32_2a")),
              ElementsAre("pointer symbol"));
  // Compiled on Windows, where long has 32 bits.
  EXPECT_THAT(kinds_of(kernel_of(".param .u64 a, .param .u32 b", "_Z1kPfl")),
              ElementsAre("pointer symbol", "int symbol"));
}

TEST(Symbol, TakesABoolInAnyEncoding) {
  for (const char* type : {".s8", ".u8", ".b8"}) {
    EXPECT_THAT(kinds_of(kernel_of(fmt::format(".param {} a", type), "_Z1kb")), ElementsAre("bool symbol"));
  }
}

TEST(Symbol, LosesItsPerBuildParts) {
  const std::string hidden = "_ZN36_GLOBAL__N__c2de202b_4_a_cu_7a08134f6hiddenEPs";
  EXPECT_EQ(source_name("__nv_static_25__c2de202b_4_a_cu_7a08134f__Z5localPi"), "local");
  EXPECT_EQ(source_name("__nv_static_25__c2de202b_4_a_cu_7a08134f_sc"), "sc");
  EXPECT_EQ(source_name("_ZN34_INTERNAL_c2de202b_4_a_cu_7a08134f2ns4scntE"), "ns::scnt");
  EXPECT_EQ(source_name(hidden), "(anonymous namespace)::hidden");
  EXPECT_EQ(cxx::stable_symbol("_ZL5localPi"), "_Z5localPi");
  EXPECT_EQ(cxx::stable_symbol("_ZN3ABLL5localEPi"), "_ZN3ABL5localEPi");
  EXPECT_EQ(cxx::stable_declaration(hidden), cxx::stable_declaration("_ZN12_GLOBAL__N_16hiddenEPs"));
  EXPECT_EQ(cxx::stable_declaration("_Z3lamIZ3usevEUlvE_EvT_Pi"),
            cxx::stable_declaration("_Z3lamIZ3usevEUlvE0_EvT_Pi"));
}

TEST(Symbol, IsDemangledAtAnyRealLength) {
  EXPECT_EQ(source_name("_Z1kI" + repeated("Li7E", 1000) + "Evv"), "k<" + repeated("7, ", 999) + "7>");
}

TEST(Symbol, StaysMangledWhereItWouldExplode) {
  // Each argument is a pair of the one before it, so the name doubles 34 times.
  std::string doubling = "_Z1k1PIiiE";
  for (const char digit : std::string_view("0123456789ABCDEFGHIJKLMNOPQRSTUVWX"))
    doubling += fmt::format("S_IS{0}_S{0}_E", digit);
  EXPECT_EQ(source_name(doubling.substr(0, 30)), "k");
  for (const std::string& symbol : {doubling, "_Z1k" + repeated("P", 60000) + 'i', "_Z1kI" + repeated("J", 60000)}) {
    EXPECT_EQ(kernel_of("", symbol).name(), symbol);
  }
}

}  // namespace
}  // namespace ptxsig::test
