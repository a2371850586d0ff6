#include "toolchain/compile_commands.hpp"

#include <algorithm>
#include <filesystem>

#include "ptxsig/error.hpp"
#include "support/file.hpp"
#include "support/folders.hpp"
#include "support/stored_json.hpp"
#include "support/text.hpp"

namespace ptxsig {
namespace {

namespace fs = std::filesystem;

std::string real_path(const fs::path& path) {
  std::error_code unknown;
  const fs::path real = fs::weakly_canonical(fs::absolute(path), unknown);
  return unknown ? path.string() : real.string();
}

CompileCommand read_command(const StoredJson& json, const JsonValue& entry, const fs::path& own_folder) {
  JsonObject object(json, entry, "an entry");
  object.require({"directory", "file"});
  const fs::path folder = own_folder / object.text("directory");
  CompileCommand command{real_path(folder / object.text("file")), folder.string(), {}, {}};
  if (const std::string_view output = object.text("output"); !output.empty())
    command.output = (folder / output).string();
  for (const JsonValue& word : object.array("arguments")) command.words.emplace_back(json.text(word, "arguments"));
  if (command.words.empty()) command.words = shell_words(object.text("command"));
  if (command.words.empty()) json.damaged("an entry has neither \"command\" nor \"arguments\"");
  return command;
}

}  // namespace

bool CompileCommand::is_cuda() const {
  const auto names_cuda = [](const std::string& flag, const std::string& language) {
    return flag == "-x" && language.starts_with("cu");
  };
  return file.ends_with(".cu") || std::ranges::adjacent_find(words, names_cuda) != words.end() ||
         std::ranges::count(words, "-x=cu") != 0 || std::ranges::count(words, "-xcuda") != 0;
}

Flags CompileCommand::flags() const {
  // A launcher such as ccache may stand before it.
  const bool is_for_nvcc =
      std::ranges::any_of(words, [](const std::string& word) { return file_name(word) == "nvcc"; });
  Flags flags = read_flags(words, folder, is_for_nvcc);
  if (flags.output.empty()) flags.output = output;
  return flags;
}

CompileCommands::CompileCommands(const CompileOptions& options) : options_(options) {
  if (options.build_folder.empty()) return;
  const bool is_file = options.build_folder.ends_with(".json") && !is_folder(options.build_folder);
  const std::string path =
      is_file ? options.build_folder : (fs::path(options.build_folder) / "compile_commands.json").string();
  if (!stamp_of(path)) {
    throw Error(ErrorCode::io, "there is no such file\n  help: CMake writes it with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
                {path});
  }
  const StoredJson json(read_file(path).view, path, "compilation database");
  if (!json.root().is(JsonValue::Kind::array)) json.damaged("it is not a list of commands");
  for (const JsonValue& entry : json.root().items())
    commands_.push_back(read_command(json, entry, fs::absolute(path).parent_path()));
}

std::vector<const CompileCommand*> CompileCommands::of(const std::string& path) const {
  const std::string wanted = real_path(path);
  std::vector<const CompileCommand*> found;
  for (const CompileCommand& command : commands_) {
    if (command.file == wanted) found.push_back(&command);
  }
  return found;
}

CompileOptions CompileCommands::options_for(const std::string& path) const {
  if (commands_.empty()) return options_;
  const std::string wanted = real_path(path);
  const auto nearness = [&](const CompileCommand& command) {
    return std::pair(command.file == wanted, std::ranges::mismatch(wanted, command.file).in1 - wanted.begin());
  };
  return combined(std::ranges::max_element(commands_, {}, nearness)->flags().options, options_);
}

}  // namespace ptxsig
