// Launches through the runtime API, and calls cuBLAS with scalars in host memory.
#include <cublas_v2.h>

#include <cstdio>
#include <vector>

static __global__ void fill(float* v, float value) { v[threadIdx.x] = value; }

int main(int argc, char**) {
  constexpr int n = 256;
  std::vector<float> host(n);
  float* v = nullptr;
  cudaMallocManaged(&v, 3 * n * n * sizeof(float));
  fill<<<1, n>>>(argc > 1 ? host.data() : v, 1.5f);

  cublasHandle_t blas;
  cublasCreate(&blas);
  const float two = 2, zero = 0;
  float norm = 0, dot = 0;
  cublasSaxpy(blas, n, &two, v, 1, v + n, 1);
  cublasSscal(blas, n, &two, v, 1);
  cublasSgemv(blas, CUBLAS_OP_N, n, n, &two, v, n, v, 1, &zero, v + n * n, 1);
  cublasSgemm(blas, CUBLAS_OP_T, CUBLAS_OP_N, 2, 2, 8192, &two, v, 8192, v, 8192, &zero, v + 2 * n * n, 2);
  cublasSger(blas, n, n, &two, v, 1, v, 1, v + n * n, n);
  cublasSnrm2(blas, n, v + n * n, 1, &norm);
  cublasSdot(blas, 4, v + 2 * n * n, 1, v, 1, &dot);
  std::printf("%a %a\n", norm, dot);
}
