#pragma once

#include <optional>
#include <string>

#include "ptxsig/contract.hpp"
#include "ptxsig/request.hpp"

// The two sides of `ptxsig diff`, from what a user names.
namespace ptxsig {

/// The old side of a diff.
class PTXSIG_API Baseline {
 public:
  explicit Baseline(const Module& module) : path_(module.source()), module_(module) {}

  /// Takes a lock file, a file or folder of device code, or `REV:path` in git.
  [[nodiscard]] static Baseline find(const std::string& name);

  /// Where it is, or would be, in the working tree.
  [[nodiscard]] const std::string& path() const noexcept { return path_; }

  /// What the paths of its modules are relative to.
  [[nodiscard]] std::string folder() const;

  /// The same for the new side, from the paths that name it. Two folders or files are each compared from where they
  /// are.
  [[nodiscard]] std::string folder_for(std::span<const std::string> new_paths) const;

  [[nodiscard]] bool is_lock() const noexcept { return bytes_ && Contract::is_lock_text(bytes_->view); }
  [[nodiscard]] bool is_from_git() const noexcept { return name_ != path_ && !module_; }

  [[nodiscard]] Contract contract(const CompileOptions& compile = {}, const LoadOptions& load = {}) const;

 private:
  Baseline(std::string name, std::string path, std::optional<Bytes> bytes)
      : name_(std::move(name)), path_(std::move(path)), bytes_(std::move(bytes)) {}

  std::string name_;
  std::string path_;
  std::optional<Bytes> bytes_;  // Empty for a folder or a .cu file.
  std::optional<Module> module_;
};

/// The folder that holds a file, or the folder itself.
[[nodiscard]] PTXSIG_API std::string folder_of(const std::string& path);

/// Adds what the request's sources say to a kernel; empty where it has none. Throws where they declare no kernel.
[[nodiscard]] PTXSIG_API Refiner refiner_for(std::span<const Module> modules, const Request& request);

}  // namespace ptxsig
