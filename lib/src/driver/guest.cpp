#include <atomic>
#include <deque>
#include <map>
#include <mutex>

#include "driver/cuda.hpp"
#include "ptxsig/error.hpp"
#include "support/text.hpp"

// Launching inside another framework, whose contexts and streams are not ours to choose.
namespace ptxsig::driver {
namespace {

// One T for each context, made when that context first asks.
template <class T>
class PerContext {
 public:
  struct Item {
    std::uint64_t context_id;
    int device;
    T value;
  };

  template <class Make>
  const Item& current(int fallback_device, Make make) {
    const Item* last = last_.load(std::memory_order_acquire);
    if (last != nullptr && last->context_id == cuda::current_context_id()) [[likely]] {
      return *last;
    }
    const int device = current_device(fallback_device);
    const std::uint64_t id = cuda::current_context_id();
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(items_, id, &Item::context_id);
    const Item& item = found != items_.end() ? *found : items_.emplace_back(Item{id, device, make()});
    last_.store(&item, std::memory_order_release);
    return item;
  }

 private:
  std::mutex mutex_;
  std::deque<Item> items_;
  std::atomic<const Item*> last_{nullptr};
};

void require_reachable(const Kernel& kernel, const Producers::Address& raw, int device, CUstream_st* stream) {
  const auto refuse = [&](const std::string& fault) {
    const std::string title = argument_title(kernel.name(), raw.index, kernel.params()[raw.index].name);
    const bool is_scratch = kernel.signature().is_scratch(raw.index);
    throw Error(
        ErrorCode::value,
        fmt::format("{}: the address {:#x} {}{}", title, raw.address, fault,
                    is_scratch
                        ? "\n  help: that is Triton's scratch pointer; leave out constants, and integers that were 1"
                        : ""));
  };
  // Memory that a graph allocates exists only while the graph runs.
  if (can_reach(raw.address) || cuda::is_capturing(stream)) {
    if (raw.align != 0 && raw.address % raw.align != 0) refuse("is not aligned for the kernel's type");
    return;
  }
  const Memory memory = memory_at(raw.address);
  refuse(memory.kind == Memory::Kind::device
             ? fmt::format("is on device {}, which device {} cannot reach", memory.device, device)
             : "is not in memory that the GPU can reach");
}

// A graph may be run at any later time, and nothing tells when it is destroyed.
void keep_loaded(const Function& function) {
  static std::mutex mutex;
  static auto& kept = *new std::map<CUfunc_st*, Function>;
  const std::scoped_lock lock(mutex);
  kept.try_emplace(function.handle(), function);
}

}  // namespace

struct ModuleCache::State {
  Module module;
  PerContext<LoadedModule> loaded{};
};

ModuleCache::ModuleCache(Module module) : state_(new State{std::move(module)}) {}

LoadedModule ModuleCache::current(int fallback_device) const {
  return state_->loaded.current(fallback_device, [&] { return LoadedModule::load(state_->module); }).value;
}

void Producers::add_device(int number) {
  if (device && *device != number) {
    throw Error(ErrorCode::value, fmt::format("the arrays are on different devices: {} and {}", *device, number));
  }
  device = number;
}

struct GuestKernel::State {
  ModuleCache module;
  Kernel kernel;
  PerContext<Function> functions{};
};

GuestKernel::GuestKernel(ModuleCache module, Kernel kernel) : state_(new State{std::move(module), std::move(kernel)}) {}

const Function& GuestKernel::function() const {
  return state_->functions.current(0, [&] { return state_->module.current().function(state_->kernel); }).value;
}

void GuestKernel::launch(const LaunchConfig& config, Arguments& arguments, const Producers& producers) const {
  const auto& [context_id, device, function] = state_->functions.current(
      producers.device.value_or(0), [&] { return state_->module.current().function(state_->kernel); });
  if (producers.device && *producers.device != device) [[unlikely]] {
    throw Error(ErrorCode::value, fmt::format("{}: the arrays are on device {}, but the current device is {}",
                                              backquoted(state_->kernel.name()), *producers.device, device));
  }
  for (const Producers::Address& raw : producers.addresses) {
    if (!config.force) require_reachable(state_->kernel, raw, device, config.stream);
  }
  // The default stream cannot be captured.
  if (config.stream != nullptr && cuda::is_capturing(config.stream)) keep_loaded(function);
  const auto for_each_other_stream = [&](auto order) {
    for (CUstream_st* stream : producers.streams) {
      if (stream != config.stream) order(stream);
    }
    if (producers.may_use_default_stream && config.stream != nullptr) order(nullptr);
  };
  for_each_other_stream([&](CUstream_st* stream) { cuda::order_streams(stream, config.stream); });
  function.launch(config, arguments);
  for_each_other_stream([&](CUstream_st* stream) { cuda::order_streams(config.stream, stream); });
  if (producers.has_unknown_stream && !cuda::is_capturing(config.stream)) [[unlikely]] {
    cuda::require(cuda::api().synchronize_stream(config.stream), "wait for the kernel");
  }
}

}  // namespace ptxsig::driver
