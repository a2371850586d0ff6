#pragma once

#include <cstring>
#include <string>
#include <tuple>
#include <vector>

#include "driver/trace/value_check.hpp"
#include "formats/binary/read.hpp"

// What the tracer, inside a program, and the session that runs the program say to each other. The session reads the
// code and words the findings. It gives the tracer a plan for each kernel, and a launch that follows its plan costs no
// message.
namespace ptxsig::tracing {

inline constexpr const char* listener_variable = "PTXSIG_TRACE";

// The shared counters that come before any kernel's.
enum Counter : std::uint8_t { graph_launches, legacy_launches, lost_processes, first_kernel_counter };

enum class Topic : std::uint8_t { failure, code, code_unloaded, function, launch };

// The session's first message.
struct Welcome {
  std::vector<std::string> cupti_paths;
  bool wants_every_launch = false;

  auto parts() { return std::tie(cupti_paths, wants_every_launch); }
};

// Bytes that a module or a library was loaded from, or that went into a link.
struct CodeMessage {
  std::uint64_t number = 0;
  std::string origin;  // The file, where there is one.
  std::string_view bytes;

  auto parts() { return std::tie(number, origin, bytes); }
};

struct Slot {
  std::uint32_t offset = 0;
  std::uint32_t size = 0;

  friend bool operator==(Slot, Slot) = default;
};

// A function that is about to be launched for the first time. The answer is a Plan.
struct FunctionMessage {
  std::string symbol;
  Arch gpu;
  std::vector<std::uint64_t> codes;  // A linker's inputs come before its result.
  bool has_slots = false;            // Drivers tell them from CUDA 12.4 on.
  std::vector<Slot> slots;

  auto parts() { return std::tie(symbol, gpu, codes, has_slots, slots); }
};

// A fault in one of a plan's checks, or in the launch as a whole.
struct Suspicion {
  static constexpr std::uint32_t whole_launch = UINT32_MAX;

  Fault fault = Fault::none;
  std::uint32_t check = whole_launch;
};

struct Plan {
  std::uint32_t launch_counter = 0;  // It also names the kernel.
  bool is_matched = true;
  bool is_checked = false;  // Its parameters are known.
  std::uint32_t size = 0;
  std::vector<Slot> slots;
  std::vector<ValueCheck> checks;
  // What the driver does not check. It refuses any other fault in a launch's shape, so the rules need to run only then.
  bool needs_shared = false;
  bool needs_cooperation = false;

  auto parts() {
    return std::tie(launch_counter, is_matched, is_checked, size, slots, checks, needs_shared, needs_cooperation);
  }

  [[nodiscard]] std::uint32_t counter_of(Suspicion suspicion) const noexcept {
    const std::uint32_t row = suspicion.check == Suspicion::whole_launch ? 0 : suspicion.check + 1;
    return launch_counter + row * fault_count + static_cast<std::uint32_t>(suspicion.fault);
  }

  [[nodiscard]] std::uint32_t counter_count() const noexcept {
    return static_cast<std::uint32_t>(checks.size() + 1) * fault_count;
  }
};

// The answer is empty, and comes once the launch has been shown.
struct LaunchMessage {
  std::uint32_t launch_counter = 0;
  std::uint32_t thread = 0;
  LaunchConfig config;
  bool is_graph_node = false;
  std::uint32_t given_slots = 0;  // The first slots, which could be read into `bytes`.
  std::uint64_t buffer_size = 0;  // Of a packed buffer, as the program states it.
  std::string bytes;
  std::vector<driver::Place> places;  // For each check.
  std::vector<Suspicion> suspicions;  // Those that are new.
  std::string refusal;                // The driver's answer, where the message comes after a launch that failed.

  auto parts() {
    return std::tie(launch_counter, thread, config, is_graph_node, given_slots, buffer_size, bytes, places, suspicions,
                    refusal);
  }
};

// Both ends are of one build, so plain values travel as they lie in memory.
template <class T>
void encode(std::string& out, T& value) {
  if constexpr (requires { value.parts(); }) {
    std::apply([&](auto&... parts) { (encode(out, parts), ...); }, value.parts());
  } else if constexpr (requires { value.begin(); }) {
    std::uint64_t count = value.size();
    encode(out, count);
    if constexpr (std::is_convertible_v<T, std::string_view>) {
      out += value;
    } else {
      for (auto& item : value) encode(out, item);
    }
  } else {
    static_assert(std::is_trivially_copyable_v<T>);
    out.append(reinterpret_cast<const char*>(&value), sizeof value);
  }
}

template <class... Parts>
std::string encoded(Parts... parts) {
  std::string out;
  (encode(out, parts), ...);
  return out;
}

template <class T>
T decode(std::string_view& in) {
  const auto take = [&](std::uint64_t size) {
    const std::string_view taken = binary::slice(in, 0, size, "a message");
    in.remove_prefix(size);
    return taken;
  };
  T value{};
  if constexpr (requires { value.parts(); }) {
    std::apply([&]<class... Parts>(Parts&... parts) { ((parts = decode<Parts>(in)), ...); }, value.parts());
  } else if constexpr (std::is_convertible_v<T, std::string_view>) {
    value = take(decode<std::uint64_t>(in));
  } else if constexpr (requires { value.begin(); }) {
    for (auto count = decode<std::uint64_t>(in); count != 0; --count)
      value.push_back(decode<typename T::value_type>(in));
  } else {
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
  }
  return value;
}

}  // namespace ptxsig::tracing
