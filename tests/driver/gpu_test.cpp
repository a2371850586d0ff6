#include <numeric>

#include "driver/cuda.hpp"
#include "driver/gpu_fixture.hpp"
#include "support/corpus_types.hpp"

namespace ptxsig::test {
namespace {

using driver::LoadedModule;

TEST(DriverApi, IsDeclaredAsInCudaH) {
  namespace cuda = driver::cuda;
  using Numbers = std::vector<long>;
  EXPECT_EQ(
      (Numbers{cuda::invalid_value, cuda::no_binary_for_gpu, cuda::launch_out_of_resources, cuda::device_major,
               cuda::device_minor, cuda::function_max_threads, cuda::function_static_shared,
               cuda::function_max_dynamic_shared, cuda::function_non_portable_cluster, cuda::jit_error_log,
               cuda::jit_error_log_size, cuda::launch_cluster_dimension, cuda::event_without_timing}),
      (Numbers{CUDA_ERROR_INVALID_VALUE, CUDA_ERROR_NO_BINARY_FOR_GPU, CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES,
               CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
               CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
               CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED,
               CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
               CU_EVENT_DISABLE_TIMING}));
  EXPECT_EQ((Numbers{cuda::cooperative_launch_too_large, cuda::device_multiprocessors, cuda::device_pageable_access,
                     cuda::function_const_size, cuda::function_local_size, cuda::function_registers,
                     cuda::function_ptx_version, cuda::function_binary_version, cuda::launch_cooperative,
                     cuda::launch_programmatic_serialization, cuda::pointer_memory_type, cuda::pointer_device_address,
                     cuda::pointer_is_managed, cuda::pointer_device, cuda::memory_host, cuda::capture_relaxed,
                     cuda::event_blocks, cuda::device_most_shared}),
            (Numbers{CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT,
                     CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES,
                     CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, CU_FUNC_ATTRIBUTE_NUM_REGS, CU_FUNC_ATTRIBUTE_PTX_VERSION,
                     CU_FUNC_ATTRIBUTE_BINARY_VERSION, CU_LAUNCH_ATTRIBUTE_COOPERATIVE,
                     CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION, CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                     CU_POINTER_ATTRIBUTE_DEVICE_POINTER, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                     CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, CU_MEMORYTYPE_HOST, CU_STREAM_CAPTURE_MODE_RELAXED,
                     CU_EVENT_BLOCKING_SYNC, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN}));
  EXPECT_EQ(
      (Numbers{sizeof(cuda::LaunchAttribute), offsetof(cuda::LaunchAttribute, value), sizeof(cuda::LaunchParameters),
               offsetof(cuda::LaunchParameters, stream), offsetof(cuda::LaunchParameters, attribute_count)}),
      (Numbers{sizeof(CUlaunchAttribute), offsetof(CUlaunchAttribute, value), sizeof(CUlaunchConfig),
               offsetof(CUlaunchConfig, hStream), offsetof(CUlaunchConfig, numAttrs)}));
}

TEST(DriverApi, SaysWhatIsMissing) {
  if (driver::is_available()) GTEST_SKIP() << "there is a GPU";
  EXPECT_THAT(error_of(ErrorCode::unavailable, [] { return LoadedModule::load(corpus("basics.ptx")); }),
              HasSubstr("the CUDA driver"));
}

TEST_F(Gpu, RunsPtx14WithASignedBool) {
  const driver::Function pick = LoadedModule::load(corpus("legacy/ptx_1_4.ptx")).function();
  for (const bool through_extra : {false, true}) {
    const DeviceVector<int> out(2);
    auto packed = pick.kernel().bind<int*, int, bool>().pack(out.data(), -5, true);
    launch_bare(pick, through_extra ? nullptr : packed.params(), through_extra ? packed.extra() : nullptr);
    EXPECT_THAT(out.read(), ElementsAre(-5, 1));
  }
}

TEST_F(Gpu, ReadsConvertedValuesAsTheirTypes) {
  const driver::Function mix = LoadedModule::load(corpus("cuda_types.ptx")).function("mix");
  const DeviceVector<float> out(1);
  Arguments arguments(mix.kernel());
  mix.launch({}, arguments.set(0, out.data()).set(1, 0.5).set(2, 256).set_text(3, "{0, 2}").set(4, -448).set(5, 0.125));
  EXPECT_THAT(out.read(), ElementsAre(0.5 + 256 + 2 - 448 + 0.125));
}

TEST_F(Gpu, TakesATypedOverAlignedArgument) {
  const driver::Function stamp = LoadedModule::load(corpus("structs.ptx")).function("stamp");
  Tile tile{};
  std::iota(tile.cells.begin(), tile.cells.end(), 100);
  const DeviceVector<int> out(2);
  auto packed = stamp.kernel().bind<int*, Tile, bool>().pack(out.data(), tile, true);
  launch_bare(stamp, nullptr, packed.extra());
  stamp.bind<int*, Tile, bool>()({}, out.data() + 1, tile, false);
  EXPECT_THAT(out.read(), ElementsAre(115, 100));
}

TEST_F(Gpu, CopiesATileThroughATensorMap) {
  if (driver::current_gpu().number < 90) GTEST_SKIP() << "TMA needs sm_90";
  std::vector<int> matrix(std::size_t{64} * 16);
  std::iota(matrix.begin(), matrix.end(), 0);
  const DeviceVector<int> source(matrix);
  CUtensorMap map{};
  const std::array<cuuint64_t, 2> extent{16, 64};
  const cuuint64_t row_bytes = 16 * sizeof(int);
  const std::array<cuuint32_t, 2> box{16, 16};
  const std::array<cuuint32_t, 2> steps{1, 1};
  PTXSIG_CUDA(cuTensorMapEncodeTiled, &map, CU_TENSOR_MAP_DATA_TYPE_INT32, 2, source.data(), extent.data(), &row_bytes,
              box.data(), steps.data(), CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE,
              CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  const driver::Function load_tile = LoadedModule::load(corpus("tma.ptx")).function();
  for (const bool through_extra : {false, true}) {
    const DeviceVector<int> out(256);
    auto packed = load_tile.kernel().bind<int*, CUtensorMap, int>().pack(out.data(), map, 32);
    launch_bare(load_tile, through_extra ? nullptr : packed.params(), through_extra ? packed.extra() : nullptr);
    EXPECT_EQ(out.read(), std::vector<int>(matrix.begin() + 512, matrix.begin() + 768));
  }
}

TEST_F(Gpu, LetsAGraphCaptureALaunch) {
  const auto axpy =
      LoadedModule::load(corpus("basics.ptx")).function("axpy<float>").bind<float*, const float*, float, int>();
  const DeviceVector<float> y({1, 2});
  const DeviceVector<float> x({10, 20});
  CUstream stream = nullptr;
  CUgraph graph = nullptr;
  CUgraphExec runnable = nullptr;
  PTXSIG_CUDA(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
  PTXSIG_CUDA(cuStreamBeginCapture, stream, CU_STREAM_CAPTURE_MODE_GLOBAL);
  axpy({.grid = 1, .block = 32, .stream = stream}, y.data(), x.data(), 2.0F, 2);
  PTXSIG_CUDA(cuStreamEndCapture, stream, &graph);
  EXPECT_THAT(y.read(), ElementsAre(1, 2));
  PTXSIG_CUDA(cuGraphInstantiateWithFlags, &runnable, graph, 0);
  for (int run = 0; run < 2; ++run) PTXSIG_CUDA(cuGraphLaunch, runnable, stream);
  EXPECT_THAT(y.read(), ElementsAre(41, 82));
}

TEST_F(Gpu, WritesAVariableOfAnAdoptedModule) {
  const std::string path = corpus_path("basics.ptx");
  CUmodule handle = nullptr;
  CUfunction function = nullptr;
  PTXSIG_CUDA(cuModuleLoad, &handle, path.c_str());
  const Module module = Module::load(path);
  LoadedModule::adopt(module, handle).write("weights", std::array<float, 4>{1, 2, 3, 4});
  PTXSIG_CUDA(cuModuleGetFunction, &function, handle, module.kernel("scale").symbol().c_str());
  EXPECT_THAT(error_of(ErrorCode::mismatch, [&] { return driver::Function::adopt(module.kernel("gain"), function); }),
              HasSubstr("is not `gain"));

  const DeviceVector<float> values({1, 1, 1, 1});
  driver::Function::adopt(module.kernel("scale"), function)
      .bind<float*, const float*, float, int, bool>()({1, 4}, values.data(), values.data(), 2.0F, 4, true);
  EXPECT_THAT(values.read(), ElementsAre(-2, -4, -6, -8));
}

TEST_F(Gpu, LaunchesClustersAndLargeSharedMemory) {
  if (driver::current_gpu().number < 90) GTEST_SKIP() << "clusters need sm_90";
  const Module module = compile(R"(__global__ void k(unsigned* out) {
    extern __shared__ unsigned cells[];
    cells[50000] = __clusterSizeInBlocks();
    __syncthreads();
    *out = cells[50000 + threadIdx.x];
  })",
                                {.compiler = Compiler::nvrtc, .arch = {90}})
                            .module;
  const auto launch = LoadedModule::load(module).function().bind<unsigned*>();
  const DeviceVector<unsigned> out(1);
  launch({.grid = 8, .block = 1, .shared = 200004, .cluster = Dim3(4)}, out.data());
  EXPECT_THAT(out.read(), ElementsAre(4));
  EXPECT_THAT(error_of(ErrorCode::mismatch,
                       [&] { return launch({.grid = 6, .shared = 200004, .cluster = Dim3(4)}, out.data()), 0; }),
              HasSubstr("cluster-shape"));
  EXPECT_THAT(error_of(ErrorCode::mismatch, [&] { return launch({.shared = 300000}, out.data()), 0; }),
              HasSubstr("shared-size"));
}

TEST_F(Gpu, CompilesForItselfAndAppliesTheLaunchRules) {
  const Module module = compile(R"(#include <cooperative_groups.h>
    __device__ int seen[2];
    __global__ void k(int more) {
      extern __shared__ int cells[];
      cells[threadIdx.x] = __CUDA_ARCH__;
      cooperative_groups::this_grid().sync();
      seen[blockIdx.x] = cells[0] + more;
    })")
                            .module;
  const LoadedModule loaded = LoadedModule::load(module);
  const auto launch = loaded.function(module.kernel("k")).bind<int>();
  EXPECT_THAT(error_of(ErrorCode::mismatch, [&] { return launch({.grid = 2}, 1), 0; }),
              AllOf(HasSubstr("cooperative-missing"), HasSubstr("shared-missing")));
  launch({.grid = 2, .shared = 4, .cooperative = true}, 1);
  const int expected = driver::current_gpu().number * 10 + 1;
  EXPECT_THAT((loaded.read<std::array<int, 2>>("seen")), ElementsAre(expected, expected));
  EXPECT_THAT(error_of(ErrorCode::mismatch, [&] { return loaded.write("seen", std::array<float, 2>{}), 0; }),
              HasSubstr("`seen` is `int[2]`"));
}

TEST_F(Gpu, ReportsTheJitLog) {
  EXPECT_THAT(error_of(ErrorCode::driver, [] { return LoadedModule::load(module_of(".entry k() { frob.u32 %r; }")); }),
              HasSubstr("frob"));
}

// Each is something that lint reports, as the driver sees it.
TEST_F(Gpu, RefusesWhatLintSaysItDoes) {
  const std::string head = header;
  const std::string kernel = ".entry k() { ret; }\n";
  for (const std::string& text :
       {head + kernel, "\xef\xbb\xbf" + head + kernel, "text\n" + head + kernel, head + "// \xc3\xa9\n" + kernel,
        kernel, head + kernel + "text\n", head + kernel + head, replaced(head, "64", "32") + kernel,
        replaced(head, "sm_80", "sm_120") + kernel, head + ".entry k(.param .texref t) { ret; }",
        head + ".entry k(.param .u64 .ptr .shared p) { ret; }", head + ".entry k(.param .u64 .ptr .const p) { ret; }",
        head + ".entry k(.param .b8 a[32765]) { ret; }"}) {
    CUmodule handle = nullptr;
    const Module module = Module::parse(text);
    EXPECT_EQ(PTXSIG_CUDA_FUNCTION(cuModuleLoadData)(&handle, text.c_str()) != CUDA_SUCCESS,
              has_errors(lint({&module, 1}, {.gpus = {driver::current_gpu()}})))
        << text;
  }
}

}  // namespace
}  // namespace ptxsig::test
