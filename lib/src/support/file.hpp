#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "ptxsig/bytes.hpp"

// Reading and replacing files.
namespace ptxsig {

class MappedFile;

// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number) noexcept : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  [[nodiscard]] int get() const noexcept { return number_; }

 private:
  int number_;
};

struct FileContent {
  Bytes bytes;
  std::shared_ptr<const MappedFile> mapping{};  // Null where the bytes are a copy.

  void require_unchanged() const;
  void release_pages() const noexcept;

  [[nodiscard]] Bytes unchanged_bytes() const {
    require_unchanged();
    return bytes;
  }
};

// "<stdin>" for "-".
std::string display_name(const std::string& path);

// Is shown all that a stream has given so far, and says whether that makes sense. It must throw for a stream that makes
// none for `limits::stream_bytes`.
using OnGrowth = std::function<bool(std::string_view)>;

// "-" is standard input. A large file is mapped if `may_map`, and a long stream always. A stream has a limit unless
// `on_growth` watches it.
FileContent open_file(const std::string& path, bool may_map, const OnGrowth& on_growth = {});

inline Bytes read_file(const std::string& path) { return open_file(path, false).bytes; }

// Reads until the end of the stream.
Bytes read_stream(int descriptor, const std::string& name);

Bytes owned_bytes(std::string bytes);

// Replaces the file in one step, so that a full disk or a kill leaves the old one whole.
void write_file(const std::string& path, std::string_view bytes);

struct FileStamp {
  std::string text;  // Its inode, size and times: whatever writes or replaces the file changes this.
  std::chrono::system_clock::time_point changed_at;
};

// Empty unless the path leads to a regular file.
std::optional<FileStamp> stamp_of(const std::string& path);

// Throws an I/O error with the text of errno.
[[noreturn]] void throw_system_error(std::string_view action, const std::string& name);

}  // namespace ptxsig
