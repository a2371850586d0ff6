#pragma once

#include <sys/stat.h>

#include <atomic>
#include <string>
#include <string_view>

#include "support/file.hpp"

namespace ptxsig {

// A file in memory without a copy. Where the file shrinks, its lost pages read as zeros instead of raising SIGBUS, so
// whoever reads it must call `require_unchanged` before trusting the result.
class MappedFile {
 public:
  MappedFile(int descriptor, const struct stat& status, std::string path);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  [[nodiscard]] std::string_view bytes() const noexcept { return bytes_; }
  void require_unchanged() const;

  // Lets go of the pages that have been read. They come back from the page cache if needed.
  void release_pages() const noexcept;

 private:
  std::string path_;
  struct stat status_;
  std::string_view bytes_;
  std::atomic<bool> has_lost_pages_{false};
};

FileContent map_file(int descriptor, const struct stat& status, const std::string& name);

struct stat status_of(int descriptor, const std::string& name);

// Whether a file was written between two looks at it.
bool was_written(const struct stat& before, const struct stat& after) noexcept;

[[noreturn]] void refuse_changed_file(const std::string& path);

}  // namespace ptxsig
