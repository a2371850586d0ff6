#include <cuComplex.h>
#include <cuda.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include <cstdio>
#include <cuda/std/complex>
#include <ptxsig/ptxsig.hpp>

// Binds CUDA's real types. Takes the corpus's folder.
int main(int, char** argv) {
  const auto module = ptxsig::Module::load(std::string(argv[1]) + "/cuda_types.ptx");
  const auto mix =
      module.kernel("mix").bind<CUdeviceptr, __half, __nv_bfloat16, __half2, __nv_fp8_e4m3, __nv_fp8_e5m2>();
  const auto packed =
      mix.pack(CUdeviceptr{}, __half(2.5F), __nv_bfloat16(2.5F), __half2(), __nv_fp8_e4m3(), __nv_fp8_e5m2());
  static_cast<void>(module.kernel("place").bind<float*, char3, short2, int3, double2, dim3>());
  static_cast<void>(module.kernel("rotate").bind<cuFloatComplex*, cuFloatComplex, cuda::std::complex<double>>());
  static_cast<void>(module.kernel("stride").bind<std::uint8_t*, std::int64_t, std::size_t, __int128>());
  static_cast<void>(ptxsig::Module::load(std::string(argv[1]) + "/tma.ptx").kernel().bind<int*, CUtensorMap, int>());
  ptxsig::Arguments arguments(module.kernel("tint"));
  arguments.set(0, static_cast<float4*>(nullptr)).set(1, float4{}).set(2, 1);
  try {
    static_cast<void>(module.kernel("tint").bind<float4*, int4, int>());
  } catch (const ptxsig::Error& error) {
    std::printf("%02x%02x, %s\n", int(packed.bytes()[8]), int(packed.bytes()[9]),
                ptxsig::info(error.findings()[0].rule).name.data());
  }
}
