#include "toolchain/includes.hpp"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "ptxsig/error.hpp"
#include "support/file.hpp"
#include "support/process.hpp"
#include "support/text.hpp"
#include "toolchain/flags.hpp"

namespace ptxsig {
namespace {

namespace fs = std::filesystem;

std::string_view after_blanks(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t"), text.size()));
}

// Whether the text up to here ends in the `#` that starts a line, and blanks.
bool ends_in_hash(std::string_view before) { return trimmed(before.substr(before.rfind('\n') + 1)) == "#"; }

}  // namespace

Includes::Includes(std::string_view text, const std::string& path, const CompileOptions& options) : text_(text) {
  const Flags raw = read_flags(options.flags);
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
  const bool is_source_plain = scan(text, own_folder);
  is_incomplete_ = !scan_pending() || !is_source_plain;
}

void Includes::widen(const std::vector<std::string>& files, const std::vector<std::string>& folders) {
  folders_.insert(folders_.end(), folders.begin(), folders.end());
  for (const std::string& name : std::exchange(names_, {})) look_for(name);
  for (const std::string& file : files) add_file(fs::absolute(file).string());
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

// Takes `#include`, `#include_next` and `__has_include` alike. False where a directive has a macro for a name.
bool Includes::scan(std::string_view text, const std::string& folder) {
  constexpr std::string_view word = "include";
  constexpr std::size_t longest_name = 4096;
  bool is_plain = true;
  for (std::size_t at = 0; (at = text.find(word, at)) != std::string_view::npos; at += word.size()) {
    std::string_view rest = text.substr(at + word.size(), longest_name);
    if (rest.starts_with("_next")) rest.remove_prefix(std::string_view("_next").size());
    rest = after_blanks(rest);
    if (rest.starts_with('(')) rest = after_blanks(rest.substr(1));
    const bool is_quoted = rest.starts_with('"');
    const std::size_t end = rest.find_first_of(is_quoted ? "\"\n" : ">\n", 1);
    if ((!is_quoted && !rest.starts_with('<')) || end == std::string_view::npos) {
      const std::size_t line_room = std::min<std::size_t>(at, longest_name);
      is_plain = is_plain && !ends_in_hash(text.substr(at - line_room, line_room));
      continue;
    }
    const std::string name(rest.substr(1, end - 1));
    if (is_quoted) add_file((fs::path(folder) / name).string());
    look_for(name);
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

std::unordered_set<std::string_view> Includes::words() const {
  std::unordered_set<std::string_view> words;
  const auto add = [&](std::string_view text) {
    for (const auto* at = text.begin(); (at = std::find_if(at, text.end(), is_word_char)) != text.end();) {
      const auto* const end = std::find_if_not(at, text.end(), is_word_char);
      words.emplace(std::exchange(at, end), end);
    }
  };
  add(text_);
  for (const auto& [path, content] : files_) {
    if (content) add(content->view);
  }
  return words;
}

bool Includes::has_text(std::string_view part) const {
  return contains(text_, part) || std::ranges::any_of(files_, [&](const auto& file) {
           return file.second && contains(file.second->view, part);
         });
}

}  // namespace ptxsig
