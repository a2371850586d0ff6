#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ptxsig/driver.hpp"
#include "ptxsig/request.hpp"

// The whole of `ptxsig trace`: the launches of a program that knows nothing of ptxsig.
namespace ptxsig {

/// An argument as the kernel will read it. `unpack_value` decodes it.
struct TracedArgument {
  std::span<const std::byte> bytes;      ///< Empty where the program did not give them.
  std::optional<driver::Place> place{};  ///< Where it is a pointer, or has no type and looks like one.
};

struct TracedLaunch {
  const Signature& signature;
  bool has_params = true;  ///< False where neither the code nor the driver shows them.
  std::uint32_t process = 0;
  std::uint32_t thread = 0;
  LaunchShape shape{};
  std::uint64_t stream = 0;
  bool is_graph_node = false;  ///< It is added to a graph or captured, and runs whenever the graph does.
  std::vector<TracedArgument> arguments{};
};

struct TraceOptions {
  std::vector<std::string> command{};  ///< The program, which is looked for on PATH, and its arguments.
  std::string match{};                 ///< A glob; other kernels are neither shown nor checked.
  Request sources{};                   ///< Only its sources and their options count.
  std::string tracer{};                ///< The path of libptxsig_trace.so; by default, ../lib/ptxsig from this program.
  bool shows_every_launch = true;      ///< Otherwise only those with a new error or warning.

  // These are called from any thread, one at a time, while the program's launch waits.
  std::function<void(const TracedLaunch&)> on_launch{};
  std::function<void(const Finding&)> on_finding{};  ///< For an error or a warning, the first time.
};

struct TraceReport {
  struct KernelCount {
    std::string name;
    std::uint64_t launches = 0;
  };

  struct FindingCount {
    Finding finding;
    std::uint64_t count = 1;
  };

  int exit_code = 0;                   ///< The program's.
  int signal = 0;                      ///< That ended the program, if any.
  std::vector<KernelCount> kernels{};  ///< The most launched first.
  std::uint64_t unmatched_launches = 0;
  std::uint64_t graph_launches = 0;
  std::vector<FindingCount> findings{};  ///< All of them, with notes on what went unchecked.
  std::string failure{};                 ///< Why some process was not traced, or not to its end.
};

/// Runs the program to its end. Meanwhile, signals that other processes send to this one go to the program.
[[nodiscard]] PTXSIG_API TraceReport trace(const TraceOptions& options);

}  // namespace ptxsig
