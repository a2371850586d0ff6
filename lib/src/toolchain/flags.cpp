#include "toolchain/flags.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <utility>

#include "formats/arch.hpp"
#include "ptxsig/error.hpp"
#include "support/file.hpp"
#include "support/lines.hpp"
#include "support/text.hpp"

namespace ptxsig {
namespace {

enum class Meaning : std::uint8_t {
  folder,
  system_folder,
  define,
  undefine,
  pre_include,
  standard,
  arch,
  option_file,
  host_flags,
  output,
  relocatable,
  default_stream,
  other_value
};

struct Option {
  std::string_view name;
  Meaning meaning;
  bool may_touch_value = false;  // As in -DNAME.
};

// clang-format off
constexpr auto options_with_values = std::to_array<Option>({
    {"-I", Meaning::folder, true},              {"--include-path", Meaning::folder},
    {"-iquote", Meaning::folder, true},
    {"-isystem", Meaning::system_folder, true}, {"--system-include", Meaning::system_folder},
    {"-D", Meaning::define, true},              {"--define-macro", Meaning::define},
    {"-U", Meaning::undefine, true},            {"--undefine-macro", Meaning::undefine},
    {"-include", Meaning::pre_include},         {"--pre-include", Meaning::pre_include},
    {"-std", Meaning::standard},                {"--std", Meaning::standard},
    {"-arch", Meaning::arch},                   {"--gpu-architecture", Meaning::arch},
    {"-gencode", Meaning::arch},                {"--generate-code", Meaning::arch},
    {"--cuda-gpu-arch", Meaning::arch},         {"--offload-arch", Meaning::arch},
    {"-optf", Meaning::option_file},            {"--options-file", Meaning::option_file},
    {"@", Meaning::option_file, true},
    {"-Xcompiler", Meaning::host_flags},        {"--compiler-options", Meaning::host_flags},
    {"-o", Meaning::output},                    {"--output-file", Meaning::output},
    {"-rdc", Meaning::relocatable},             {"--relocatable-device-code", Meaning::relocatable},
    {"-default-stream", Meaning::default_stream}, {"--default-stream", Meaning::default_stream},
    {"-Xptxas", Meaning::other_value},          {"-Xcudafe", Meaning::other_value},
    {"-mllvm", Meaning::other_value},
    {"-Xfatbin", Meaning::other_value},         {"-Xlinker", Meaning::other_value},
});

// Those that let more source compile, or that define a macro.
constexpr auto device_switches = std::to_array<std::string_view>({
    "--extended-lambda", "-extended-lambda", "--expt-extended-lambda", "-expt-extended-lambda",
    "--expt-relaxed-constexpr", "-expt-relaxed-constexpr", "--use_fast_math", "-use_fast_math",
    "-G", "--device-debug", "--allow-unsupported-compiler", "-allow-unsupported-compiler",
});

// The host compiler's that define a macro or change a layout, though never the device's.
constexpr auto host_switches = std::to_array<std::string_view>({
    "-fshort-enums", "-fshort-wchar", "-funsigned-char", "-fsigned-char", "-fpack-struct", "-fopenmp",
});
// clang-format on

// At each comma that is neither escaped nor inside a string.
std::vector<std::string> list_items(std::string_view list) {
  std::vector<std::string> items(1);
  bool is_in_string = false;
  for (std::size_t i = 0; i < list.size(); ++i) {
    if (list[i] == '"') is_in_string = !is_in_string;
    if (list[i] == ',' && !is_in_string) {
      items.emplace_back();
    } else {
      items.back() += list.substr(i).starts_with("\\,") ? list[++i] : list[i];
    }
  }
  return items;
}

class FlagReader {
 public:
  FlagReader(const std::string& folder, bool is_for_nvcc) : folder_(folder), is_for_nvcc_(is_for_nvcc) {}

  void read(std::span<const std::string> words) {
    for (std::size_t i = 0; i < words.size(); ++i) {
      const std::string_view word = words[i];
      const auto* option = std::ranges::find_if(options_with_values, [&](const Option& each) {
        return word.starts_with(each.name) &&
               (each.may_touch_value || word.size() == each.name.size() || word[each.name.size()] == '=');
      });
      if (option == options_with_values.end()) {
        add_switch(word);
      } else if (const std::string_view rest = word.substr(option->name.size()); !rest.empty()) {
        add_values(option->meaning, rest.substr(rest.starts_with('=') ? 1 : 0));
      } else if (i + 1 < words.size()) {
        add_values(option->meaning, words[++i]);
      }
    }
  }

  Flags finish() && {
    std::ranges::move(system_folders_, std::back_inserter(flags_.options.include_folders));
    return std::move(flags_);
  }

 private:
  [[nodiscard]] std::string path_of(std::string_view written) const { return (folder_ / written).string(); }

  void add_switch(std::string_view word) {
    std::vector<std::string>& kept = flags_.options.flags;
    if (word == "-dc" || word == "--device-c" || word == "-fgpu-rdc") kept.emplace_back("-rdc=true");
    if (std::ranges::count(device_switches, word) != 0) kept.emplace_back(word);
    // -mavx2 and its kin define macros. -maxrregcount is nvcc's own.
    const bool names_processor = word.starts_with("-m") && !word.starts_with("-maxrregcount");
    const bool is_for_host = names_processor || std::ranges::count(host_switches, word.substr(0, word.find('='))) != 0;
    const auto is_harmless = [](char c) { return c != '$' && (is_word_char(c) || contains("-=.+", {&c, 1})); };
    if (is_for_host && std::ranges::all_of(word, is_harmless)) kept.push_back(fmt::format("-Xcompiler={}", word));
  }

