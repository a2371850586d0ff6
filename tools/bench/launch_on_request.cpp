#include <chrono>
#include <iostream>

#include "ptxsig/ptxsig.hpp"
#include "support/cuda_calls.hpp"

// For each count on standard input, launches a file's only kernel that often and prints the seconds of one launch.
// With a second argument, each launch has addresses that no recent one had.
int main(int argc, char** argv) try {
  using namespace ptxsig;
  const driver::Function function = driver::LoadedModule::load(Module::load(argv[1])).function();
  Arguments arguments(function.kernel());
  constexpr std::size_t array_bytes = 1 << 22;
  std::vector<std::pair<std::size_t, CUdeviceptr>> moving;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    CUdeviceptr value = 1;
    if (function.kernel().params()[i].type->kind == Kind::pointer) PTXSIG_CUDA(cuMemAlloc, &value, array_bytes);
    if (value != 1 && argc > 2) moving.emplace_back(i, value);
    arguments.set(i, value);
  }
  auto* const launch = PTXSIG_CUDA_FUNCTION(cuLaunchKernel);
  void** params = arguments.params();
  std::size_t step = 0;
  for (long count = 0; std::cin >> count;) {
    const auto start = std::chrono::steady_clock::now();
    for (long i = 0; i < count; ++i) {
      step = (step + sizeof(float)) % array_bytes;
      for (const auto& [index, array] : moving) arguments.set(index, array + step);
      test::require_success(launch(function.handle(), 1, 1, 1, 1, 1, 1, 0, nullptr, params, nullptr), "launch");
    }
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    PTXSIG_CUDA(cuCtxSynchronize);
    std::cout << elapsed.count() / static_cast<double>(count) << '\n' << std::flush;
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
