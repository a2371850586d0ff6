#include <cerrno>

#include "callbacks.hpp"
#include "support/process.hpp"
#include "support/shared_library.hpp"

// The tracer's way in: the driver calls InitializeInjection when a program starts it. Nothing here may print, throw
// into the program, or end it.
namespace ptxsig::tracing {
namespace {

// Never destroyed, since programs go on calling the driver while they exit.
struct Injection {
  explicit Injection(const std::string& listener) : connection(listener) {}

  void stop(const std::exception& reason) noexcept {
    has_stopped = true;
    try {
      if (connection.tell(Topic::failure, std::string(reason.what()))) return;
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the counter needs no memory.
    }
    ++connection.counters()[lost_processes];
  }

  Connection connection;
  Tracer tracer{connection};
  std::atomic<bool> has_stopped{false};
};

void on_call(void* state, int domain, std::uint32_t call, const cupti::CallbackData* data) noexcept {
  Injection& injection = *static_cast<Injection*>(state);
  if (domain != cupti::driver_domain || injection.has_stopped) return;
  const std::span<const Handler> all = handlers();
  const auto handler = std::ranges::find(all, call, &Handler::call);
  if (handler == all.end()) return injection.tracer.forget_addresses();
  const int programs_errno = errno;
  try {
    handler->handle(injection.tracer, *data);
  } catch (const std::exception& error) {
    injection.stop(error);
  }
  errno = programs_errno;
}

// A CUPTI that the program has, or would get, comes first: two copies in one process would not know of each other.
std::vector<std::string> cupti_candidates(const Welcome& welcome) {
  std::vector<std::string> candidates{"libcupti.so.13", "libcupti.so.12"};
  std::ranges::stable_partition(candidates, SharedLibrary::is_loaded);
  candidates.insert(candidates.end(), welcome.cupti_paths.begin(), welcome.cupti_paths.end());
  return candidates;
}

void subscribe(Injection& injection) {
  const SharedLibrary library(
      cupti_candidates(injection.connection.welcome()), "CUPTI",
      "install the CUDA toolkit, or `pip install nvidia-cuda-cupti`; CUDA_HOME says where a toolkit is");
  cupti::Api api{};
  library.require(api.subscribe, "cuptiSubscribe");
  library.require(api.enable_callback, "cuptiEnableCallback");
  library.require(api.result_string, "cuptiGetResultString");

  void* subscriber = nullptr;
  const int result = api.subscribe(&subscriber, on_call, &injection);
  if (result == cupti::already_subscribed)
    throw Error(
        ErrorCode::unavailable,
        "another tool is attached already through CUPTI\n  help: CUPTI takes one at a time; run without the profiler");
  if (result != cupti::success) {
    const char* text = "an unknown error";
    api.result_string(result, &text);
    throw Error(ErrorCode::unavailable, fmt::format("{} answered {}\n  help: it must be no newer than the driver",
                                                    printable(library.path()), text));
  }
  // An older CUPTI refuses the calls that it does not know.
  for (const Handler& handler : handlers()) api.enable_callback(1, subscriber, cupti::driver_domain, handler.call);
  for (const std::uint32_t call : cupti::releasing_calls)
    api.enable_callback(1, subscriber, cupti::driver_domain, call);
}

}  // namespace
}  // namespace ptxsig::tracing

extern "C" PTXSIG_API int InitializeInjection() {
  using namespace ptxsig::tracing;
  static Injection* injection = nullptr;
  try {
    if (injection == nullptr) subscribe(*(injection = new Injection(ptxsig::environment(listener_variable))));
  } catch (const std::exception& error) {
    if (injection != nullptr) injection->stop(error);
  }
  return 1;
}
