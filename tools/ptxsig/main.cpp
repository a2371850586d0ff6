#include <new>

#include "command_line.hpp"
#include "ptxsig/console.hpp"
#include "ptxsig/error.hpp"
#include "ptxsig/log.hpp"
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
  prepare_command();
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
