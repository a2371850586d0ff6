#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ptxsig/source.hpp"

// Lock files and accept files.
namespace ptxsig {

struct ContractData;

/// Everything about a build that its callers depend on: what a lock file stores.
class PTXSIG_API Contract {
 public:
  /// Modules are named by their paths relative to `folder`, which is the lock file's.
  [[nodiscard]] static Contract of(std::span<const Module> modules, const std::string& folder = ".");

  /// With what `source` says of the kernels and variables.
  [[nodiscard]] static Contract of(std::span<const Module> modules, const std::string& folder, const Source& source);

  [[nodiscard]] static Contract read(const std::string& lock_path);
  [[nodiscard]] static Contract parse(std::string_view lock_text, const std::string& name);

  /// Whether the bytes are meant as a lock file, sound or not.
  [[nodiscard]] static bool is_lock_text(std::string_view bytes) noexcept;

  /// The same contract always gives the same text.
  [[nodiscard]] std::string lock_text() const;

  /// Replaces the file in one step. Unless forced, it refuses to replace anything but a sound lock file, or to drop
  /// that file's source evidence.
  void write(const std::string& lock_path, bool force = false) const;

  [[nodiscard]] std::size_t kernel_count() const noexcept;

  /// What `next` would break for callers of this contract, and what could not be proved.
  [[nodiscard]] Findings diff(const Contract& next) const;

 private:
  friend const ContractData& contract_data(const Contract& contract) noexcept;

  explicit Contract(std::shared_ptr<const ContractData> data) : data_(std::move(data)) {}

  std::shared_ptr<const ContractData> data_;
};

/// Turns each finding that an entry of the accept file matches into a note. Adds a warning for each entry that matches
/// none, if its rule is one of `command`'s: "check", "diff" or "lint".
PTXSIG_API void apply_accept_file(const std::string& path, Findings& findings, std::string_view command = "diff");

/// The entry that would accept `finding`, with a reason still to be written.
[[nodiscard]] PTXSIG_API std::string accept_entry(const Finding& finding);

}  // namespace ptxsig
