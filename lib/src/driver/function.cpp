#include <algorithm>
#include <atomic>
#include <cstring>
#include <mutex>
#include <ranges>

#include "driver/cuda.hpp"
#include "driver/launch_rules.hpp"
#include "formats/ptx/launch_needs.hpp"
#include "ptxsig/check.hpp"
#include "ptxsig/error.hpp"
#include "signature/definitions.hpp"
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

// What the driver does not check. It refuses any other fault in a launch's shape, so the rules need to run only then.
struct Demands {
  std::uint32_t least_shared = 0;
  bool cooperative = false;
  const TritonMetadata* triton = nullptr;
};

Demands demands_of(const Kernel& loaded) {
  const Image& code = *loaded.definitions().front().image;
  if (const TritonMetadata* metadata = code.triton.get()) return {metadata->shared, metadata->cooperative, metadata};
  const std::optional<Definition> ptx = ptx_of(loaded);
  if (!ptx) return {};
  const auto& [image, entry] = *ptx;
  const ptx::LaunchNeeds needs = ptx::launch_needs(*image, *entry);
  return {needs.dynamic_shared != nullptr ? 1U : 0U, needs.synchronises_grid};
}

}  // namespace

struct alignas(64) Function::State {
  State(CUfunc_st* loaded, Kernel placed, Kernel asked_for, std::shared_ptr<const void> keeper)
      : handle(loaded),
        demands(demands_of(placed)),
        asked(std::move(asked_for)),
        kernel(std::move(placed)),
        owner(std::move(keeper)) {}

  // All that a plain launch reads is in one cache line, since the driver's own work pushes it out each time.
  decltype(cuda::Api::launch) plain_launch = cuda::api().launch;
  CUfunc_st* handle;
  Demands demands;
  std::atomic<std::uint32_t> shared_limit{0};  // What the function is known to allow.
  Kernel asked;

  Kernel kernel;
  const cuda::Api& api = cuda::api();
  std::shared_ptr<const void> owner;
  std::mutex mutex{};

