#include "ptxsig/console.hpp"

#include <fcntl.h>
#include <malloc.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "support/file.hpp"
#include "support/posix/transfer.hpp"
#include "support/process.hpp"

namespace ptxsig {

Output::Output(const std::string& path) : name_(path), descriptor_(path.empty() ? STDERR_FILENO : STDOUT_FILENO) {
  if (path.empty() || path == "-") {
    name_ = path.empty() ? "<stderr>" : "<stdout>";
    return;
  }
  descriptor_ = ::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (descriptor_ < 0) throw_system_error("write", name_);
}

void Output::write(std::string_view text) const {
  if (!try_write_all(descriptor_, text) && errno != EPIPE) throw_system_error("write", name_);
}

bool Output::is_terminal() const { return ::isatty(descriptor_) != 0 && environment("TERM") != "dumb"; }

bool Output::has_colour() const { return is_terminal() && environment("NO_COLOR").empty(); }

std::size_t Output::columns() const {
  winsize size{};
  return ::ioctl(descriptor_, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

void prepare_command() {
  // Unlike SIG_IGN, a handler leaves the programs that ptxsig runs with the setting that it was started with.
  for (const int signal : {SIGPIPE, SIGXFSZ}) {
    if (std::signal(signal, [](int) {}) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  // The heap grows in large steps: each step is a system call that holds up every other thread's page faults.
  mallopt(M_TOP_PAD, 16 << 20);
  mallopt(M_MMAP_THRESHOLD, 16 << 20);
}

void end_by_signal(int signal) {
  const rlimit no_core{};
  ::setrlimit(RLIMIT_CORE, &no_core);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace ptxsig
