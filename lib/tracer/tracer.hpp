#pragma once

#include <map>
#include <shared_mutex>

#include "loaded_code.hpp"

namespace ptxsig::tracing {

// A launch, by whichever call it comes.
struct LaunchCall {
  CUfunc_st* function = nullptr;
  LaunchConfig config{};
  void** params = nullptr;
  void** extra = nullptr;
  bool is_graph_node = false;
};

// Checks one process's launches by the session's plans. Safe to share between threads.
class Tracer {
 public:
  explicit Tracer(Connection& connection) : connection_(connection), code_(connection) {}

  // Before the driver gets the launch.
  void check(const LaunchCall& call, const cupti::CallbackData& data);

  void report_refusal(const LaunchCall& call, const cupti::CallbackData& data);

  void count(Counter counter) { ++connection_.counters()[counter]; }

  void forget_addresses() noexcept { addresses_.forget_all(); }

  // Call it for a new handle too: destroying a context frees its modules with no callback, and their handles are
  // reused.
  void forget(Handle handle);

  template <class Change>
  void change_code(Change change) {
    const std::scoped_lock lock(mutex_);
    change(code_);
  }

 private:
  struct Function {
    Plan plan;
    std::atomic<bool> has_been_read{false};  // Some launch's arguments lay where the program said.
  };

  std::shared_ptr<Function> function_of(const LaunchCall& call, const cupti::CallbackData& data);
  FunctionMessage ask_driver(CUfunc_st* function, const char* symbol);

  Connection& connection_;
  KnownAddresses addresses_;
  std::shared_mutex mutex_;
  LoadedCode code_;
  // A library's kernel is launched in several contexts, whose GPUs may lay it out differently.
  std::map<std::pair<Handle, std::uint32_t>, std::shared_ptr<Function>> functions_;
  std::vector<std::pair<Handle, std::uint32_t>> without_code_;  // Those whose code was never seen.
};

}  // namespace ptxsig::tracing
