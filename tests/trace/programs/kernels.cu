#include <cooperative_groups.h>

template <class T>
__global__ void axpy(T* y, const T* x, T a, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += a * x[i];
}

template __global__ void axpy<float>(float*, const float*, float, int);

extern "C" __global__ void scale4(float4* v, double by, const float* unused) {
  float4 own = v[threadIdx.x];
  own.x *= by, own.y *= by, own.z *= by, own.w *= by;
  v[threadIdx.x] = own;
}

// It looks at the address before it chooses wide loads.
extern "C" __global__ void careful(float* v) {
  if (reinterpret_cast<size_t>(v) % 16 != 0) {
    v[threadIdx.x] = 0;
  } else {
    reinterpret_cast<float4*>(v)[threadIdx.x] = {};
  }
}

enum class Mode { fast, exact };

struct Job {
  Mode mode;
  float* out;
  float gain;
};

extern "C" __global__ void run_job(Job job) { job.out[threadIdx.x] *= job.mode == Mode::exact ? job.gain + 1 : 2; }

extern "C" __global__ void reverse_block(float* v) {
  extern __shared__ float staged[];
  staged[threadIdx.x] = v[threadIdx.x];
  __syncthreads();
  v[threadIdx.x] = staged[blockDim.x - 1 - threadIdx.x];
}

extern "C" __global__ void meet() { cooperative_groups::this_grid().sync(); }
