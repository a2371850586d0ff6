#include <atomic>
#include <deque>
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

// Makes work that is queued on `later` from now on wait for what `earlier` has queued so far.
void order_streams(CUstream_st* earlier, CUstream_st* later) {
  // The null stream and CU_STREAM_LEGACY are one stream.
  const auto number_of = [](cuda::Stream stream) {
    return stream == nullptr ? 1 : reinterpret_cast<std::uintptr_t>(stream);
  };
  if (number_of(earlier) == number_of(later)) return;
  const cuda::Api& api = cuda::api();
  const auto is_capturing = [&](cuda::Stream stream) {
    int status = 0;
    return api.stream_is_capturing(stream, &status) == cuda::success && status != 0;
  };
  // A graph cannot depend on work outside it, and trying would end the capture.
  if (is_capturing(earlier) != is_capturing(later)) return;

  CUevent_st* event = nullptr;
  cuda::require(api.create_event(&event, cuda::event_without_timing), "create an event");
  cuda::Result result = api.record_event(event, earlier);
  if (result == cuda::success) result = api.wait_for_event(later, event, 0);
  api.destroy_event(event);
  cuda::require(result, "order one stream after another");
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

void GuestKernel::launch(const LaunchConfig& config, Arguments& arguments, const Producers& producers) const {
  const auto& [context_id, device, function] = state_->functions.current(
      producers.device.value_or(0), [&] { return state_->module.current().function(state_->kernel); });
  if (producers.device && *producers.device != device) [[unlikely]] {
    throw Error(ErrorCode::value, fmt::format("{}: the arrays are on device {}, but the current device is {}",
                                              backquoted(state_->kernel.name()), *producers.device, device));
  }
  for (CUstream_st* stream : producers.streams) order_streams(stream, config.stream);
  function.launch(config, arguments);
  for (CUstream_st* stream : producers.streams) order_streams(config.stream, stream);
}

}  // namespace ptxsig::driver
