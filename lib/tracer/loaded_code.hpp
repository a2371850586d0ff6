#pragma once

#include <deque>
#include <unordered_map>

#include "connection.hpp"
#include "cupti.hpp"

namespace ptxsig::tracing {

using cupti::Handle;

// Which code each of the driver's handles comes from. Code goes to the session only when one of its kernels is
// launched.
class LoadedCode {
 public:
  explicit LoadedCode(Connection& connection) : connection_(connection) {}

  // For a module or a library. `address` is as the driver took it.
  void load(Handle handle, const void* address);
  void load_file(Handle handle, const char* path);

  void add_to_link(Handle link, std::string_view bytes);
  void add_file_to_link(Handle link, const char* path);
  void complete_link(Handle link, const void* cubin);

  void add_part(Handle part, Handle whole, std::string symbol);

  // Forgets a module, a library or a link, and returns it with all its parts.
  std::vector<Handle> unload(Handle handle);

  // Empty where no call that was seen gave the function.
  [[nodiscard]] std::string symbol_of(Handle function) const;

  [[nodiscard]] bool is_known(Handle handle) const { return handles_.contains(handle); }

  // Sends what the session does not have yet.
  std::vector<std::uint64_t> codes_of(Handle function);

 private:
  struct Code {
    Bytes bytes;
    std::string origin;
    std::uint64_t number = 0;  // 0 until it is sent.
  };

  struct Loaded {
    Handle whole = nullptr;
    std::string symbol{};
    std::vector<Handle> parts{};
    std::vector<Code> codes{};
  };

  struct Link {
    std::string cubin_hash;
    std::vector<Code> inputs;
  };

  static std::optional<Code> code_in_file(const char* path);
  void load(Handle handle, Code code);

  Connection& connection_;
  std::unordered_map<Handle, Loaded> handles_;
  std::deque<Link> recent_links_;  // A program may destroy a link before it loads a copy of the result.
  std::uint64_t sent_codes_ = 0;
};

}  // namespace ptxsig::tracing
