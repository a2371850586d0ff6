#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "ptxsig/arguments.hpp"
#include "ptxsig/bind.hpp"
#include "ptxsig/module.hpp"

struct CUmod_st;
struct CUfunc_st;

/// Loads and launches kernels. libcuda is loaded on first use; without it, calls throw `ErrorCode::unavailable`.
namespace ptxsig::driver {

/// Whether there is a driver and a GPU.
[[nodiscard]] PTXSIG_API bool is_available() noexcept;

/// The device of the thread's context. A thread that has none is given the primary context of `fallback_device`.
PTXSIG_API int current_device(int fallback_device = 0);

/// The architecture of that device.
[[nodiscard]] PTXSIG_API Arch current_gpu();

template <class... Ts>
class Launcher;

/// A kernel that is loaded in a context. Cheap to copy, and safe to share between threads.
class PTXSIG_API Function {
 public:
  /// Wraps a `CUfunction` of the current context, which the caller keeps alive.
  [[nodiscard]] static Function adopt(const Kernel& kernel, CUfunc_st* handle);

  /// Laid out for the device, as the driver confirmed.
  [[nodiscard]] const Kernel& kernel() const noexcept;
  [[nodiscard]] CUfunc_st* handle() const noexcept;

  template <class... Ts>
  [[nodiscard]] Launcher<Ts...> bind() const {
    return Launcher<Ts...>(*this);
  }

  /// `arguments` must be this kernel's.
  void launch(const LaunchConfig& config, Arguments& arguments) const;

 private:
  template <class...>
  friend class Launcher;
  friend class LoadedModule;
  struct State;

  Function(const Kernel& kernel, CUfunc_st* handle, std::shared_ptr<const void> owner);
  void launch_unchecked(const LaunchConfig& config, void** params) const;

  std::shared_ptr<State> state_;
};

/// A function whose argument types were checked once.
template <class... Ts>
class Launcher {
 public:
  explicit Launcher(Function function) : function_(std::move(function)), binding_(function_.kernel()) {}

  template <class... Us>
  void operator()(const LaunchConfig& config, const Us&... values) const {
    auto arguments = binding_.pack(values...);
    function_.launch_unchecked(config, arguments.params());
  }

  /// As for a `Binding`.
  [[nodiscard]] Findings findings() const { return binding_.findings(); }

 private:
  Function function_;
  Binding<Ts...> binding_;
};

/// A module in a context. It is unloaded when the last copy of it, or of one of its functions, is gone.
class PTXSIG_API LoadedModule {
 public:
  /// Loads into the thread's context, or else the primary context of device 0. Of a library with many fatbins, each is
  /// loaded when first used.
  [[nodiscard]] static LoadedModule load(const Module& module);

  /// Wraps a `CUmodule` of the current context that was loaded from `module`'s bytes, and that the caller keeps alive.
  [[nodiscard]] static LoadedModule adopt(const Module& module, CUmod_st* handle);

  [[nodiscard]] Function function(std::string_view name = {}) const;
  [[nodiscard]] Function function(const Kernel& kernel) const;

  /// Writes a `__constant__` or `__device__` variable, which must have exactly that size, and waits until it is done.
  void write_bytes(std::string_view variable, std::span<const std::byte> bytes, CUstream_st* stream = nullptr) const;

  template <class T>
  void write(std::string_view variable, const T& value, CUstream_st* stream = nullptr) const {
    const auto& bytes = detail::lowered(value);
    write_bytes(variable, std::as_bytes(std::span(std::addressof(bytes), 1)), stream);
  }

 private:
  struct State;

  explicit LoadedModule(std::shared_ptr<State> state) : state_(std::move(state)) {}

  std::shared_ptr<State> state_;
};

/// Loads a module into whichever context is current, once for each. Safe to share between threads.
class PTXSIG_API ModuleCache {
 public:
  explicit ModuleCache(Module module);

  /// `fallback_device` is as for `current_device`.
  [[nodiscard]] LoadedModule current(int fallback_device = 0) const;

 private:
  struct State;

  std::shared_ptr<State> state_;
};

/// Where the arrays of a launch come from.
struct Producers {
  std::vector<CUstream_st*> streams;  ///< On which their contents are being written.
  std::optional<int> device;

  /// Throws where arrays are on different devices.
  PTXSIG_API void add_device(int number);

  void add_stream(CUstream_st* stream) {
    if (std::find(streams.begin(), streams.end(), stream) == streams.end()) streams.push_back(stream);
  }
};

/// Launches a kernel in whichever context is current, in order with other frameworks' work on its arrays. Safe to share
/// between threads.
class PTXSIG_API GuestKernel {
 public:
  GuestKernel(ModuleCache module, Kernel kernel);

  /// The launch waits for each producer's stream, and each then waits for the launch.
  void launch(const LaunchConfig& config, Arguments& arguments, const Producers& producers) const;

 private:
  struct State;

  std::shared_ptr<State> state_;
};

}  // namespace ptxsig::driver
