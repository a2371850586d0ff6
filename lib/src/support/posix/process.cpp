#include "support/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <system_error>

#include "ptxsig/error.hpp"
#include "support/file.hpp"
#include "support/log.hpp"

namespace ptxsig {
namespace {

std::string captured(const Descriptor& file, const std::string& program) {
  ::lseek(file.get(), 0, SEEK_SET);
  return std::string(read_stream(file.get(), program).view);
}

// They end in null.
std::vector<char*> as_pointers(const std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

pid_t spawn(const std::vector<std::string>& command, const posix_spawn_file_actions_t* actions,
            char* const* variables) {
  pid_t child = 0;
  const std::string& program = command.front();
  const int failure = ::posix_spawnp(&child, program.c_str(), actions, nullptr, as_pointers(command).data(), variables);
  if (failure == 0) return child;
  throw Error(ErrorCode::unavailable,
              fmt::format("cannot run {}: {}", backquoted(program), std::generic_category().message(failure)));
}

ExitStatus wait_for(pid_t child, const std::string& program) {
  int status = 0;
  while (::waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) throw_system_error("wait for it", program);
  }
  return WIFSIGNALED(status) ? ExitStatus{.signal = WTERMSIG(status)} : ExitStatus{.code = WEXITSTATUS(status)};
}

// While it lives, the signals that would end this process go to a child instead.
class SignalRelay {
 public:
  SignalRelay() {
    child_ = 0;
    early_signal_ = 0;
    for (std::size_t i = 0; i < relayed_.size(); ++i) {
      ::sigaction(relayed_[i], nullptr, &earlier_[i]);
      struct sigaction action{};
      action.sa_sigaction = relay;
      action.sa_flags = SA_SIGINFO | SA_RESTART;
      // What is ignored, as under nohup, stays so for the child. With SIGCHLD ignored, though, there is no exit status.
      if (earlier_[i].sa_handler != SIG_IGN || relayed_[i] == SIGCHLD) ::sigaction(relayed_[i], &action, nullptr);
    }
  }
  SignalRelay(const SignalRelay&) = delete;
  SignalRelay& operator=(const SignalRelay&) = delete;
  ~SignalRelay() {
    for (std::size_t i = 0; i < relayed_.size(); ++i) ::sigaction(relayed_[i], &earlier_[i], nullptr);
  }

  static void aim_at(pid_t child) {
    child_ = child;
    if (const int signal = early_signal_.exchange(0)) ::kill(child, signal);
  }

 private:
  static std::vector<int> signals_to_relay() {
    std::vector<int> signals{SIGHUP,  SIGINT,    SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2,
                             SIGALRM, SIGVTALRM, SIGPROF, SIGIO,   SIGPWR,  SIGCHLD};
    for (int signal = SIGRTMIN; signal <= SIGRTMAX; ++signal) signals.push_back(signal);
    return signals;
  }

  static void relay(int signal, siginfo_t* about, void* /*context*/) {
    // The terminal's keys reach the child by themselves, as does a signal that it sends to its own group.
    const bool is_from_keys = about->si_code == SI_KERNEL && (signal == SIGINT || signal == SIGQUIT);
    if (signal == SIGCHLD || is_from_keys || (child_ != 0 && about->si_pid == child_)) return;
    const int interrupted_errno = errno;
    early_signal_ = signal;
    if (child_ != 0) aim_at(child_);
    errno = interrupted_errno;
  }

  static inline std::atomic<pid_t> child_;
  static inline std::atomic<int> early_signal_;
  std::vector<int> relayed_ = signals_to_relay();
  std::vector<struct sigaction> earlier_{relayed_.size()};
};

}  // namespace

ProcessResult run_process(const std::vector<std::string>& command) {
  log_step("running {}", joined(command, " "));
  const std::string& program = command.front();
  // Files in memory, unlike pipes, cannot fill up and block the child.
  const Descriptor output(::memfd_create("output", MFD_CLOEXEC));
  const Descriptor errors(::memfd_create("errors", MFD_CLOEXEC));
  if (output.get() < 0 || errors.get() < 0) throw_system_error("capture its output", program);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, output.get(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, errors.get(), STDERR_FILENO);
  const std::unique_ptr<posix_spawn_file_actions_t, int (*)(posix_spawn_file_actions_t*)> owner(
      &actions, posix_spawn_file_actions_destroy);
  const ExitStatus status = wait_for(spawn(command, &actions, environ), program);
  return {status.code == 0 && status.signal == 0, captured(output, program), captured(errors, program)};
}

ExitStatus run_in_foreground(const std::vector<std::string>& command, const std::vector<std::string>& variables) {
  log_step("running {}", joined(command, " "));
  std::vector<char*> all_variables = as_pointers(variables);
  all_variables.pop_back();
  const auto is_replaced = [&](std::string_view old) {
    const auto has_its_name = [&](const std::string& own) { return own.starts_with(old.substr(0, old.find('=') + 1)); };
    return contains(old, "=") && std::ranges::any_of(variables, has_its_name);
  };
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (!is_replaced(*variable)) all_variables.push_back(*variable);
  }
  all_variables.push_back(nullptr);

  const SignalRelay relay;
  const pid_t child = spawn(command, nullptr, all_variables.data());
  SignalRelay::aim_at(child);
  return wait_for(child, command.front());
}

std::string find_on_path(std::string_view name) {
  for (const std::string& folder : split(environment("PATH"), ':')) {
    const std::filesystem::path program = std::filesystem::path(folder) / name;
    if (program.is_absolute() && ::access(program.c_str(), X_OK) == 0) return program.string();
  }
  return {};
}

std::string find_program(std::string_view name) {
  const std::string program = find_on_path(name);
  return program.empty() ? program : std::filesystem::canonical(program).string();
}

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace ptxsig
