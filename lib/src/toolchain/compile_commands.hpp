#pragma once

#include <string>
#include <vector>

#include "toolchain/flags.hpp"

// A build's compile_commands.json. Its commands are parsed, and never run.
namespace ptxsig {

struct CompileCommand {
  std::string file;  // Absolute.
  std::string folder;
  std::string output;  // Where the entry names it apart from its command.
  std::vector<std::string> words;

  [[nodiscard]] bool is_cuda() const;

  // Reads the files of options that the command names, which a build may not have written yet.
  [[nodiscard]] Flags flags() const;
};

class CompileCommands {
 public:
  // From the options' build folder; empty where they have none.
  explicit CompileCommands(const CompileOptions& options);

  [[nodiscard]] const std::vector<CompileCommand>& all() const noexcept { return commands_; }

  // Each command that compiles this file.
  [[nodiscard]] std::vector<const CompileCommand*> of(const std::string& path) const;

  // The options, after the flags of the file's own command. A header has none, and takes those of the nearest file.
  [[nodiscard]] CompileOptions options_for(const std::string& path) const;

 private:
  const CompileOptions& options_;
  std::vector<CompileCommand> commands_;
};

}  // namespace ptxsig
