#include "ptxsig/trace.hpp"

#include <filesystem>
#include <future>
#include <list>
#include <thread>

#include "driver/trace/session.hpp"
#include "support/own_process.hpp"
#include "support/process.hpp"
#include "toolchain/toolkit.hpp"

// Runs a program with the tracer injected, and serves each of its processes that starts CUDA.
namespace ptxsig {
namespace {

constexpr const char* injection_variable = "CUDA_INJECTION64_PATH";

std::string find_tracer(const TraceOptions& options) {
  namespace fs = std::filesystem;
  constexpr std::string_view own_place = "lib/ptxsig/libptxsig_trace.so";
  const fs::path prefix = fs::path(own_program()).parent_path().parent_path();
  // `pip install --target` puts the command beside the package, and uv may link to it in an unpacked wheel.
  std::vector<fs::path> places{prefix / own_place, prefix / "ptxsig" / own_place, prefix / "data" / own_place};
  if (!options.tracer.empty()) places = {fs::absolute(options.tracer)};
  const auto found =
      std::ranges::find_if(places, [](const fs::path& place) { return stamp_of(place.string()).has_value(); });
  if (found == places.end())
    throw Error(ErrorCode::unavailable, "the tracer is missing from this installation", {places.front().string()});
  return found->string();
}

class Server {
 public:
  explicit Server(tracing::Session& session) : session_(session), accepting_([this] { accept_all(); }) {}
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server() { listener_.stop(); }

  [[nodiscard]] const std::string& name() const noexcept { return listener_.name(); }

 private:
  struct Connection {
    std::shared_ptr<const Channel> channel;
    std::future<void> served;

    [[nodiscard]] bool has_ended() const {
      return served.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    }
  };

  void accept_all() {
    std::list<Connection> connections;
    while (const std::shared_ptr<const Channel> channel = listener_.accept()) {
      connections.remove_if([](const Connection& each) { return each.has_ended(); });
      connections.push_back({channel, std::async(std::launch::async, [this, channel] {
                               session_.serve(*channel);
                               channel->close();
                             })});
    }
    // Waiting for a daemon would never end.
    for (const Connection& each : connections) {
      if (each.channel->is_open()) session_.add_note("a process outlived the program, and went on untraced");
      each.channel->close();
    }
  }

  tracing::Session& session_;
  Listener listener_;
  std::jthread accepting_;
};

}  // namespace

TraceReport trace(const TraceOptions& options) {
  if (options.command.empty()) throw Error(ErrorCode::usage, "there is no program to trace");
  if (const std::string other = environment(injection_variable); !other.empty()) {
    throw Error(
        ErrorCode::unavailable,
        fmt::format(
            "another tool is attached already: {} is {}\n  help: CUDA takes one at a time; run without the other",
            injection_variable, backquoted(other)));
  }
  const std::string tracer = find_tracer(options);
  // A source that cannot be read should say so before the program starts.
  if (options.sources.has_sources())
    static_cast<void>(Source::read(options.sources.sources, {}, options.sources.options));

  const std::string& program = options.command.front();
  const std::string program_path =
      contains(program, "/") ? std::filesystem::absolute(program).string() : find_on_path(program);
  tracing::Session session(options, find_cupti(options.sources.options.compile, program_path));
  ExitStatus status;
  {
    const Server server(session);
    status = run_in_foreground(options.command, {fmt::format("{}={}", injection_variable, tracer),
                                                 fmt::format("{}={}", tracing::listener_variable, server.name())});
  }
  TraceReport report = session.report();
  report.exit_code = status.code;
  report.signal = status.signal;
  return report;
}

}  // namespace ptxsig
