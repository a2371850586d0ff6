#include "support/testing.hpp"

namespace ptxsig::test {
namespace {

std::string read_back(std::string_view text) {
  const Prototype prototype = Prototype::parse(text);
  return fmt::format("{}{}({})", prototype.extern_c ? "C " : "", prototype.name,
                     joined(prototype.params, ", ", [](const Param& param) { return to_string(param); }));
}

std::string layouts_of(std::string_view text, Host host = Host::linux_gnu) {
  return joined(Prototype::parse(text, host).params, " ",
                [](const Param& param) { return fmt::format("{}/{}", param.size, param.align); });
}

TEST(Prototype, TakesDeclarationsAsPeoplePasteThem) {
  const std::vector<std::pair<const char*, const char*>> cases{
      {"", "()"},
      {"void", "()"},
      {"(float*,int)", "(float*, int)"},
      {"float const * const __restrict__ x, long unsigned int", "(const float* x, unsigned long)"},
      {"const char **argv, int &r, int m[][3], float v[static 4]",
       "(const char** argv, int* r, int(*)[3] m, float* v)"},
      {"float (*rows)[3], void (*callback)(int, int)", "(float(*)[3] rows, void(*)(int, int) callback)"},
      {"extern \"C\" __global__ void __launch_bounds__(2 * N, 1)\r\nk(int n = f(1, 2), // count\r\n bool b = 1 < 2) {",
       "C k(int n, bool b)"},
      {"extern \"C\" { static __global__ void k(struct S s); }", "C k(S s)"},
      {"[[nodiscard]] API void ::a::k<int, (bool)1>(Vec<int, 3> v = Vec<int, 3>{}) noexcept;",
       "::a::k<int, (bool)1>(Vec<int, 3> v)"},
      {"void (anonymous namespace)::k(const __grid_constant__ CUtensorMap m)",
       "(anonymous namespace)::k(CUtensorMap_st m)"},
      {"template <class T, int N = 4> __global__ void k(T* p)", "k(T* p)"},
      {"k(void)", "k()"},
  };
  for (const auto& [text, expected] : cases) EXPECT_EQ(read_back(text), expected) << text;
}

// From the x86-64 System V and Microsoft ABIs, and CUDA's vector_types.h.
TEST(Prototype, KnowsEachPlatformsSizes) {
  EXPECT_EQ(layouts_of("long, size_t, wchar_t, int_fast16_t, long2"), "8/8 8/8 4/4 8/8 16/16");
  EXPECT_EQ(layouts_of("long, size_t, wchar_t, int_fast16_t, long2", Host::windows), "4/4 8/8 2/2 4/4 8/8");
  EXPECT_EQ(layouts_of("char3, short4, float3, float4, double4, double4_32a, half2, cuDoubleComplex, __int128"),
            "3/1 8/8 12/4 16/16 32/16 32/32 4/4 16/16 16/16");
}

TEST(Prototype, PointsAtItsMistakes) {
  const auto failure = [](std::string text) {
    return error_of(ErrorCode::syntax, [&] { return Prototype::parse(text); });
  };
  EXPECT_EQ(failure("int,, bool"), "<prototype>:1:5: expected a parameter's type\n  | int,, bool\n  |     ^");
  EXPECT_THAT(failure("unsigned float x"), HasSubstr("`unsigned float` is not a type"));
  EXPECT_THAT(failure("int, void"), HasSubstr("<prototype>:1:6: a parameter cannot be void"));
  EXPECT_THAT(failure("void k(int a b)"), HasSubstr("1:14: expected ',' or ')'"));
  EXPECT_THAT(failure("void k(int"), HasSubstr("ends early"));
}

TEST(Prototype, RefusesInputPastItsLimits) {
  for (const std::string& text :
       {"int x = " + repeated("(", 100000), repeated("A<", 100000), "int" + repeated("*", 100000),
        repeated("int,", 40000) + "int", repeated(" ", 2000000), "int x = " + repeated("(/*)*/", 100000),
        "A<" + repeated("B<(>)", 100000)}) {
    EXPECT_THAT(error_of(ErrorCode::limit, [&] { return Prototype::parse(text); }), HasSubstr("limit"));
  }
}

}  // namespace
}  // namespace ptxsig::test
