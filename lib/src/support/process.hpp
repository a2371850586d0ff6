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

// Empty where the variable is unset.
std::string environment(const char* name);

}  // namespace ptxsig
