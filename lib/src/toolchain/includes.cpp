#include "toolchain/includes.hpp"

#include <algorithm>
#include <filesystem>
#include <numeric>
#include <utility>

#include "ptxsig/error.hpp"
#include "support/file.hpp"
#include "support/process.hpp"
#include "support/text.hpp"
#include "toolchain/flags.hpp"

namespace ptxsig {
namespace {

namespace fs = std::filesystem;

// Takes the next line with a `#`, from there on and with the lines that continue it. Empty where there is none.
std::string_view take_directive(std::string_view& rest) {
  const auto end_of_line = [&](std::size_t from) { return std::min(rest.find('\n', from), rest.size()); };
  while (!rest.empty()) {
    std::size_t end = end_of_line(0);
    const std::size_t hash = rest.substr(0, end).find('#');
    // A byte-order mark or a comment may stand before it.
    const bool is_directive = hash != std::string_view::npos;
    for (std::size_t start = 0; end < rest.size() && trimmed(rest.substr(start, end - start)).ends_with('\\');) {
      start = end + 1;
      end = end_of_line(start);
    }
    const std::string_view line = rest.substr(0, end);
    rest.remove_prefix(std::min(end + 1, rest.size()));
    if (is_directive) return line.substr(hash);
  }
  return {};
}

}  // namespace

Includes::Includes(std::string_view text, const std::string& path, const CompileOptions& options) : text_(text) {
  std::vector<std::string> flags = options.flags;
  for (const char* variable : {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"})
    std::ranges::move(shell_words(environment(variable)), std::back_inserter(flags));
  const Flags raw = read_flags(flags);
  const CompileOptions all = combined(options, raw.options);
  const std::string own_folder = (path.empty() ? fs::current_path() : fs::absolute(path).parent_path()).string();
  folders_.push_back(own_folder);  // NVRTC is told to search it.
  for (const std::string& folder : all.include_folders) folders_.push_back(fs::absolute(folder).string());
  for (const char* variable : {"CPATH", "CPLUS_INCLUDE_PATH"}) {
    for (const std::string& folder : split(environment(variable), ':'))
      folders_.push_back(fs::absolute(folder).string());
  }
  for (const std::string& file : raw.option_files) add_file(fs::absolute(file).string());
  for (const std::string& header : all.pre_includes) {
    add_file(fs::absolute(header).string());
    look_for(header);
  }
  for (const std::string& define : all.defines) look_for_names_in(define, own_folder);
  const bool is_source_plain = scan(text, own_folder);
  is_incomplete_ = !scan_pending() || !is_source_plain;
}

void Includes::widen(const std::vector<std::string>& files, const std::vector<std::string>& folders) {
  folders_.insert(folders_.end(), folders.begin(), folders.end());
  for (const std::string& name : std::exchange(names_, {})) look_for(name);
  for (const std::filesystem::path file : files) {
    add_file(file.string());
    // Nothing shows by which name it was found, so it may be any end of its path.
    for (auto part = file.end(); is_incomplete_ && --part != file.begin();)
      look_for(std::accumulate(part, file.end(), fs::path(), std::divides()).string());
  }
  scan_pending();
}

void Includes::add_file(const std::string& path) {
  const auto [file, is_new] = files_.try_emplace(path);
  if (!is_new || !stamp_of(path)) return;
  try {
    file->second = read_file(path);
    // Headers that include each other through ".." have no end of paths.
    std::error_code unknown;
    const fs::path real_folder = fs::canonical(fs::path(path).parent_path(), unknown);
    if (followed_.insert(real_folder / fs::path(path).filename()).second) pending_.push_back(path);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it is for the compiler to say whether it needs the file.
  }
}

void Includes::look_for(const std::string& name) {
  if (!names_.insert(name).second) return;
  for (const std::string& folder : folders_) add_file((fs::path(folder) / name).string());
}

// Any text in quotes or angle brackets may be a header's name, for `#include` or `__has_include`, here or through a
// macro.
void Includes::look_for_names_in(std::string_view directive, const std::string& folder) {
  constexpr std::size_t longest_name = 1024;
  for (std::size_t at = 0; (at = directive.find_first_of("\"<", at)) != std::string_view::npos; ++at) {
    const bool is_quoted = directive[at] == '"';
    const std::string_view rest = directive.substr(at + 1, longest_name);
    const std::size_t length = rest.find_first_of(is_quoted ? "\"\n" : "<>,\n");
    if (length == std::string_view::npos || length == 0 || rest[length] != (is_quoted ? '"' : '>')) continue;
    const std::string name(rest.substr(0, length));
    if (is_quoted) add_file((fs::path(folder) / name).string());
    look_for(name);
    at += length + 1;
  }
}

// False where an `#include` has a macro for a name, which may put it together from parts.
bool Includes::scan(std::string_view text, const std::string& folder) {
  bool is_plain = true;
  for (std::string_view directive; !(directive = take_directive(text)).empty();) {
    const std::string_view command = trimmed(directive.substr(1));
    if (command.starts_with("include") && command.find_first_of("\"<") == std::string_view::npos) is_plain = false;
    const bool is_message =
        command.starts_with("pragma") || command.starts_with("error") || command.starts_with("warning");
    if (!is_message) look_for_names_in(directive, folder);
  }
  return is_plain;
}

bool Includes::scan_pending() {
  bool are_plain = true;
  while (!pending_.empty()) {
    const std::string path = std::move(pending_.back());
    pending_.pop_back();
    are_plain = scan(files_[path].value_or(Bytes{}).view, fs::path(path).parent_path().string()) && are_plain;
  }
  return are_plain;
}

std::vector<std::string_view> Includes::texts() const {
  std::vector<std::string_view> texts{text_};
  for (const auto& [path, content] : files_) {
    if (content) texts.push_back(content->view);
  }
  return texts;
}

std::unordered_set<std::string_view> Includes::words() const {
  std::unordered_set<std::string_view> words;
  for (const std::string_view text : texts()) {
    for (const auto* at = text.begin(); (at = std::find_if(at, text.end(), is_word_char)) != text.end();) {
      const auto* const end = std::find_if_not(at, text.end(), is_word_char);
      words.emplace(std::exchange(at, end), end);
    }
  }
  return words;
}

bool Includes::has_text(std::string_view part) const {
  return std::ranges::any_of(texts(), [&](std::string_view text) { return contains(text, part); });
}

}  // namespace ptxsig
