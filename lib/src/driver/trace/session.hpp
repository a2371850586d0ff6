#pragma once

#include <map>
#include <mutex>

#include "driver/trace/traced_kernel.hpp"
#include "support/channel.hpp"

namespace ptxsig::tracing {

// What is known of one run of a program, over all its processes.
class Session {
 public:
  Session(const TraceOptions& options, std::vector<std::string> cupti_paths);

  // Answers one process's tracer until it has gone. Each process has a thread for this.
  void serve(const Channel& channel) noexcept;

  void add_note(std::string text);

  // Once no process is served any more.
  [[nodiscard]] TraceReport report() const;

 private:
  struct LoadedCode {
    std::optional<Module> module;  // Empty where it cannot be read.
    Bytes bytes;
    std::string origin;
    std::optional<Source> source;
    bool is_read = false;
  };

  using Codes = std::map<std::uint64_t, LoadedCode>;

  struct Occurrence {
    Finding finding;
    std::optional<std::uint32_t> counter;  // Where the tracers count it.
    std::uint64_t count = 1;
  };

  std::optional<std::string> answer(Bytes message, Codes& codes, std::uint32_t process);
  void read(LoadedCode& code, Arch gpu);
  TracedKernel describe(const FunctionMessage& function, Codes& codes);
  const Plan& plan(const FunctionMessage& function, Codes& codes);
  void take_launch(const LaunchMessage& launch, std::uint32_t process);

  // False where it is known already, and only counted.
  bool keep(Finding finding, std::optional<std::uint32_t> counter = {});
  void keep_and_show(Findings findings);
  [[nodiscard]] Findings unchecked(std::uint64_t launches, bool has_failed) const;

  const TraceOptions& options_;
  std::vector<std::string> cupti_paths_;
  SharedCounters counters_;

  std::mutex mutex_;
  std::uint32_t next_counter_ = first_kernel_counter;
  std::map<std::uint32_t, TracedKernel> kernels_;  // By launch counter.
  std::multimap<std::string, const TracedKernel*> by_symbol_;
  std::vector<Occurrence> findings_;
  std::map<std::string, std::size_t> finding_places_;
  std::size_t processes_ = 0;
  std::string failure_;
};

}  // namespace ptxsig::tracing
