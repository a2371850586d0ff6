#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ptxsig/image.hpp"

namespace ptxsig {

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
  bool mapped = false;
};

// "<stdin>" for "-".
std::string display_name(const std::string& path);

// Maps a large regular file, and reads anything else. "-" is standard input.
FileContent read_file(const std::string& path);

// Reads until the end of the stream.
Bytes read_stream(int descriptor, const std::string& name);

Bytes owned_bytes(std::string bytes);

// Lets go of the pages of a mapping that has been read; they come back from the page cache if needed.
void release_pages(std::string_view mapped) noexcept;

void write_all(int descriptor, std::string_view bytes, const std::string& name);

// Replaces the file in one step, so that a full disk or a kill leaves the old one whole.
void write_file(const std::string& path, std::string_view bytes);

// The paths under `folder` that match a shell pattern, sorted. Only `pattern` may have wildcards.
std::vector<std::string> find_files(std::string_view folder, std::string_view pattern);

// Throws an I/O error with the text of errno.
[[noreturn]] void throw_system_error(std::string_view action, const std::string& name);

}  // namespace ptxsig
