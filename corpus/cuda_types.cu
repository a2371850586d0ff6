// CUDA's own vector, half-precision and handle types.
#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include <cstdint>
#include <cuda/std/complex>

__global__ void tint(float4* pixels, float4 colour, int n) {
  if (threadIdx.x < n) pixels[threadIdx.x] = colour;
}

__global__ void place(float* out, char3 a, short2 b, int3 c, double2 d, dim3 e) { *out = a.x + b.y + c.z + d.x + e.y; }

__global__ void mix(float* out, __half a, __nv_bfloat16 b, __half2 c, __nv_fp8_e4m3 d, __nv_fp8_e5m2 e) {
  *out = float(a) + float(b) + float(c.y) + float(d) + float(e);
}

__global__ void rotate(cuFloatComplex* z, cuFloatComplex by, cuda::std::complex<double> shift) {
  *z = cuCmulf(*z, by);
  z->x += shift.real();
}

__global__ void stride(std::uint8_t* bytes, std::int64_t step, std::size_t count, __int128 seed) {
  bytes[step * count] = static_cast<std::uint8_t>(seed >> 64);
}

__global__ void sample(float* out, cudaTextureObject_t texture) { *out = tex1Dfetch<float>(texture, 0); }
