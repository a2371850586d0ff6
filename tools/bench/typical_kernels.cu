// Kernels of the kinds that people write by hand, for four element types. It needs no header, so clang takes it too.
#ifdef __clang__
#include <__clang_cuda_builtin_vars.h>
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#endif

constexpr int tile = 16;

__device__ inline int thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

template <class T>
__global__ void axpy(T* y, const T* x, T a, int n) {
  for (int i = thread_index(); i < n; i += gridDim.x * blockDim.x) y[i] += a * x[i];
}

template <class T>
__global__ void add(T* out, const T* a, const T* b, long n) {
  if (thread_index() < n) out[thread_index()] = a[thread_index()] + b[thread_index()];
}

template <class T>
__global__ void relu(T* data, int n) {
  if (thread_index() < n && data[thread_index()] < 0) data[thread_index()] = 0;
}

template <class T>
__global__ void fill(T* out, T value, int n) {
  if (thread_index() < n) out[thread_index()] = value;
}

template <class T>
__global__ void gather(T* out, const T* in, const int* places, int n) {
  if (thread_index() < n) out[thread_index()] = in[places[thread_index()]];
}

template <class T>
__global__ void transpose(T* out, const T* in, int rows, int columns) {
  __shared__ T block[tile][tile + 1];
  block[threadIdx.y][threadIdx.x] = in[(blockIdx.y * tile + threadIdx.y) * columns + blockIdx.x * tile + threadIdx.x];
  __syncthreads();
  out[(blockIdx.x * tile + threadIdx.y) * rows + blockIdx.y * tile + threadIdx.x] = block[threadIdx.x][threadIdx.y];
}

template <class T>
__global__ void reduce(T* sums, const T* in, int n) {
  __shared__ T partial[256];
  partial[threadIdx.x] = thread_index() < n ? in[thread_index()] : 0;
  for (int half = 128; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
  }
  if (threadIdx.x == 0) sums[blockIdx.x] = partial[0];
}

template <class T>
__global__ void matmul(T* c, const T* a, const T* b, int n) {
  __shared__ T left[tile][tile], right[tile][tile];
  const int row = blockIdx.y * tile + threadIdx.y, column = blockIdx.x * tile + threadIdx.x;
  T sum = 0;
  for (int start = 0; start < n; start += tile) {
    left[threadIdx.y][threadIdx.x] = a[row * n + start + threadIdx.x];
    right[threadIdx.y][threadIdx.x] = b[(start + threadIdx.y) * n + column];
    __syncthreads();
    for (int k = 0; k < tile; ++k) sum += left[threadIdx.y][k] * right[k][threadIdx.x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

template <class T>
__global__ void stencil(T* out, const T* in, int width) {
  const int at = (blockIdx.y + 1) * width + thread_index() + 1;
  out[at] = (in[at - 1] + in[at + 1] + in[at - width] + in[at + width]) / 4;
}

template <class T>
__global__ void pitched(T* image, unsigned long pitch, T gain) {
  reinterpret_cast<T*>(reinterpret_cast<char*>(image) + blockIdx.y * pitch)[thread_index()] *= gain;
}

template <class T>
__global__ void spmv(T* y, const T* values, const int* starts, const long* columns, const T* x) {
  T sum = 0;
  for (int i = starts[thread_index()]; i < starts[thread_index() + 1]; ++i) sum += values[i] * x[columns[i]];
  y[thread_index()] = sum;
}

template <class T>
__global__ void normalise(T* out, const T* in, const T* weights, int width) {
  T mean = 0;
  for (int i = 0; i < width; ++i) mean += in[thread_index() * width + i];
  for (int i = 0; i < width; ++i)
    out[thread_index() * width + i] = (in[thread_index() * width + i] - mean / width) * weights[i];
}

template <class T>
__global__ void argmax(int* places, const T* in, int width) {
  int best = 0;
  for (int i = 1; i < width; ++i) best = in[thread_index() * width + i] > in[thread_index() * width + best] ? i : best;
  places[thread_index()] = best;
}

template <class T>
__global__ void convert(float* out, const T* in) {
  out[thread_index()] = 0.5F * static_cast<float>(in[thread_index()]);
}

#define INSTANTIATE(T)                                                            \
  template __global__ void axpy(T*, const T*, T, int);                            \
  template __global__ void add(T*, const T*, const T*, long);                     \
  template __global__ void relu(T*, int);                                         \
  template __global__ void fill(T*, T, int);                                      \
  template __global__ void gather(T*, const T*, const int*, int);                 \
  template __global__ void transpose(T*, const T*, int, int);                     \
  template __global__ void reduce(T*, const T*, int);                             \
  template __global__ void matmul(T*, const T*, const T*, int);                   \
  template __global__ void stencil(T*, const T*, int);                            \
  template __global__ void pitched(T*, unsigned long, T);                         \
  template __global__ void spmv(T*, const T*, const int*, const long*, const T*); \
  template __global__ void normalise(T*, const T*, const T*, int);                \
  template __global__ void argmax(int*, const T*, int);                           \
  template __global__ void convert(float*, const T*);

INSTANTIATE(float)
INSTANTIATE(double)
INSTANTIATE(int)
INSTANTIATE(long)
