#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ptxsig/arguments.hpp"
#include "ptxsig/bind.hpp"
#include "ptxsig/module.hpp"

struct CUctx_st;
struct CUmod_st;
struct CUfunc_st;

/// Loads and launches kernels. libcuda is loaded on first use; without it, calls throw `ErrorCode::unavailable`.
namespace ptxsig::driver {

/// Whether there is a driver and a GPU.
[[nodiscard]] PTXSIG_API bool is_available() noexcept;

/// The device of the thread's context. A thread that has none is given the primary context of `fallback_device`.
PTXSIG_API int current_device(int fallback_device = 0);

/// The architecture of that device, or of device 0. It makes no context.
[[nodiscard]] PTXSIG_API Arch current_gpu();

/// For `CompileOptions::launch_gpu`: `current_gpu` where the process has started the driver, else the machine's first
/// GPU, else empty. It does not start the driver, so the process can still fork.
[[nodiscard]] PTXSIG_API Arch likely_gpu();

/// What the driver knows of an address.
struct Memory {
  enum class Kind : std::uint8_t { unknown, device, managed, pinned };

  Kind kind = Kind::unknown;
  int device = 0;
  bool is_reachable = false;  ///< By that address, from the current context.
};

[[nodiscard]] PTXSIG_API Memory memory_at(std::uint64_t address);

/// Whether a kernel in the current context can use that address, which may be just past the end of an allocation.
[[nodiscard]] PTXSIG_API bool can_reach(std::uint64_t address);

/// Where an address points. It takes longer to find than `Memory`.
struct Place {
  Memory memory{};
  bool is_host = false;          ///< Memory of this process that the driver does not know.
  std::uint64_t bytes_left = 0;  ///< Up to the end of an allocation that the driver knows.
};

[[nodiscard]] PTXSIG_API Place place_of(std::uint64_t address);

/// What a loaded kernel takes of a GPU, under the names that cuda.core has.
struct Attributes {
  int num_regs = 0;           ///< For each thread.
  int shared_size_bytes = 0;  ///< Static.
  int const_size_bytes = 0;
  int local_size_bytes = 0;  ///< For each thread.
  int max_threads_per_block = 0;
  int max_dynamic_shared_size_bytes = 0;  ///< As it stands; a launch raises it.
  int ptx_version = 0;
  int binary_version = 0;
};

struct SuggestedLaunch {
  int min_grid_size = 0;  ///< The blocks that fill the GPU.
  int max_block_size = 0;
};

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

  [[nodiscard]] Attributes attributes() const;
  [[nodiscard]] int max_active_blocks_per_multiprocessor(int block_size, std::uint32_t dynamic_shared = 0) const;
  [[nodiscard]] std::size_t available_dynamic_shared_memory_per_block(int blocks_per_multiprocessor,
                                                                      int block_size) const;

  /// The block size of the best occupancy. A limit of 0 is none.
  [[nodiscard]] SuggestedLaunch max_potential_block_size(std::uint32_t dynamic_shared = 0,
                                                         int block_size_limit = 0) const;

  template <class... Ts>
  [[nodiscard]] Launcher<Ts...> bind() const {
    return Launcher<Ts...>(*this);
  }

  /// `arguments` must be this kernel's. Like a `Launcher`, it throws where the launch rules find an error, or missing
  /// shared memory.
  void launch(const LaunchConfig& config, Arguments& arguments) const;

 private:
  template <class...>
  friend class Launcher;
  friend class LoadedModule;
  struct State;

  // `asked` is the same kernel in the build that the caller has.
  Function(const Kernel& kernel, const Kernel& asked, CUfunc_st* handle, std::shared_ptr<const void> owner);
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

/// A `__constant__` or `__device__` variable in a context.
class PTXSIG_API DeviceVariable {
 public:
  [[nodiscard]] std::uint64_t address() const noexcept { return address_; }
  [[nodiscard]] std::size_t size() const noexcept { return size_; }

  /// Opaque where only the size is known.
  [[nodiscard]] const TypeRef& type() const noexcept { return type_; }

  // Each waits until it is done. With a stream, it comes after that stream's work; with none, after all work in the
  // context, on whichever streams kernels were launched.
  void write(std::size_t offset, std::span<const std::byte> bytes, CUstream_st* stream = nullptr) const;
  void read(std::size_t offset, std::span<std::byte> bytes, CUstream_st* stream = nullptr) const;

