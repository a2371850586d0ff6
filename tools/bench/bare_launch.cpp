#include <array>

#include "support/cuda_calls.hpp"

// Launches (float*, const float*, float, int, double, bool) in a loop, as the floor for launchers in Python.
extern "C" int launch_bare(CUfunction function, float* y, const float* x, int count) {
  static auto* const launch = PTXSIG_CUDA_FUNCTION(cuLaunchKernel);
  float a = 2;
  int n = 1;
  double b = 0.5;
  bool negate = true;
  std::array<void*, 6> params{static_cast<void*>(&y), static_cast<void*>(&x), &a, &n, &b, &negate};
  for (int i = 0; i < count; ++i) {
    if (const CUresult result = launch(function, 1, 1, 1, 1, 1, 1, 0, nullptr, params.data(), nullptr)) return result;
  }
  return 0;
}
