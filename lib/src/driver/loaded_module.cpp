#include <algorithm>
#include <map>
#include <mutex>

#include "driver/cuda.hpp"
#include "ptxsig/error.hpp"
#include "ptxsig/lint.hpp"
#include "signature/definitions.hpp"
#include "signature/providers.hpp"
#include "support/log.hpp"
#include "toolchain/typed_build.hpp"
#include "types/judge.hpp"

// Loads a module's images into a context, each when it is first needed.
namespace ptxsig::driver {
namespace {

using cuda::ContextScope;

std::string likely_cause(const Module& module, Arch gpu) {
  int release = 0;
  cuda::api().driver_version(&release);
  const Version driver{static_cast<std::uint16_t>(release / 1000), static_cast<std::uint16_t>(release % 1000 / 10)};
  const Findings findings = lint({&module, 1}, {.cuda = driver, .gpus = {gpu}});
  return has_errors(findings) ? fmt::format("  likely cause: {}", findings.front().message) : "";
}

CUmod_st* load_image(const Module& module, const Image& image, Arch gpu) {
  log_step("loading {} of {}", image.code_name(), image.source);
  // The copy leaves out whatever surrounds PTX in its file, and ends in the NUL that the driver needs.
  const std::string bytes(image.extent.in(image.content().view));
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

bool is_from(const Module& module, const Kernel& kernel) {
  const std::span<const Image> images = module.images();
  const Image* image = kernel.definitions().front().image;
  return !std::less()(image, images.data()) && std::less()(image, images.data() + images.size());
}

// A file that was read for another GPU is read again, whole.
Module module_for(const Module& given, Arch gpu) {
  return given.compiled_for(given.only_gpu() && given.only_gpu() != gpu ? Arch{} : gpu);
}

// The same kernel in `module_for`'s result. The caller's arguments must still be right for it.
Kernel counterpart(const Kernel& kernel, const Module& build, Arch gpu) {
  const auto is_in_its_unit = [&](const Definition& definition) {
    return definition.image->unit.number == kernel.definitions().front().image->unit.number;
  };
  // Only a symbol that changes from build to build has to be looked for among all the others.
  std::vector<Kernel> candidates = build.find(kernel.symbol());
  if (candidates.empty()) candidates = build.kernels();
  const std::string key = key_in_any_build(kernel.symbol());
  for (const Kernel& each : candidates) {
    if (key_in_any_build(each.symbol()) != key || std::ranges::none_of(each.definitions(), is_in_its_unit)) continue;
    Kernel other = each.on(gpu);
    Judge judge;
    const auto is_the_same = [&](const Param& a, const Param& b) { return !judge.params(a, b).is_different(); };
    if (std::ranges::equal(other.params(), kernel.params(), is_the_same)) return other;
  }
  throw Error(ErrorCode::mismatch,
              fmt::format("compiled for {}, the source has no kernel {}\n  help: compile it for that GPU",
                          to_string(gpu), backquoted(to_string(kernel.signature()))),
              {}, Setting::gpu);
}

// PTX has the type of a scalar, though not its sign.
TypeRef known_type(const VariableRef& variable, std::size_t size) {
  if (TypeRef own = type_of(variable)) return own;
  const PtxType& declared = variable.variable->type;
  const DeclaredParam as_param{{.type = declared}, {}, 0, declared.size};
  const Entry nameless{};
  if (declared.size == size && declared.type_class != PtxClass::unrecorded)
    return param_from_declaration({variable.image, &nameless}, as_param).type;
  return make_type({.size = size});
}

}  // namespace

struct LoadedModule::State {
  explicit State(Module loaded, CUmod_st* handle) : given(std::move(loaded)), adopted(handle) {
    current_device();
    context_id = cuda::current_context_id();
    cuda::require(api.get_context(&context), "find the current context");
  }
  State(const State&) = delete;
  State& operator=(const State&) = delete;

  ~State() {  // NOLINT(bugprone-exception-escape): the driver is loaded, which is all that could throw.
    const ContextScope scope(context);
    // A context that is gone took its modules with it.
    if (cuda::current_context_id() != context_id) return;
    // A garbage collector may get here while a graph is being captured, which unloading would otherwise end.
    int mode = cuda::capture_relaxed;
    api.exchange_capture_mode(&mode);
    for (const auto& [image, handle] : handles) api.unload_module(handle);
    api.exchange_capture_mode(&mode);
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
  Module given;
  CUmod_st* adopted;
  Arch gpu = current_gpu();
  Module module = adopted != nullptr ? given : module_for(given, gpu);
  std::uint64_t context_id = 0;
  cuda::Context context = nullptr;
  std::mutex mutex;
  std::map<const Image*, CUmod_st*> handles;
};

LoadedModule LoadedModule::load(const Module& given) {
  const auto state = std::make_shared<State>(given, nullptr);
  const Module& module = state->module;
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

Function LoadedModule::function(const Kernel& asked) const {
  const Module& given = state_->given;
  const bool is_own = is_from(state_->module, asked) ||
                      (given.only_gpu() && !is_from(given, asked) && is_from(given.compiled_for({}), asked));
  if (!is_own && !is_from(given, asked))
    throw Error(ErrorCode::usage, fmt::format("{} is a kernel of another module", backquoted(asked.name())));
  const Kernel kernel = is_own ? asked : counterpart(asked, state_->module, state_->gpu);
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
  return {kernel, asked, handle, state_};
}

DeviceVariable LoadedModule::variable(std::string_view name) const {
  const std::vector<VariableRef> uses = state_->module.variable(name);
  if (uses.front().image->unit.number != uses.back().image->unit.number && state_->adopted == nullptr) {
    throw Error(ErrorCode::kernel_ambiguous,
                fmt::format("{} is ambiguous: several fatbins have a variable of that name", backquoted(name)));
  }
  std::vector<Definition> candidates;
  candidates.reserve(uses.size());
  for (const VariableRef& use : uses) candidates.push_back({use.image, nullptr});

  const ContextScope scope(state_->context);
  DeviceVariable found;
  found.owner_ = state_;
  found.context_ = state_->context;
  found.name_ = name;
  cuda::require(state_->api.get_global(&found.address_, &found.size_, state_->handle_for(candidates, backquoted(name)),
                                       uses.front().variable->symbol.c_str()),
                "find " + backquoted(name));
  const Definition* loaded = best_for(candidates, state_->gpu);
  found.type_ =
      known_type(uses[loaded != nullptr ? static_cast<std::size_t>(loaded - candidates.data()) : 0], found.size_);
  return found;
}

void LoadedModule::write_bytes(std::string_view name, std::span<const std::byte> bytes, CUstream_st* stream) const {
  const DeviceVariable target = variable(name);
  target.require_size(bytes.size());
  target.write(0, bytes, stream);
}

}  // namespace ptxsig::driver
