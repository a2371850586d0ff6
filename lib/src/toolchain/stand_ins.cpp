#include "toolchain/stand_ins.hpp"

#include "support/text.hpp"

namespace ptxsig {
namespace {

// With the types of 64-bit Linux, so that symbols are mangled as under nvcc.
std::string nvrtc_stdint() {
  std::string text;
  const auto add = [&](std::string_view name, std::string_view type) {
    text += fmt::format("typedef signed {1} {0}_t;\ntypedef unsigned {1} u{0}_t;\n", name, type);
  };
  for (const auto& [bits, type] : {std::pair(8, "char"), {16, "short"}, {32, "int"}, {64, "long"}}) {
    add(fmt::format("int{}", bits), type);
    add(fmt::format("int_least{}", bits), type);
    add(fmt::format("int_fast{}", bits), bits == 8 ? "char" : "long");
    const std::uint64_t most = ~std::uint64_t{0} >> static_cast<unsigned>(64 - bits);
    const std::string_view suffix = bits == 64 ? "L" : "";
    // libcu++ defines the same macros.
    text += fmt::format(
        "#ifndef INT{0}_MAX\n#define INT{0}_MAX {1}{3}\n#define INT{0}_MIN (-{1}{3} - 1)\n#define UINT{0}_MAX "
        "{2}{4}{3}\n"
        "#define INT{0}_C(x) x{5}{3}\n#define UINT{0}_C(x) x{6}{4}{3}\n#endif\n",
        bits, most / 2, most, suffix, bits >= 32 ? "U" : "", bits == 64 ? "##" : "", bits >= 32 ? "##" : "");
  }
  add("intptr", "long");
  add("intmax", "long");
  return text + "#ifndef SIZE_MAX\n#define SIZE_MAX UINT64_MAX\n#endif\n";
}

// `pattern` once for each of stdint.h's types, with the type's name for {0}.
std::string for_each_integer(std::string_view pattern) {
  std::string text;
  for (const std::string_view name :
       {"int8", "int16", "int32", "int64", "int_least8", "int_least16", "int_least32", "int_least64", "int_fast8",
        "int_fast16", "int_fast32", "int_fast64", "intptr", "intmax"}) {
    text += replaced(pattern, "{0}", fmt::format("{}_t", name)) + replaced(pattern, "{0}", fmt::format("u{}_t", name));
  }
  return text;
}

std::string cstdint() {
  return "#include <stdint.h>\nnamespace std {\n" + for_each_integer("using ::{0};\n") +
         "using size_t = decltype(sizeof 0);\n}\n";
}

// Under NVRTC, libcu++ declares int64_t as long long, where nvcc has long. Its header is read with those declarations
// renamed out of the way, so that a kernel has the same symbol under both compilers.
std::string libcudacxx_cstdint() {
  return "#include <cuda/std/climits>\n#include <cuda/std/version>\n" + for_each_integer("#define {0} ptxsig_{0}\n") +
         "#include <cuda/std/./cstdint>\n" + for_each_integer("#undef {0}\n") +
         "#include <stdint.h>\n#ifdef _LIBCUDACXX_BEGIN_NAMESPACE_STD\n_LIBCUDACXX_BEGIN_NAMESPACE_STD\n" +
         for_each_integer("using ::{0};\n") +
         "_LIBCUDACXX_END_NAMESPACE_STD\n#else\nnamespace cuda { namespace std {\n" +
         for_each_integer("using ::{0};\n") + "} }\n#endif\n";
}

// The real cuda.h declares host functions, which NVRTC refuses. Kernels need only these types of it.
constexpr std::string_view driver_types = R"(#include <stdint.h>
#define CUDA_VERSION (__CUDACC_VER_MAJOR__ * 1000 + __CUDACC_VER_MINOR__ * 10)
typedef uint32_t cuuint32_t;
typedef uint64_t cuuint64_t;
typedef unsigned long long CUdeviceptr, CUtexObject, CUsurfObject;
typedef struct alignas(CUDA_VERSION < 13000 ? 64 : 128) CUtensorMap_st { cuuint64_t words[16]; } CUtensorMap;
)";

// The standard name for one of libcu++'s headers.
StandIn from_libcudacxx(const std::string& name) {
  return {name, fmt::format("#include <cuda/std/{}>\nnamespace std {{ using namespace ::cuda::std; }}\n", name)};
}

}  // namespace

std::vector<StandIn> stand_in_headers(StandInFor user) {
  std::vector<StandIn> headers{
      {"cstdint", cstdint()},
      {"cstddef",
       "#include <stddef.h>\nnamespace std { using ::size_t; using ::ptrdiff_t; using nullptr_t = decltype(nullptr); "
       "}\n"},
      {"stdlib.h", "#include <stddef.h>\n"},
  };
  // NVRTC has their functions built in, and libclang skips the bodies that would call them.
  for (const char* name : {"assert.h", "cassert", "stdio.h", "cstdio", "cstdlib", "string.h", "cstring", "math.h"}) {
    headers.push_back({name, "#include <stddef.h>\n"});
  }
  if (user == StandInFor::nvrtc) {
    headers.push_back({"stdint.h", nvrtc_stdint()});
    headers.push_back(
        {"stddef.h", "#ifndef offsetof\n#define offsetof(type, member) ((size_t)&((type*)0)->member)\n#endif\n"});
    headers.push_back({"cuda/std/cstdint", libcudacxx_cstdint()});
    headers.push_back({"cuda.h", std::string(driver_types)});
    headers.push_back({"stdbool.h", ""});
    headers.push_back({"limits.h", "#include <cuda/std/climits>\n"});
    headers.push_back({"float.h", "#include <cuda/std/cfloat>\n"});
    for (const char* name : {"type_traits", "limits", "climits", "cfloat", "cmath"})
      headers.push_back(from_libcudacxx(name));
  } else {
    // clang has the C headers that need no library. CUDA's own headers include the last four.
    headers.push_back({"climits", "#include <limits.h>\n"});
    headers.push_back({"cfloat", "#include <float.h>\n"});
    for (const char* name : {"cmath", "utility", "functional", "corecrt.h", "crtdefs.h"}) headers.push_back({name, ""});
  }
  for (StandIn& header : headers) header.text.insert(0, "#pragma once\n");
  return headers;
}

}  // namespace ptxsig
