// Scalars, pointers, namespaces, templates and variables, with no headers.

__constant__ float weights[4];
__device__ unsigned launches;

__global__ void scale(float* y, const float* x, float by, int n, bool negate) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = (negate ? -by : by) * x[i] * weights[i % 4];
  if (i == 0) ++launches;
}

extern "C" __global__ void gain(float* samples, float by, double bias) {
  samples[threadIdx.x] = samples[threadIdx.x] * by + bias;
}

__global__ void widths(long long* sum, signed char a, unsigned char b, short c, unsigned short d, unsigned e, long f,
                       unsigned long long g) {
  *sum = a + b + c + d + e + f + g;
}

template <class T>
__global__ void axpy(T* y, const T* x, T a, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += a * x[i];
}
template __global__ void axpy<float>(float*, const float*, float, int);
template __global__ void axpy<double>(double*, const double*, double, int);

namespace img {

template <class T, unsigned N>
__global__ void fill(T* pixels, T value) {
  for (unsigned i = 0; i < N; ++i) pixels[threadIdx.x * N + i] = value;
}
template __global__ void fill<float, 4>(float*, float);
template __global__ void fill<unsigned, 4>(unsigned*, unsigned);

__global__ void invert(unsigned char* pixels) { pixels[threadIdx.x] = 255 - pixels[threadIdx.x]; }
__global__ void invert(float* pixels) { pixels[threadIdx.x] = 1 - pixels[threadIdx.x]; }

}  // namespace img
