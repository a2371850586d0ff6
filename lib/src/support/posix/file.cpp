#include "support/file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <random>
#include <system_error>

#include "ptxsig/error.hpp"
#include "ptxsig/limits.hpp"
#include "support/large_memory.hpp"
#include "support/posix/mapped_file.hpp"
#include "support/posix/spool.hpp"
#include "support/posix/transfer.hpp"
#include "support/text.hpp"

namespace ptxsig {
namespace {

// Below this, a copy costs less than setting up and tearing down a mapping.
constexpr std::size_t smallest_mapped = std::size_t{128} << 10;

struct Free {
  void operator()(char* memory) const noexcept { std::free(memory); }
};

// Empty where the file has grown.
std::optional<Bytes> read_known_size(int descriptor, std::size_t size, const std::string& name) {
  const std::shared_ptr<char[]> memory = large_memory(size + 1);
  // A read that leaves the spare byte unused is at the end, which saves asking again.
  const ssize_t first = ::read(descriptor, memory.get(), size + 1);
  std::size_t got = first > 0 ? static_cast<std::size_t>(first) : 0;
  if (got != size || first < 0) got += read_up_to(descriptor, memory.get() + got, size + 1 - got, name);
  return got <= size ? std::optional(Bytes{{memory.get(), got}, memory}) : std::nullopt;
}

FileContent open_descriptor(int descriptor, const std::string& name, bool may_map, const OnGrowth& on_growth) {
  const struct stat status = status_of(descriptor, name);
  const auto size = static_cast<std::size_t>(status.st_size);
  // The files of /proc say that they are empty.
  if (!S_ISREG(status.st_mode) || size == 0) {
    constexpr int pipe_bytes = 1 << 20;
    ::fcntl(descriptor, F_SETPIPE_SZ, pipe_bytes);  // Fewer wake-ups; harmless where it is no pipe.
    return on_growth ? read_spooled(descriptor, name, on_growth) : FileContent{read_stream(descriptor, name)};
  }
  if (may_map && size >= smallest_mapped && ::lseek(descriptor, 0, SEEK_CUR) == 0)
    return map_file(descriptor, status, name);
  std::optional<Bytes> copy = read_known_size(descriptor, size, name);
  const bool took_one_read = copy && size < smallest_mapped && copy->view.size() == size;
  if (!copy || (!took_one_read && was_written(status, status_of(descriptor, name)))) refuse_changed_file(name);
  return {std::move(*copy)};
}

// Where they lead, even if nothing is there yet.
std::string end_of_links(std::filesystem::path path) {
  constexpr int most_links = 40;  // As in Linux.
  std::error_code no_link;
  for (int i = 0; i < most_links; ++i) {
    const std::filesystem::path next = std::filesystem::read_symlink(path, no_link);
    if (no_link) break;
    path = path.parent_path() / next;
  }
  return path;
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

FileContent open_file(const std::string& path, bool may_map, const OnGrowth& on_growth) {
  if (path == "-") return open_descriptor(STDIN_FILENO, display_name(path), may_map, on_growth);
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (file.get() < 0) throw_system_error("open", path);
  return open_descriptor(file.get(), path, may_map, on_growth);
}

// realloc grows a large block by remapping it, where a std::string would copy and clear.
Bytes read_stream(int descriptor, const std::string& name) {
  std::unique_ptr<char, Free> memory;
  std::size_t size = 0;
  for (std::size_t capacity = smallest_mapped; size <= limits::stream_bytes;
       capacity = std::min<std::size_t>(capacity * 2, limits::stream_bytes + 1)) {
    char* grown = static_cast<char*>(std::realloc(memory.get(), capacity));
    if (grown == nullptr) throw std::bad_alloc();
    [[maybe_unused]] const char* const moved_by_realloc = memory.release();
    memory.reset(grown);
    size += read_up_to(descriptor, grown + size, capacity - size, name);
    if (size < capacity) return {{grown, size}, std::shared_ptr<char>(std::move(memory))};
  }
  throw Error(ErrorCode::limit,
              fmt::format("the stream is longer than the limit of {} bytes; pass a file", limits::stream_bytes),
              {name});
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
  const std::string target = end_of_links(path);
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

void throw_system_error(std::string_view action, const std::string& name) {
  throw Error(ErrorCode::io, fmt::format("cannot {}: {}", action, std::generic_category().message(errno)), {name});
}

}  // namespace ptxsig
