#include "support/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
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

}  // namespace

ProcessResult run_process(const std::vector<std::string>& command) {
  log_step("running {}", joined(command, " "));
  const std::string& program = command.front();
  // Files in memory, unlike pipes, cannot fill up and block the child.
  const Descriptor output(::memfd_create("output", MFD_CLOEXEC));
  const Descriptor errors(::memfd_create("errors", MFD_CLOEXEC));
  if (output.get() < 0 || errors.get() < 0) throw_system_error("capture its output", program);

  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (const std::string& argument : command) arguments.push_back(const_cast<char*>(argument.c_str()));
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, output.get(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, errors.get(), STDERR_FILENO);
  pid_t child = 0;
  const int failure = ::posix_spawnp(&child, program.c_str(), &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) {
    throw Error(ErrorCode::unavailable,
                fmt::format("cannot run {}: {}", backquoted(program), std::generic_category().message(failure)));
  }

  int status = 0;
  while (::waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) throw_system_error("wait for it", program);
  }
  return {WIFEXITED(status) && WEXITSTATUS(status) == 0, captured(output, program), captured(errors, program)};
}

std::string find_program(std::string_view name) {
  for (const std::string& folder : split(environment("PATH"), ':')) {
    const std::filesystem::path program = std::filesystem::path(folder) / name;
    if (program.is_absolute() && ::access(program.c_str(), X_OK) == 0)
      return std::filesystem::canonical(program).string();
  }
  return {};
}

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace ptxsig
