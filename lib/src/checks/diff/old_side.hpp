#pragma once

#include <optional>

#include "ptxsig/contract.hpp"
#include "ptxsig/inputs.hpp"
#include "support/file.hpp"

namespace ptxsig {

// The old side of a diff: a module, a lock file, a file or folder of device code, or `REV:path` in git.
class OldSide {
 public:
  OldSide(const Input& old, bool may_map);

  // Where it is, or would be, in the working tree.
  [[nodiscard]] const std::string& path() const noexcept { return path_; }

  [[nodiscard]] bool is_lock() const noexcept { return content_ && Contract::is_lock_text(content_->bytes.view); }
  [[nodiscard]] bool is_from_git() const noexcept { return !revision_and_path_.empty(); }

  // Adds what it leaves out to `gaps`.
  [[nodiscard]] Contract contract(const LoadOptions& load, const CompileOptions& compile, Findings& gaps) const;

 private:
  Input input_;
  std::string path_;
  std::string revision_and_path_;
  std::optional<FileContent> content_;  // Empty for a module, a folder or a .cu file.
};

}  // namespace ptxsig
