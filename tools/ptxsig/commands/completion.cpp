#include <fmt/core.h>

#include "command_line.hpp"
#include "ptxsig/error.hpp"
#include "ptxsig/text.hpp"
#include "terminal.hpp"

namespace ptxsig::command {
namespace {

using Commands = std::span<const CommandManual>;

// The words that an option takes, with spaces between; empty where it takes anything.
std::string choices_of(const OptionManual& option) {
  if (option.value == "RULE") return joined(ptxsig::rules(), " ", [](const RuleInfo& rule) { return rule.name; });
  if (option.value == "SHELL") return "bash zsh fish";
  return contains(option.value, "|") ? replaced(option.value, "|", " ") : "";
}

// With no match, `-o default` completes file names.
std::string for_bash(Commands commands) {
  std::string text =
      "_ptxsig() {\n  local current=${COMP_WORDS[COMP_CWORD]} words=\n"
      "  case \"${COMP_WORDS[1]} ${COMP_WORDS[COMP_CWORD-1]} $current\" in\n";
  const auto add = [&](const std::string& pattern, const std::string& words) {
    text += fmt::format("    {}) words='{}' ;;\n", pattern, words);
  };
  for (const CommandManual& command : commands) {
    std::string flags;
    std::string positional;
    for (const OptionManual& option : command.options) {
      const std::string choices = choices_of(option);
      if (option.flags.empty()) positional += choices;
      if (option.flags.empty()) continue;
      flags += option.flags.back() + ' ';
      if (!choices.empty()) add(fmt::format("'{} {} '*", command.name, option.flags.back()), choices);
    }
    add(fmt::format("'{} '*' -'*", command.name), std::string(trimmed(flags)));
    if (!positional.empty()) add(fmt::format("'{} '*", command.name), positional);
  }
  text += fmt::format("  esac\n  [ \"$COMP_CWORD\" = 1 ] && words='{} --help --version'\n",
                      joined(commands, " ", [](const CommandManual& command) { return command.name; }));
  return text + "  COMPREPLY=($(compgen -W \"$words\" -- \"$current\"))\n}\ncomplete -o default -F _ptxsig ptxsig\n";
}

std::string for_zsh(Commands commands) {
  const auto quoted = [](const std::string& text) {
    return replaced(replaced(replaced(replaced(text, "'", "'\\''"), "[", "\\["), "]", "\\]"), ":", "\\:");
  };
  std::string text = "#compdef ptxsig\n_ptxsig() {\n  if (( CURRENT == 2 )); then\n    local -a subcommands=(\n";
  for (const CommandManual& command : commands)
    text += fmt::format("      '{}:{}'\n", command.name, quoted(command.description));
  text +=
      "    )\n    _describe subcommand subcommands\n    return\n  fi\n  shift words\n  (( CURRENT-- ))\n  case "
      "$words[1] in\n";
  for (const CommandManual& command : commands) {
    text += fmt::format("    {}) _arguments", command.name);
    std::string positional = "_files";
    for (const OptionManual& option : command.options) {
      const std::string action = choices_of(option).empty() ? "_files" : '(' + choices_of(option) + ')';
      if (option.flags.empty()) positional = action;
      for (const std::string& flag : option.flags) {
        text += fmt::format(" \\\n      '*{}[{}]{}'", flag, quoted(option.description),
                            option.value.empty() ? "" : ":value:" + action);
      }
    }
    text += fmt::format(" \\\n      '*:argument:{}' ;;\n", positional);
  }
  return text + "  esac\n}\nif [ \"$funcstack[1]\" = _ptxsig ]; then _ptxsig \"$@\"; else compdef _ptxsig ptxsig; fi\n";
}

std::string for_fish(Commands commands) {
  const auto quoted = [](const std::string& text) { return '\'' + replaced(text, "'", "\\'") + '\''; };
  std::string text;
  for (const CommandManual& command : commands) {
    text += fmt::format("complete -c ptxsig -f -n __fish_use_subcommand -a {} -d {}\n", command.name,
                        quoted(command.description));
    for (const OptionManual& option : command.options) {
      const std::string choices = choices_of(option);
      if (option.flags.empty() && choices.empty()) continue;
      text += fmt::format("complete -c ptxsig -n '__fish_seen_subcommand_from {}'", command.name);
      for (const std::string& flag : option.flags)
        text += flag.starts_with("--") ? " -l " + flag.substr(2) : " -s " + flag.substr(1);
      text += choices.empty() ? (option.value.empty() ? "" : " -r") : " -x -a " + quoted(choices);
      text += fmt::format(" -d {}\n", quoted(option.description));
    }
  }
  return text;
}

}  // namespace

int completion(const Options& options) {
  const std::vector<CommandManual> manuals = command_manuals();
  const Commands commands = Commands(manuals).subspan(1);
  const std::string& shell = options.topic;
  if (shell != "bash" && shell != "zsh" && shell != "fish") {
    throw Error(ErrorCode::usage, fmt::format("there is completion for bash, zsh and fish, not {}", backquoted(shell)));
  }
  if (shell == "bash") print(for_bash(commands));
  if (shell == "zsh") print(for_zsh(commands));
  if (shell == "fish") print(for_fish(commands));
  return fine;
}

}  // namespace ptxsig::command
