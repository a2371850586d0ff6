#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_set>
#include <vector>

#include "ptxsig/bytes.hpp"
#include "ptxsig/compile_options.hpp"

namespace ptxsig {

// Every file that a source may include from some folders, whatever its `#if`s come to, and each place where one was
// looked for in vain. NVRTC does not tell what it read, and no compiler tells what it did not find.
class Includes {
 public:
  // Follows the source into the options' folders. `path` is empty for source text.
  Includes(std::string_view text, const std::string& path, const CompileOptions& options);

  // Also follows these files, and looks in these folders too.
  void widen(const std::vector<std::string>& files, const std::vector<std::string>& folders);

  // By absolute path. Those that are not there are empty.
  [[nodiscard]] const std::map<std::string, std::optional<Bytes>>& files() const noexcept { return files_; }

  // Whether the source, or a file in the options' folders, names a header through a macro.
  [[nodiscard]] bool is_incomplete() const noexcept { return is_incomplete_; }

  // The identifiers in the source and in its files, comments included.
  [[nodiscard]] std::unordered_set<std::string_view> words() const;

  // That of the source, and of each file that is there.
  [[nodiscard]] std::vector<std::string_view> texts() const;

  // Whether any of them has this text.
  [[nodiscard]] bool has_text(std::string_view part) const;

 private:
  void add_file(const std::string& path);
  void look_for(const std::string& name);
  void look_for_names_in(std::string_view directive, const std::string& folder);
  bool scan(std::string_view text, const std::string& folder);
  bool scan_pending();

  std::string_view text_;
  std::vector<std::string> folders_;
  std::set<std::string> names_;
  std::map<std::string, std::optional<Bytes>> files_;
  std::set<std::string> followed_;
  std::vector<std::string> pending_;
  bool is_incomplete_ = false;
};

}  // namespace ptxsig
