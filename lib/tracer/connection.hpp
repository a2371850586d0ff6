#pragma once

#include <mutex>

#include "driver/trace/protocol.hpp"
#include "support/channel.hpp"

namespace ptxsig::tracing {

// The tracer's line to the session. Safe to share between threads.
class Connection {
 public:
  explicit Connection(const std::string& listener);

  [[nodiscard]] const Welcome& welcome() const noexcept { return welcome_; }
  [[nodiscard]] const SharedCounters& counters() const noexcept { return *counters_; }

  // False where nobody hears it.
  template <class Message>
  bool tell(Topic topic, Message message) {
    const std::scoped_lock lock(mutex_);
    return channel_.try_send(encoded(topic, std::move(message)));
  }

  // Waits for the answer.
  template <class Message>
  std::string ask(Topic topic, Message message) {
    const std::scoped_lock lock(mutex_);
    channel_.send(encoded(topic, std::move(message)));
    return next_message();
  }

 private:
  std::string next_message();

  std::mutex mutex_;
  Channel channel_;
  Welcome welcome_;
  std::unique_ptr<SharedCounters> counters_;
};

}  // namespace ptxsig::tracing
