#include "support/file.hpp"

#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <random>
#include <system_error>

#include "ptxsig/error.hpp"
#include "ptxsig/limits.hpp"
#include "support/posix/mapped_file.hpp"
#include "support/posix/writing.hpp"
#include "support/text.hpp"

namespace ptxsig {
namespace {

// Below this, a copy costs less than setting up and tearing down a mapping.
constexpr std::size_t smallest_mapped = std::size_t{128} << 10;

struct Free {
  void operator()(char* memory) const noexcept { std::free(memory); }
};

// realloc grows a large block by remapping it, where a std::string would copy and clear.
Bytes read_into_memory(int descriptor, const std::string& name, std::size_t capacity, bool is_regular = false) {
  const std::size_t regular_size = is_regular ? capacity - 1 : 0;
  std::unique_ptr<char, Free> memory;
  std::size_t size = 0;
  for (;; capacity = std::min<std::size_t>(capacity * 2, limits::stream_bytes + 1)) {
    char* grown = static_cast<char*>(std::realloc(memory.get(), capacity));
    if (grown == nullptr) throw std::bad_alloc();
    [[maybe_unused]] const char* const moved_by_realloc = memory.release();
    memory.reset(grown);
    while (size < capacity) {
      const ssize_t got = ::read(descriptor, grown + size, capacity - size);
      if (got < 0 && errno != EINTR) throw_system_error("read", name);
      if (got > 0) size += static_cast<std::size_t>(got);
      // A file that leaves its spare byte unused is at its end, which saves asking again.
      if (got == 0 || (got > 0 && size == regular_size))
        return {{grown, size}, std::shared_ptr<char>(std::move(memory))};
    }
    if (size > limits::stream_bytes) {
      throw Error(ErrorCode::limit,
                  fmt::format("the stream is longer than the limit of {} bytes; pass a file", limits::stream_bytes),
                  {name});
    }
  }
}

struct stat status_of(int descriptor, const std::string& name) {
  struct stat status{};
  if (::fstat(descriptor, &status) != 0) throw_system_error("read", name);
  return status;
}

FileContent open_descriptor(int descriptor, const std::string& name, bool may_map) {
  const struct stat status = status_of(descriptor, name);
  if (!S_ISREG(status.st_mode)) return {read_stream(descriptor, name)};
  const auto size = static_cast<std::size_t>(status.st_size);
  if (may_map && size >= smallest_mapped && ::lseek(descriptor, 0, SEEK_CUR) == 0) {
    const auto mapping = std::make_shared<const MappedFile>(descriptor, status, name);
    return {{mapping->bytes(), mapping}, mapping};
  }
  Bytes copy = read_into_memory(descriptor, name, size + 1, true);
  const bool is_whole = size < smallest_mapped && copy.view.size() == size;  // One read took it all.
  if (!is_whole && was_written(status, status_of(descriptor, name))) refuse_changed_file(name);
  return {std::move(copy)};
}

void write_all(int descriptor, std::string_view bytes, const std::string& name) {
  if (!try_write_all(descriptor, bytes)) throw_system_error("write", name);
}

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

void FileContent::release_pages() const noexcept {
  if (mapping) mapping->release_pages();
}

void FileContent::require_unchanged() const {
  if (mapping) mapping->require_unchanged();
}

std::string display_name(const std::string& path) { return path == "-" ? "<stdin>" : path; }

FileContent open_file(const std::string& path, bool may_map) {
  if (path == "-") return open_descriptor(STDIN_FILENO, display_name(path), may_map);
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (file.get() < 0) throw_system_error("open", path);
  return open_descriptor(file.get(), path, may_map);
}

Bytes read_stream(int descriptor, const std::string& name) {
  constexpr int pipe_bytes = 1 << 20;
  ::fcntl(descriptor, F_SETPIPE_SZ, pipe_bytes);  // Fewer wake-ups; harmless where it is no pipe.
  return read_into_memory(descriptor, name, smallest_mapped);
}

Bytes owned_bytes(std::string bytes) {
  const auto owner = std::make_shared<const std::string>(std::move(bytes));
  return {*owner, owner};
}

void write_file(const std::string& path, std::string_view bytes) {
  struct stat old{};
  const bool exists = ::stat(path.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) {
    const Descriptor device(::open(path.c_str(), O_WRONLY | O_CLOEXEC));
    if (device.get() < 0) throw_system_error("write", path);
    write_all(device.get(), bytes, path);
    return;
  }
  // Through a symbolic link, the file that it points to is the one to replace.
  const std::string target = exists ? std::filesystem::canonical(path).string() : path;
  const std::string draft = fmt::format("{}.{:08x}.tmp", target, std::random_device()());
  const Descriptor file(::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (file.get() < 0) throw_system_error("write", path);
  try {
    if (exists) ::fchmod(file.get(), old.st_mode);
    write_all(file.get(), bytes, path);
    if (::fsync(file.get()) != 0 || ::rename(draft.c_str(), target.c_str()) != 0) throw_system_error("write", path);
  } catch (...) {
    ::unlink(draft.c_str());
    throw;
  }
}

std::optional<FileStamp> stamp_of(const std::string& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  const auto since_epoch = [](timespec time) {
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
  };
  return FileStamp{fmt::format("{}:{}:{}:{}", status.st_ino, status.st_size, since_epoch(status.st_mtim).count(),
                               since_epoch(status.st_ctim).count()),
                   std::chrono::system_clock::time_point(since_epoch(status.st_ctim))};
}

std::vector<std::string> find_files(std::string_view folder, std::string_view pattern) {
  std::string escaped;
  for (const char c : folder) escaped.append(contains("*?[\\", {&c, 1}) ? "\\" : "").push_back(c);
  glob_t found{};
  std::vector<std::string> paths;
  if (::glob(fmt::format("{}/{}", escaped, pattern).c_str(), 0, nullptr, &found) == 0) {
    paths.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  }
  ::globfree(&found);
  return paths;
}

TemporaryFolder::TemporaryFolder() : path_((std::filesystem::temp_directory_path() / "ptxsig-XXXXXX").string()) {
  if (::mkdtemp(path_.data()) == nullptr) throw_system_error("create", path_);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

void throw_system_error(std::string_view action, const std::string& name) {
  throw Error(ErrorCode::io, fmt::format("cannot {}: {}", action, std::generic_category().message(errno)), {name});
}

}  // namespace ptxsig
