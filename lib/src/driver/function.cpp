#include <algorithm>
#include <atomic>
#include <mutex>

#include "driver/cuda.hpp"
#include "ptxsig/check.hpp"
#include "ptxsig/error.hpp"
#include "support/text.hpp"

// A loaded kernel: confirming it with the driver, launching it, and explaining a refusal.
namespace ptxsig::driver {
namespace {

// The driver's word is final on a GPU that the table lacks. Anywhere else, a difference means the wrong function.
Kernel confirmed(const Kernel& kernel, CUfunc_st* handle) {
  const cuda::Api& api = cuda::api();
  const auto refuse = [&](const std::string& difference) {
    throw Error(ErrorCode::mismatch, fmt::format("the loaded function is not {}: {}",
                                                 backquoted(to_string(kernel.signature())), difference));
  };
  const char* symbol = nullptr;
  if (api.function_name != nullptr && api.function_name(&symbol, handle) == cuda::success &&
      kernel.symbol() != symbol) {
    refuse("its symbol is " + backquoted(symbol));
  }
  if (api.param_info == nullptr) return kernel;

  std::vector<std::uint32_t> offsets;
  std::size_t offset = 0;
  std::size_t size = 0;
  for (const Param& param : kernel.params()) {
    const cuda::Result result = api.param_info(handle, offsets.size(), &offset, &size);
    if (result == cuda::invalid_value) refuse("it has only " + counted(offsets.size(), "parameter"));
    cuda::require(result, "read the function's parameters");
    if (size != param.size || offset != param.offset.value_or(offset)) {
      refuse(fmt::format("its argument {} has {} at offset {}", offsets.size() + 1, counted(size, "byte"), offset));
    }
    offsets.push_back(static_cast<std::uint32_t>(offset));
  }
  if (api.param_info(handle, offsets.size(), &offset, &size) == cuda::success) refuse("it has more parameters");
  return kernel.signature().size ? kernel : kernel.with_offsets(offsets);
}

int attribute_of(CUfunc_st* handle, int attribute) {
  int value = 0;
  cuda::require(cuda::api().function_attribute(&value, attribute, handle), "read the function's attributes");
  return value;
}

bool is_same_kernel(const Kernel& a, const Kernel& b) {
  if (&a.signature() == &b.signature()) return true;
  return std::ranges::find(a.definitions(), b.definitions().front().entry, &Definition::entry) !=
             a.definitions().end() ||
         std::ranges::find(b.definitions(), a.definitions().front().entry, &Definition::entry) != b.definitions().end();
}

}  // namespace

struct Function::State {
  const cuda::Api& api;
  CUfunc_st* handle;
  Kernel kernel;
  std::shared_ptr<const void> owner;
  std::atomic<std::uint32_t> shared_limit{0};  // What the function is known to allow.
  std::mutex mutex{};

  cuda::Result allow_shared(std::uint32_t bytes) {
    const std::scoped_lock lock(mutex);
    const auto allowed = static_cast<std::uint32_t>(attribute_of(handle, cuda::function_max_dynamic_shared));
    const cuda::Result result = bytes <= allowed ? cuda::success
                                                 : api.set_function_attribute(handle, cuda::function_max_dynamic_shared,
                                                                              static_cast<int>(bytes));
    if (result == cuda::success) shared_limit = std::max(bytes, allowed);
    return result;
  }

  void allow_cluster(Dim3 cluster) const {
    constexpr std::uint64_t portable = 8;
    // Where the GPU refuses, the launch does too, and says so.
    if (volume(cluster) > portable) api.set_function_attribute(handle, cuda::function_non_portable_cluster, 1);
  }

  cuda::Result launch_clusters(const LaunchConfig& config, Dim3 cluster, void** params) const {
    if (api.launch_with_attributes == nullptr)
      throw Error(ErrorCode::unavailable, "clusters need a driver for CUDA 11.8 or later");
    allow_cluster(cluster);
    cuda::LaunchAttribute attribute{cuda::launch_cluster_dimension, {cluster.x, cluster.y, cluster.z}};
    const cuda::LaunchParameters launch{config.grid, config.block, config.shared, config.stream, &attribute, 1};
    return api.launch_with_attributes(&launch, handle, params, nullptr);
  }

  // The driver checks a launch's shape anyway, so explaining its refusal costs nothing until it happens.
  [[noreturn]] void explain(cuda::Result result, const LaunchConfig& config) const {
    Findings findings = check_launch(kernel, {config.grid, config.block, config.shared, config.cluster});
    if (has_errors(findings)) throw Error(ErrorCode::mismatch, std::move(findings));
    std::string help;
    if (result == cuda::launch_out_of_resources) {
      help = fmt::format("  help: the kernel's registers allow at most {} threads in a block",
                         attribute_of(handle, cuda::function_max_threads));
    } else if (result == cuda::invalid_value && config.shared != 0) {
      help =
          fmt::format("  help: the kernel has {} bytes of static shared memory besides the {} that the launch asks for",
                      attribute_of(handle, cuda::function_static_shared), config.shared);
    }
    cuda::fail(result, "launch " + backquoted(kernel.name()), help);
  }
};

Function::Function(const Kernel& kernel, CUfunc_st* handle, std::shared_ptr<const void> owner)
    : state_(new State{cuda::api(), handle, confirmed(kernel.on(current_gpu()), handle), std::move(owner)}) {
  if (const auto cluster = state_->kernel.signature().bounds.cluster) state_->allow_cluster(*cluster);
}

Function Function::adopt(const Kernel& kernel, CUfunc_st* handle) {
  if (handle == nullptr) throw Error(ErrorCode::usage, "the CUfunction is null");
  return {kernel, handle, nullptr};
}

const Kernel& Function::kernel() const noexcept { return state_->kernel; }

CUfunc_st* Function::handle() const noexcept { return state_->handle; }

void Function::launch(const LaunchConfig& config, Arguments& arguments) const {
  if (!is_same_kernel(kernel(), arguments.kernel())) {
    throw Error(ErrorCode::usage, fmt::format("the arguments are for {}, not for this module's {}",
                                              backquoted(arguments.kernel().name()), backquoted(kernel().name())));
  }
  launch_unchecked(config, arguments.params());
}

void Function::launch_unchecked(const LaunchConfig& config, void** params) const {
  State& state = *state_;
  cuda::Result result = cuda::success;
  if (config.shared > state.shared_limit.load(std::memory_order_acquire)) [[unlikely]] {
    result = state.allow_shared(config.shared);
  }
  if (result == cuda::success) [[likely]] {
    result = config.cluster
                 ? state.launch_clusters(config, *config.cluster, params)
                 : state.api.launch(state.handle, config.grid.x, config.grid.y, config.grid.z, config.block.x,
                                    config.block.y, config.block.z, config.shared, config.stream, params, nullptr);
  }
  if (result != cuda::success) [[unlikely]] {
    state.explain(result, config);
  }
}

}  // namespace ptxsig::driver