  void add_values(Meaning meaning, std::string_view values) {
    if (!is_for_nvcc_ || meaning == Meaning::output) {
      add(meaning, std::string(values));
    } else if (meaning == Meaning::host_flags) {
      read(shell_words(joined(list_items(values), " ")));
    } else {
      for (const std::string& value : list_items(values)) add(meaning, value);
    }
  }

  void add(Meaning meaning, const std::string& value) {
    CompileOptions& options = flags_.options;
    const auto is_that_macro = [&](std::string_view define) {
      return define.substr(0, define.find_first_of("=(")) == value;
    };
    if (value.empty()) return;
    switch (meaning) {
        // clang-format off
      case Meaning::folder: options.include_folders.push_back(path_of(value)); break;
      case Meaning::system_folder: system_folders_.push_back(path_of(value)); break;
      case Meaning::define: options.defines.push_back(value); break;
      case Meaning::undefine: std::erase_if(options.defines, is_that_macro); break;
      case Meaning::pre_include: options.pre_includes.push_back(stamp_of(path_of(value)) ? path_of(value) : value); break;
      case Meaning::standard: add_standard(value); break;
      case Meaning::arch: add_arch(value); break;
      case Meaning::option_file: add_option_file(path_of(value)); break;
      case Meaning::output: flags_.output = path_of(value); break;
      case Meaning::relocatable: if (value == "true") add_switch("-dc"); break;
      case Meaning::default_stream: if (value == "per-thread") add(Meaning::define, "CUDA_API_PER_THREAD_DEFAULT_STREAM"); break;
      case Meaning::host_flags: case Meaning::other_value: break;
        // clang-format on
    }
  }

  // A C standard has no "++", and does not count.
  void add_standard(std::string_view value) {
    constexpr std::array<std::pair<std::string_view, std::string_view>, 3> drafts{
        {{"1z", "17"}, {"2a", "20"}, {"2b", "23"}}};
    if (!contains(value, "++")) return;
    flags_.options.standard = value.substr(value.find("++") + 2);
    for (const auto& [draft, year] : drafts) {
      if (flags_.options.standard == draft) flags_.options.standard = year;
    }
  }

  // The first one that is named.
  void add_arch(std::string_view value) {
    if (value.starts_with("arch=")) value.remove_prefix(value.find('=') + 1);
    if (!flags_.options.arch) flags_.options.arch = try_parse_arch(value).value_or(Arch{});
  }

  void add_option_file(const std::string& path) {
    if (std::ranges::count(flags_.option_files, path) != 0) return;  // It may name itself.
    flags_.option_files.push_back(path);
    read(shell_words(utf8_text(read_file(path).view, path)));
  }

  std::filesystem::path folder_;
  bool is_for_nvcc_;
  std::vector<std::string> system_folders_;  // They are searched after the others.
  Flags flags_;
};

}  // namespace

Flags read_flags(std::span<const std::string> words, const std::string& folder, bool is_for_nvcc) {
  FlagReader reader(folder, is_for_nvcc);
  reader.read(words);
  return std::move(reader).finish();
}

std::vector<std::string> host_layout_flags(const CompileOptions& options) {
  std::vector<std::string> flags;
  for (const std::string& flag : read_flags(options.flags).options.flags) {
    if (flag.starts_with("-Xcompiler=-f") && !flag.ends_with("openmp"))
      flags.push_back(flag.substr(flag.find('=') + 1));
  }
  return flags;
}

std::vector<std::string> shell_words(std::string_view command) {
  std::vector<std::string> words;
  bool is_in_word = false;
  char quote = 0;
  for (std::size_t i = 0; i < command.size(); ++i) {
    const char c = command[i];
    if (quote == 0 && contains(" \t\r\n", {&c, 1})) {
      is_in_word = false;
      continue;
    }
    if (!std::exchange(is_in_word, true)) words.emplace_back();
    const std::string_view next = command.substr(i + 1, 1);
    // Between double quotes, a backslash before most characters stands for itself.
    const bool escapes = c == '\\' && !next.empty() && (quote == 0 || (quote == '"' && contains("\"\\$`", next)));
    if (escapes) {
      words.back() += command[++i];
    } else if (quote != 0 && c == quote) {
      quote = 0;
    } else if (quote == 0 && (c == '"' || c == '\'')) {
      quote = c;
    } else {
      words.back() += c;
    }
  }
  return words;
}

CompileOptions combined(const CompileOptions& first, CompileOptions second) {
  for (const auto list : {&CompileOptions::include_folders, &CompileOptions::defines, &CompileOptions::flags,
                          &CompileOptions::pre_includes}) {
    (second.*list).insert((second.*list).begin(), (first.*list).begin(), (first.*list).end());
  }
  if (second.standard.empty()) second.standard = first.standard;
  if (!second.arch) second.arch = first.arch;
  return second;
}

}  // namespace ptxsig
