// Launch bounds, clusters and dynamic shared memory.
#include <cooperative_groups.h>

extern __shared__ float partial[];

__device__ __noinline__ float neighbour() { return partial[threadIdx.x ^ 1]; }

extern "C" __global__ void __launch_bounds__(256) reduce(float* values) {
  partial[threadIdx.x] = values[threadIdx.x];
  cooperative_groups::this_thread_block().sync();
  values[threadIdx.x] += neighbour();
}

extern "C" __global__ void __cluster_dims__(4, 1, 1) rank(unsigned* ranks) { ranks[blockIdx.x] = blockIdx.x % 4; }
