#pragma once

#include <string>
#include <vector>

#include "options.hpp"

namespace ptxsig::command {

// Null where it answered --help or --version itself.
Subcommand parse_command_line(int argc, const char* const* argv, Options& options);

struct OptionManual {
  std::vector<std::string> flags;  // Empty for a positional argument.
  std::string value;               // "NAME", or "text|json" for a choice; empty for a switch.
  std::string description;
};

struct CommandManual {
  std::string name;
  std::string description;
  std::string examples;
  std::vector<OptionManual> options;
};

// The command line's own description of itself, for the man page and for completion. The first is the program's.
std::vector<CommandManual> command_manuals();

}  // namespace ptxsig::command
