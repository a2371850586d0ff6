#pragma once

#include <string>
#include <vector>

// Running other programs, with no shell.
namespace ptxsig {

struct ProcessResult {
  bool succeeded = false;
  std::string output;
  std::string errors;
};

// Runs a program from PATH with no shell and no standard input, and waits for it.
ProcessResult run_process(const std::vector<std::string>& command);

struct ExitStatus {
  int code = 0;
  int signal = 0;  // That ended it, if any.
};

// Runs a program on this process's streams, with more variables ("NAME=value"), and waits for it. Meanwhile, signals
// that other processes send to this one go to the program.
ExitStatus run_in_foreground(const std::vector<std::string>& command, const std::vector<std::string>& variables);

// Where PATH has it; empty where it has not. PATH's relative folders are passed over.
std::string find_on_path(std::string_view name);

// The same, with links followed.
std::string find_program(std::string_view name);

// Empty where the variable is unset.
std::string environment(const char* name);

}  // namespace ptxsig