  /// From `size` bytes of the GPU's memory, which work on `producers` may still be writing.
  void copy(std::size_t offset, std::uint64_t from, std::size_t size, CUstream_st* stream = nullptr,
            std::span<CUstream_st* const> producers = {}) const;

  /// Throws unless it is the whole of the variable, and has the same meaning where that is known.
  void require_type(const Type& given) const;
  void require_size(std::size_t given) const;

  /// Whether the bytes of an array of such elements mean to the variable what they mean to the array.
  [[nodiscard]] bool is_stored_as(const Type& element) const;

 private:
  friend class LoadedModule;

  DeviceVariable() = default;

  template <class Copy>
  void transfer(std::size_t offset, std::size_t size, CUstream_st* stream, Copy copy) const;

  std::shared_ptr<const void> owner_;
  CUctx_st* context_ = nullptr;
  std::string name_;
  std::uint64_t address_ = 0;
  std::size_t size_ = 0;
  TypeRef type_;
};

/// A module in a context. It is unloaded when the last copy of it, or of one of its functions, is gone.
class PTXSIG_API LoadedModule {
 public:
  /// Loads into the thread's context, or else the primary context of device 0. Of a library with many fatbins, each is
  /// loaded when first used. Source that was compiled with no architecture given is compiled again for this GPU.
  [[nodiscard]] static LoadedModule load(const Module& module);

  /// Wraps a `CUmodule` of the current context that was loaded from `module`'s bytes, and that the caller keeps alive.
  [[nodiscard]] static LoadedModule adopt(const Module& module, CUmod_st* handle);

  [[nodiscard]] Function function(std::string_view name = {}) const;
  [[nodiscard]] Function function(const Kernel& kernel) const;

  [[nodiscard]] DeviceVariable variable(std::string_view name) const;

  /// Writes the whole of a variable; see `DeviceVariable::write`.
  void write_bytes(std::string_view name, std::span<const std::byte> bytes, CUstream_st* stream = nullptr) const;

  template <class T>
  void write(std::string_view name, const T& value, CUstream_st* stream = nullptr) const {
    const auto& bytes = detail::lowered(value);
    const DeviceVariable target = variable(name);
    target.require_type(*type_of<detail::Lowered<T>>());
    target.write(0, std::as_bytes(std::span(std::addressof(bytes), 1)), stream);
  }

  template <class T>
    requires std::is_trivially_copyable_v<T>
  [[nodiscard]] T read(std::string_view name, CUstream_st* stream = nullptr) const {
    const DeviceVariable source = variable(name);
    source.require_type(*type_of<T>());
    T value{};
    source.read(0, std::as_writable_bytes(std::span(std::addressof(value), 1)), stream);
    return value;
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
  /// One that was passed as a number, for the parameter `index` or inside it.
  struct Address {
    std::size_t index;
    std::uint64_t address;
    std::uint32_t align = 0;  ///< That it must have, if any.
  };

  std::vector<CUstream_st*> streams;  ///< On which their contents are being written.
  std::optional<int> device;
  std::vector<Address> addresses{};  ///< The launch is refused unless the GPU can reach them.
  bool may_use_default_stream = false;
  bool has_unknown_stream = false;  ///< Nothing can make that stream wait, so the launch returns only when it is done.

  /// Throws where arrays are on different devices.
  PTXSIG_API void add_device(int number);

  void add_stream(CUstream_st* stream) {
    if (std::find(streams.begin(), streams.end(), stream) == streams.end()) streams.push_back(stream);
  }
};

/// The end of the work that a stream has queued so far.
class PTXSIG_API Completion {
 public:
  /// Empty while the stream is being captured, when nothing runs.
  [[nodiscard]] static std::optional<Completion> of(CUstream_st* stream);

  /// For a thread of its own, whose calls from then on disturb no other thread's graph capture.
  void wait() const;

 private:
  struct State;

  explicit Completion(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

/// Launches a kernel in whichever context is current, in order with other frameworks' work on its arrays. Safe to share
/// between threads.
class PTXSIG_API GuestKernel {
 public:
  GuestKernel(ModuleCache module, Kernel kernel);

  /// In the current context.
  [[nodiscard]] const Function& function() const;

  /// The launch waits for each producer's stream, and each then waits for the launch. A kernel that a graph captures
  /// stays loaded for good.
  void launch(const LaunchConfig& config, Arguments& arguments, const Producers& producers) const;

 private:
  struct State;

  std::shared_ptr<State> state_;
};

}  // namespace ptxsig::driver
