#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "support/file.hpp"

// Messages and counters that the processes of one user share.
namespace ptxsig {

// Counters that start at 0, and keep their values when a process that raised them crashes.
class SharedCounters {
 public:
  // Pages take memory only once they are used.
  static constexpr std::uint32_t capacity = 1U << 24U;

  SharedCounters();
  explicit SharedCounters(int descriptor);
  SharedCounters(const SharedCounters&) = delete;
  SharedCounters& operator=(const SharedCounters&) = delete;
  ~SharedCounters();

  [[nodiscard]] std::atomic_ref<std::uint64_t> operator[](std::uint32_t index) const noexcept {
    return std::atomic_ref(values_[index]);
  }

 private:
  friend class Channel;

  Descriptor file_;
  std::uint64_t* values_;
};

// One end of a connection. Its calls block, and raise no signal.
class Channel {
 public:
  // Connects to the `Listener` of that name.
  explicit Channel(const std::string& name);
  explicit Channel(int descriptor);

  // False once the other end has gone.
  [[nodiscard]] bool try_send(std::string_view message) const;
  void send(std::string_view message) const;
  void send(const SharedCounters& counters) const;

  // Empty once the other end has gone.
  [[nodiscard]] std::optional<std::string> receive() const;
  [[nodiscard]] std::unique_ptr<SharedCounters> receive_counters() const;

  // What has come so far can still be received. Any thread may call these.
  void close() const noexcept;
  [[nodiscard]] bool is_open() const noexcept;

  // Empty where the other end is another user's.
  [[nodiscard]] std::optional<std::uint32_t> peer_process() const;

 private:
  [[nodiscard]] bool is_own() const noexcept;

  Descriptor socket_;
  std::uint64_t inode_;
  std::uint32_t process_;
};

// It has no file, so nothing is left behind when its process is killed.
class Listener {
 public:
  Listener();

  [[nodiscard]] const std::string& name() const noexcept { return name_; }

  // Null after `stop`, which any thread may call.
  [[nodiscard]] std::unique_ptr<Channel> accept() const;
  void stop() const noexcept;

 private:
  std::string name_;
  Descriptor socket_;
};

}  // namespace ptxsig
