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

// Where PATH has it, with links followed; empty where it has not. PATH's relative folders are passed over.
std::string find_program(std::string_view name);

// Empty where the variable is unset.
std::string environment(const char* name);

}  // namespace ptxsig
