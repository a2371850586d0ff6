#include <random>

#include "driver/gpu_fixture.hpp"

// Generated kernels write their arguments back, one after another.
namespace ptxsig::test {
namespace {

constexpr std::size_t kernel_count = 600;

constexpr std::string_view preamble = R"(
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#include <cuda.h>
#include <cuda/std/complex>
enum class Small : unsigned char {};
enum Plain { only = 1 << 30 };
template <int Align, int Size> struct alignas(Align) Blob { unsigned char bytes[Size]; };
__device__ __noinline__ void put(unsigned char*& out, const void* value, int size) {
  for (int i = 0; i < size; ++i) *out++ = static_cast<const unsigned char*>(value)[i];
}
)";

std::vector<std::string> every_type() {
  std::vector<std::string> types{"bool",
                                 "char",
                                 "signed char",
                                 "unsigned char",
                                 "short",
                                 "unsigned short",
                                 "int",
                                 "unsigned",
                                 "long",
                                 "unsigned long",
                                 "long long",
                                 "unsigned long long",
                                 "__int128",
                                 "wchar_t",
                                 "char16_t",
                                 "float",
                                 "double",
                                 "float*",
                                 "__half",
                                 "__half2",
                                 "__nv_bfloat16",
                                 "__nv_bfloat162",
                                 "__nv_fp8_e4m3",
                                 "__nv_fp8_e5m2",
                                 "__nv_fp8x4_e4m3",
                                 "dim3",
                                 "cudaTextureObject_t",
                                 "CUtensorMap",
                                 "cuda::std::complex<double>",
                                 "Small",
                                 "Plain",
                                 "Blob<1, 3>",
                                 "Blob<2, 6>",
                                 "Blob<16, 48>",
                                 "Blob<32, 32>",
                                 "Blob<64, 128>",
                                 "Blob<128, 128>",
                                 "Blob<256, 256>"};
  for (const char* stem : {"char", "uchar", "short", "ushort", "int", "uint", "long", "ulonglong", "float", "double"}) {
    for (int count = 1; count <= 4; ++count) types.push_back(stem + std::to_string(count));
  }
  return types;
}

std::string generated_source(std::mt19937& random) {
  const std::vector<std::string> types = every_type();
  std::string source(preamble);
  for (std::size_t k = 0; k < kernel_count; ++k) {
    std::vector<std::string> chosen{types[k % types.size()]};
    for (std::size_t more = random() % 12; more > 0; --more) chosen.push_back(types[random() % types.size()]);
    if (k % 4 == 0) chosen.push_back(fmt::format("Blob<{0}, {0}>", 32 << (k / 4 % 4)));
    if (k % 10 == 0) chosen.push_back(fmt::format("Blob<1, {}>", 3500 + random() % (k % 20 == 0 ? 1000 : 25000)));
    std::ranges::shuffle(chosen, random);
    std::string params;
    std::string body;
    for (std::size_t i = 0; i < chosen.size(); ++i) {
      params += fmt::format(", __grid_constant__ {} const a{}", chosen[i], i);
      body += fmt::format("put(out, &a{0}, sizeof a{0}); ", i);
    }
    source += fmt::format("{}__global__ void echo{}(unsigned char* out{}) {{ {}}}\n", k % 3 == 0 ? "extern \"C\" " : "",
                          k, params, body);
  }
  return source;
}

TEST_F(Gpu, KernelsEchoTheirArguments) {
  std::mt19937 random(3);
  const Module module = compile(generated_source(random), {.compiler = Compiler::nvrtc}).module;
  ASSERT_EQ(module.kernel_count(), kernel_count);
  const auto loaded = driver::LoadedModule::load(module);
  std::size_t large = 0;
  for (const Kernel& kernel : module.kernels()) {
    const driver::Function function = loaded.function(kernel);
    // Laid out by the table, not by what the driver reported.
    Arguments arguments(kernel.on(driver::current_gpu()));
    std::vector<std::byte> expected;
    for (std::size_t i = 1; i < arguments.size(); ++i) {
      const Param& param = kernel.params()[i];
      const bool may_be_bool = param.size == 1 && (param.type->kind == Kind::boolean || !param.type->is_named());
      for (std::size_t n = 0; n < param.size; ++n)
        expected.push_back(static_cast<std::byte>(random() % (may_be_bool ? 2 : 256)));
      arguments.set_bytes(i, std::span(expected).last(param.size));
    }
    for (const bool through_extra : {false, true}) {
      const DeviceVector<std::byte> out(expected.size());
      arguments.set(0, static_cast<void*>(out.data()));
      launch_bare(function, through_extra ? nullptr : arguments.params(), through_extra ? arguments.extra() : nullptr);
      ASSERT_EQ(out.read(), expected) << to_string(kernel.signature()) << (through_extra ? " through extra()" : "");
    }
    large += arguments.bytes().size() > 4096 ? 1 : 0;
  }
  EXPECT_GT(large, 30U);
}

}  // namespace
}  // namespace ptxsig::test
