#include <algorithm>
#include <map>
#include <mutex>

#include "driver/cuda.hpp"
#include "ptxsig/error.hpp"
#include "ptxsig/lint.hpp"
#include "signature/definitions.hpp"
#include "support/log.hpp"

// Loads a module's images into a context, each when it is first needed.
namespace ptxsig::driver {
namespace {

// Makes a context current for a while.
class ContextScope {
 public:
  explicit ContextScope(cuda::Context context) : pushed_(cuda::api().push_context(context) == cuda::success) {}
  ContextScope(const ContextScope&) = delete;
  ContextScope& operator=(const ContextScope&) = delete;
  ~ContextScope() {
    cuda::Context popped = nullptr;
    if (pushed_) api_.pop_context(&popped);
  }

 private:
  const cuda::Api& api_ = cuda::api();
  bool pushed_;
};

std::string likely_cause(const Module& module, Arch gpu) {
  int release = 0;
  cuda::api().driver_version(&release);
  const Version driver{static_cast<std::uint16_t>(release / 1000), static_cast<std::uint16_t>(release % 1000 / 10)};
  const Findings findings = lint({&module, 1}, {.cuda = driver, .gpu = gpu});
  return has_errors(findings) ? fmt::format("  likely cause: {}", findings.front().message) : "";
}

CUmod_st* load_image(const Module& module, const Image& image, Arch gpu) {
  log_step("loading {} of {}", image.code_name(), image.source);
  // The copy leaves out whatever surrounds PTX in its file, and ends in the NUL that the driver needs.
  const std::string bytes(image.content().view.substr(image.extent.begin, image.extent.end - image.extent.begin));
  std::string log(std::size_t{16} << 10, '\0');
  std::array options{cuda::jit_error_log, cuda::jit_error_log_size};
  std::array<void*, 2> values{log.data(),
                              reinterpret_cast<void*>(log.size() - 1)};  // NOLINT(performance-no-int-to-ptr)
  CUmod_st* handle = nullptr;
  const cuda::Result result =
      cuda::api().load_module(&handle, bytes.c_str(), options.size(), options.data(), values.data());
  if (result == cuda::success) return handle;
  log.resize(log.find('\0'));
  const std::string details = (log.empty() ? "" : printable_lines(trimmed(log)) + '\n') + likely_cause(module, gpu);
  cuda::fail(result, fmt::format("load {} on {}", printable(image.source), to_string(gpu)),
             details.substr(0, details.find_last_not_of('\n') + 1));
}

}  // namespace

struct LoadedModule::State {
  explicit State(Module loaded, CUmod_st* handle)
      : module(std::move(loaded)), gpu(current_gpu()), context_id(cuda::current_context_id()), adopted(handle) {
    cuda::require(api.get_context(&context), "find the current context");
  }
  State(const State&) = delete;
  State& operator=(const State&) = delete;

  ~State() {  // NOLINT(bugprone-exception-escape): the driver is loaded, which is all that could throw.
    const ContextScope scope(context);
    // A context that is gone took its modules with it.
    if (cuda::current_context_id() != context_id) return;
    for (const auto& [image, handle] : handles) api.unload_module(handle);
  }

  // Of the images that have the kernel or variable, the one for this GPU.
  CUmod_st* handle_for(std::span<const Definition> candidates, std::string_view what) {
    if (adopted != nullptr) return adopted;
    const Definition* best = best_for(candidates, gpu);
    if (best == nullptr) {
      cuda::fail(cuda::no_binary_for_gpu, fmt::format("load {} on {}", what, to_string(gpu)),
                 "  it is built for " + code_names(codes_of(candidates)));
    }
    const std::scoped_lock lock(mutex);
    if (!handles.contains(best->image)) handles.emplace(best->image, load_image(module, *best->image, gpu));
    return handles.at(best->image);
  }

  const cuda::Api& api = cuda::api();
  Module module;
  Arch gpu;
  std::uint64_t context_id;
  CUmod_st* adopted;
  cuda::Context context = nullptr;
  std::mutex mutex;
  std::map<const Image*, CUmod_st*> handles;
};

LoadedModule LoadedModule::load(const Module& module) {
  const auto state = std::make_shared<State>(module, nullptr);
  if (!module.images().empty() && module.images().front().unit.number == module.images().back().unit.number) {
    state->handle_for(as_definitions(module.images()), printable(module.source()));
  }
  return LoadedModule(state);
}

LoadedModule LoadedModule::adopt(const Module& module, CUmod_st* handle) {
  if (handle == nullptr) throw Error(ErrorCode::usage, "the CUmodule is null");
  return LoadedModule(std::make_shared<State>(module, handle));
}

Function LoadedModule::function(std::string_view name) const { return function(state_->module.kernel(name)); }

Function LoadedModule::function(const Kernel& kernel) const {
  const std::span<const Image> images = state_->module.images();
  const Image* image = kernel.definitions().front().image;
  if (std::less()(image, images.data()) || !std::less()(image, images.data() + images.size())) {
    throw Error(ErrorCode::usage, fmt::format("{} is a kernel of another module", backquoted(kernel.name())));
  }
  if (kernel.unit() == Kernel::any_unit && state_->adopted == nullptr) {
    const std::string example =
        fmt::format("{}@{}", kernel.name(), state_->module.find(kernel.symbol()).front().unit());
    throw Error(ErrorCode::kernel_ambiguous, fmt::format("{} is ambiguous: several translation units each have their "
                                                         "own\n  help: add the unit to the name, as in {}",
                                                         backquoted(kernel.name()), backquoted(example)));
  }
  const ContextScope scope(state_->context);
  CUmod_st* loaded = state_->handle_for(kernel.definitions(), backquoted(kernel.name()));
  CUfunc_st* handle = nullptr;
  cuda::require(state_->api.get_function(&handle, loaded, kernel.symbol().c_str()),
                "find " + backquoted(kernel.name()));
  return {kernel, handle, state_};
}

void LoadedModule::write_bytes(std::string_view variable, std::span<const std::byte> bytes, CUstream_st* stream) const {
  const std::vector<VariableRef> uses = state_->module.variable(variable);
  if (uses.front().image->unit.number != uses.back().image->unit.number && state_->adopted == nullptr) {
    throw Error(ErrorCode::kernel_ambiguous,
                fmt::format("{} is ambiguous: several fatbins have a variable of that name", backquoted(variable)));
  }
  std::vector<Definition> candidates;
  candidates.reserve(uses.size());
  for (const VariableRef& use : uses) candidates.push_back({use.image, nullptr});

  const ContextScope scope(state_->context);
  const std::string action = "write " + backquoted(variable);
  std::uint64_t address = 0;
  std::size_t size = 0;
  cuda::require(state_->api.get_global(&address, &size, state_->handle_for(candidates, backquoted(variable)),
                                       uses.front().variable->symbol.c_str()),
                action);
  if (size != bytes.size()) {
    throw Error(ErrorCode::value,
                fmt::format("{} has {}, not {}", backquoted(variable), counted(size, "byte"), bytes.size()));
  }
  cuda::require(state_->api.copy_to_device(address, bytes.data(), size, stream), action);
  cuda::require(state_->api.synchronize_stream(stream), action);
}

}  // namespace ptxsig::driver
