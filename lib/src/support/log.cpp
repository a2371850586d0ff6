#define FMT_HEADER_ONLY
#include "ptxsig/log.hpp"

// In a namespace of our own, so that a program can have another version.
#define spdlog ptxsig_spdlog
#define SPDLOG_FMT_EXTERNAL
#include <spdlog/logger.h>
#include <spdlog/sinks/base_sink.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <atomic>
#include <mutex>

#include "support/log.hpp"

namespace ptxsig {
namespace {

class CallbackSink final : public spdlog::sinks::base_sink<std::mutex> {
 public:
  explicit CallbackSink(std::function<void(std::string_view)> callback) : callback_(std::move(callback)) {}

 protected:
  void sink_it_(const spdlog::details::log_msg& message) override {
    callback_({message.payload.data(), message.payload.size()});
  }
  void flush_() override {}

 private:
  std::function<void(std::string_view)> callback_;
};

struct Log {
  std::atomic<bool> on{false};
  std::mutex mutex;
  std::shared_ptr<spdlog::logger> logger;
};

Log& the_log() {
  static Log log;
  return log;
}

void use_sink(const spdlog::sink_ptr& sink) {
  Log& log = the_log();
  const std::scoped_lock lock(log.mutex);
  log.logger = sink ? std::make_shared<spdlog::logger>("ptxsig", sink) : nullptr;
  if (log.logger) log.logger->set_pattern("[%T.%e %n] %v");
  log.on = log.logger != nullptr;
}

}  // namespace

void log_to_stderr() { use_sink(std::make_shared<spdlog::sinks::stderr_sink_mt>()); }

void log_to(std::function<void(std::string_view)> sink) {
  use_sink(sink ? std::make_shared<CallbackSink>(std::move(sink)) : nullptr);
}

bool log_is_on() noexcept { return the_log().on.load(std::memory_order_relaxed); }

void write_log(std::string_view message) {
  std::unique_lock lock(the_log().mutex);
  const auto logger = the_log().logger;
  lock.unlock();
  const std::string text = printable(message);
  if (logger) logger->log(spdlog::level::info, spdlog::string_view_t(text));
}

}  // namespace ptxsig