  [[gnu::noinline]] cuda::Result allow_shared(std::uint32_t bytes) {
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

  [[gnu::noinline]] cuda::Result launch_with_attributes(const LaunchConfig& config, void** params) const {
    const auto& [grid, block, shared, stream, cluster, cooperative, pdl, force] = config;
    if (!cluster && !pdl)
      return api.launch_cooperatively(handle, grid.x, grid.y, grid.z, block.x, block.y, block.z, shared, stream,
                                      params);
    if (api.launch_with_attributes == nullptr)
      throw Error(ErrorCode::unavailable, "clusters and dependent launches need a driver for CUDA 11.8 or later");
    std::array<cuda::LaunchAttribute, 3> attributes{};
    unsigned count = 0;
    if (cluster) {
      allow_cluster(*cluster);
      attributes[count++] = {cuda::launch_cluster_dimension, {cluster->x, cluster->y, cluster->z}};
    }
    if (cooperative) attributes[count++] = {cuda::launch_cooperative, {1}};
    if (pdl) attributes[count++] = {cuda::launch_programmatic_serialization, {1}};
    const cuda::LaunchParameters launch{grid, block, shared, stream, attributes.data(), count};
    return api.launch_with_attributes(&launch, handle, params, nullptr);
  }

  // Missing shared memory is only a warning ahead of a launch, but here it would end the context.
  [[gnu::cold]] void apply_rules(const LaunchConfig& config) const {
    Findings findings = check_launch(kernel, shape_of(config));
    if (config.force) std::erase_if(findings, passes_the_driver);
    for (Finding& finding : findings) {
      if (passes_the_driver(finding)) finding.help.insert(0, "force the launch if it takes no such path, or ");
      if (finding.rule == Rule::shared_missing) finding.severity = Severity::error;
    }
    if (has_errors(findings)) throw Error(ErrorCode::mismatch, std::move(findings));
  }

  [[nodiscard]] LaunchConfig with_defaults(LaunchConfig config) const {
    if (config.shared == 0) config.shared = demands.triton->shared;
    config.cooperative |= demands.triton->cooperative;
    config.pdl |= demands.triton->pdl;
    return config;
  }

  [[gnu::noinline]] void require_tritons_values(void** params) const {
    const auto value_at = [&](std::size_t index) {
      std::uint64_t value = 0;
      std::memcpy(&value, params[index], std::min<std::size_t>(sizeof value, kernel.params()[index].size));
      return value;
    };
    const std::size_t used_slots = kernel.params().size() - demands.triton->scratch_slots;
    if (demands.triton->scratch_bytes != 0 && used_slots != 0 && value_at(used_slots - 1) == 0) {
      throw Error(ErrorCode::value, fmt::format("{}: the kernel needs {} of memory for each program",
                                                argument_title(kernel.name(), used_slots - 1, "scratch"),
                                                counted(demands.triton->scratch_bytes, "byte")));
    }

    // Triton leaves out the masks and the narrow loads that other values would need.
    const std::vector<std::uint32_t>& divisors = demands.triton->divisors;
    for (std::size_t i = 0; i < std::min(divisors.size(), kernel.params().size()); ++i) {
      if (divisors[i] == 0 || value_at(i) % divisors[i] == 0) continue;
      throw Error(ErrorCode::value,
                  fmt::format("{}: Triton compiled the kernel for multiples of {} here\n  help: compile it with such "
                              "an argument as this one, or with do_not_specialize",
                              argument_title(kernel.name(), i, kernel.params()[i].name), divisors[i]));
    }
  }

  void launch(const LaunchConfig& config, void** params) {
    if (config.shared < demands.least_shared || (demands.cooperative && !config.cooperative)) [[unlikely]] {
      if (!config.force) apply_rules(config);
    }
    cuda::Result result = cuda::success;
    if (config.shared > shared_limit.load(std::memory_order_acquire)) [[unlikely]] {
      result = allow_shared(config.shared);
    }
    if (result == cuda::success) [[likely]] {
      result = config.cluster || config.cooperative || config.pdl
                   ? launch_with_attributes(config, params)
                   : plain_launch(handle, config.grid.x, config.grid.y, config.grid.z, config.block.x, config.block.y,
                                  config.block.z, config.shared, config.stream, params, nullptr);
    }
    if (result != cuda::success) [[unlikely]] {
      explain(result, config);
    }
  }

  int active_blocks(int block_size, std::uint32_t shared) {
    int blocks = 0;
    allow_shared(shared);  // Where that fails, no block fits.
    cuda::require(api.active_blocks(&blocks, handle, block_size, shared), "work out the occupancy");
    return blocks;
  }

  [[noreturn, gnu::cold]] void explain(cuda::Result result, const LaunchConfig& config) {
    apply_rules(config);
    std::string help;
    if (result == cuda::launch_out_of_resources) {
      help = fmt::format("  help: the kernel's registers allow at most {} threads in a block",
                         attribute_of(handle, cuda::function_max_threads));
    } else if (result == cuda::cooperative_launch_too_large) {
      const int multiprocessors = cuda::device_attribute(cuda::device_multiprocessors, current_device());
      help = fmt::format("  help: at most {} such blocks run at once",
                         multiprocessors * active_blocks(static_cast<int>(volume(config.block)), config.shared));
    } else if (result == cuda::invalid_value && config.shared != 0) {
      help =
          fmt::format("  help: the kernel has {} bytes of static shared memory besides the {} that the launch asks for",
                      attribute_of(handle, cuda::function_static_shared), config.shared);
    }
    cuda::fail(result, "launch " + backquoted(kernel.name()), help);
  }
};

Function::Function(const Kernel& kernel, const Kernel& asked, CUfunc_st* handle, std::shared_ptr<const void> owner)
    : state_(std::make_shared<State>(handle, confirmed(kernel.on(current_gpu()), handle), asked, std::move(owner))) {
  if (const auto cluster = state_->kernel.signature().bounds.cluster) state_->allow_cluster(*cluster);
}

Function Function::adopt(const Kernel& kernel, CUfunc_st* handle) {
  if (handle == nullptr) throw Error(ErrorCode::usage, "the CUfunction is null");
  return {kernel, kernel, handle, nullptr};
}

const Kernel& Function::kernel() const noexcept { return state_->kernel; }

CUfunc_st* Function::handle() const noexcept { return state_->handle; }

void Function::launch(const LaunchConfig& config, Arguments& arguments) const {
  if (!is_same_kernel(state_->asked, arguments.kernel()) && !is_same_kernel(kernel(), arguments.kernel())) {
    throw Error(ErrorCode::usage, fmt::format("the arguments are for {}, not for this module's {}",
                                              backquoted(arguments.kernel().name()), backquoted(kernel().name())));
  }
  launch_unchecked(config, arguments.params());
}

void Function::launch_unchecked(const LaunchConfig& config, void** params) const {
  if (state_->demands.triton == nullptr) [[likely]] {
    state_->launch(config, params);
  } else {
    state_->require_tritons_values(params);
    state_->launch(state_->with_defaults(config), params);
  }
}

Attributes Function::attributes() const {
  const auto of = [&](int attribute) { return attribute_of(handle(), attribute); };
  return {of(cuda::function_registers),   of(cuda::function_static_shared), of(cuda::function_const_size),
          of(cuda::function_local_size),  of(cuda::function_max_threads),   of(cuda::function_max_dynamic_shared),
          of(cuda::function_ptx_version), of(cuda::function_binary_version)};
}

int Function::max_active_blocks_per_multiprocessor(int block_size, std::uint32_t dynamic_shared) const {
  return state_->active_blocks(block_size, dynamic_shared);
}

std::size_t Function::available_dynamic_shared_memory_per_block(int blocks_per_multiprocessor, int block_size) const {
  // The driver's own answer leaves out what it keeps for each block, and stops at the function's present limit.
  const int most = cuda::device_attribute(cuda::device_most_shared, current_device()) -
                   attribute_of(handle(), cuda::function_static_shared);
  const auto sizes = std::views::iota(0U, static_cast<std::uint32_t>(std::max(most, 0)) + 1);
  const auto fits = [&](std::uint32_t bytes) {
    return state_->active_blocks(block_size, bytes) >= blocks_per_multiprocessor;
  };
  const auto fitting = static_cast<std::size_t>(std::ranges::partition_point(sizes, fits) - sizes.begin());
  if (fitting == 0)
    throw Error(ErrorCode::value, fmt::format("{} of {} do not fit a multiprocessor",
                                              counted(static_cast<std::uint64_t>(blocks_per_multiprocessor), "block"),
                                              counted(static_cast<std::uint64_t>(block_size), "thread")));
  return fitting - 1;
}

SuggestedLaunch Function::max_potential_block_size(std::uint32_t dynamic_shared, int block_size_limit) const {
  if (const std::optional<Dim3>& required = kernel().signature().bounds.required_threads) {
    const auto threads = static_cast<int>(volume(*required));
    return {cuda::device_attribute(cuda::device_multiprocessors, current_device()) *
                state_->active_blocks(threads, std::max(dynamic_shared, state_->demands.least_shared)),
            threads};
  }
  SuggestedLaunch best;
  state_->allow_shared(dynamic_shared);
  cuda::require(state_->api.best_block_size(&best.min_grid_size, &best.max_block_size, handle(), nullptr,
                                            dynamic_shared, block_size_limit),
                "work out the occupancy");
  return best;
}

}  // namespace ptxsig::driver
