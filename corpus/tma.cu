// A tensor map, whose offset depends on the GPU.
#include <cuda.h>

enum { tile = 16 };

extern "C" __global__ void load_tile(int* out, const __grid_constant__ CUtensorMap map, int row) {
  __shared__ alignas(128) int cells[tile * tile];
  __shared__ unsigned long long arrived;
  const auto barrier = static_cast<unsigned>(__cvta_generic_to_shared(&arrived));
  const auto target = static_cast<unsigned>(__cvta_generic_to_shared(cells));
  asm volatile("mbarrier.init.shared.b64 [%0], 1;\nfence.proxy.async;" ::"r"(barrier) : "memory");
  asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(barrier), "n"(sizeof cells) : "memory");
  asm volatile(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {0, %2}], [%3];" ::"r"(
          target),
      "l"(&map), "r"(row), "r"(barrier)
      : "memory");
  asm volatile(
      "{\n.reg .pred done;\nwait: mbarrier.try_wait.parity.shared.b64 done, [%0], 0;\n@!done bra wait;\n}" ::"r"(
          barrier)
      : "memory");
  for (int i = 0; i < tile * tile; ++i) out[i] = cells[i];
}
