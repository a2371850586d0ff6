#include <fmt/core.h>
#include <malloc.h>

#include <csignal>
#include <new>

#include "command_line.hpp"
#include "ptxsig/error.hpp"
#include "ptxsig/log.hpp"
#include "ptxsig/text.hpp"
#include "terminal.hpp"

// Runs a subcommand, and turns its failure into a message and an exit code.
namespace {

using namespace ptxsig;

int exit_code_for(ErrorCode code) {
  const bool is_verdict = code == ErrorCode::kernel_missing || code == ErrorCode::kernel_ambiguous ||
                          code == ErrorCode::mismatch || code == ErrorCode::value;
  return is_verdict ? command::found_fault : command::could_not_run;
}

}  // namespace

int main(int argc, char** argv) {
  // A closed pipe or a size limit becomes a failed write. Unlike SIG_IGN, a handler leaves the programs that ptxsig
  // runs with the setting that it was started with.
  for (const int signal : {SIGPIPE, SIGXFSZ}) {
    if (std::signal(signal, [](int) {}) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  // The heap grows in large steps: each step is a system call that holds up every other thread's page faults.
  mallopt(M_TOP_PAD, 16 << 20);
  mallopt(M_MMAP_THRESHOLD, 16 << 20);
  try {
    command::Options options;
    const command::Subcommand run = command::parse_command_line(argc, argv, options);
    if (options.verbose) log_to_stderr();
    return run != nullptr ? run(options) : command::fine;
  } catch (const Error& error) {
    command::print_failure(error.what(), error.findings(), error.setting());
    return exit_code_for(error.code());
  } catch (const std::bad_alloc&) {
    command::print_failure("out of memory", {});
  } catch (const std::exception& error) {
    command::print_failure(error.what(), {});
  }
  return command::could_not_run;
}
