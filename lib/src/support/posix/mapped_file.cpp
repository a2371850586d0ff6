#include "support/posix/mapped_file.hpp"

#include <sys/mman.h>

#include <csignal>
#include <map>
#include <mutex>

#include "ptxsig/error.hpp"

namespace ptxsig {
namespace {

// A signal handler may not wait for a mutex. It may spin, as no thread reads a mapping while it holds the lock.
class SpinLock {
 public:
  void lock() noexcept {
    while (is_held_.test_and_set(std::memory_order_acquire)) {
    }
  }
  void unlock() noexcept { is_held_.clear(std::memory_order_release); }

 private:
  std::atomic_flag is_held_;
};

// Handles SIGBUS for the mappings that it knows, and passes any other on.
class BusErrorGuard {
 public:
  static BusErrorGuard& instance() {
    static auto* const guard = new BusErrorGuard;  // The handler outlives static destructors.
    return *guard;
  }

  void watch(std::string_view bytes, std::atomic<bool>& has_lost_pages) {
    const std::scoped_lock lock(lock_);
    by_end_[bytes.data() + bytes.size()] = {bytes, &has_lost_pages};
  }

  void forget(std::string_view bytes) {
    const std::scoped_lock lock(lock_);
    by_end_.erase(bytes.data() + bytes.size());
  }

 private:
  struct Watched {
    std::string_view bytes;
    std::atomic<bool>* has_lost_pages;
  };

  BusErrorGuard() {
    struct sigaction action{};
    action.sa_sigaction = on_bus_error;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    ::sigaction(SIGBUS, &action, &previous_);
  }

  bool replace_with_zeros(const char* address) {
    const std::scoped_lock lock(lock_);
    const auto found = by_end_.upper_bound(address);
    if (found == by_end_.end() || std::less()(address, found->second.bytes.data())) return false;
    const auto& [bytes, has_lost_pages] = found->second;
    *has_lost_pages = true;
    constexpr int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED;
    return ::mmap(const_cast<char*>(bytes.data()), bytes.size(), PROT_READ, flags, -1, 0) != MAP_FAILED;
  }

  static void on_bus_error(int signal, siginfo_t* info, void* context) {
    const bool is_fault = info->si_code == BUS_ADRERR;
    if (is_fault && instance().replace_with_zeros(static_cast<const char*>(info->si_addr))) return;
    const struct sigaction& previous = instance().previous_;
    if ((previous.sa_flags & SA_SIGINFO) != 0) {
      previous.sa_sigaction(signal, info, context);
    } else {
      ::sigaction(signal, &previous, nullptr);
      ::raise(signal);
    }
  }

  SpinLock lock_;
  std::map<const char*, Watched> by_end_;
  struct sigaction previous_{};
};

}  // namespace

MappedFile::MappedFile(int descriptor, const struct stat& status, std::string path)
    : path_(std::move(path)), status_(status) {
  const auto size = static_cast<std::size_t>(status.st_size);
  const void* start = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  if (start == MAP_FAILED) throw_system_error("map", path_);
  bytes_ = {static_cast<const char*>(start), size};
  BusErrorGuard::instance().watch(bytes_, has_lost_pages_);
}

MappedFile::~MappedFile() {
  BusErrorGuard::instance().forget(bytes_);
  ::munmap(const_cast<char*>(bytes_.data()), bytes_.size());
}

void MappedFile::require_unchanged() const {
  // A cut inside the last page faults nowhere. A file that was replaced by another leaves this one whole.
  struct stat now{};
  const bool is_same_file =
      ::stat(path_.c_str(), &now) == 0 && now.st_dev == status_.st_dev && now.st_ino == status_.st_ino;
  if (has_lost_pages_ || (is_same_file && was_written(status_, now))) refuse_changed_file(path_);
}

void MappedFile::release_pages() const noexcept {
  ::madvise(const_cast<char*>(bytes_.data()), bytes_.size(), MADV_DONTNEED);
}

FileContent map_file(int descriptor, const struct stat& status, const std::string& name) {
  const auto mapping = std::make_shared<const MappedFile>(descriptor, status, name);
  return {{mapping->bytes(), mapping}, mapping};
}

struct stat status_of(int descriptor, const std::string& name) {
  struct stat status{};
  if (::fstat(descriptor, &status) != 0) throw_system_error("read", name);
  return status;
}

bool was_written(const struct stat& before, const struct stat& after) noexcept {
  return before.st_size != after.st_size || before.st_mtim.tv_sec != after.st_mtim.tv_sec ||
         before.st_mtim.tv_nsec != after.st_mtim.tv_nsec;
}

void refuse_changed_file(const std::string& path) {
  throw Error(ErrorCode::io, "the file changed while it was read; try again once it is complete", {path});
}

}  // namespace ptxsig
