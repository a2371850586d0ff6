#pragma once

#include <optional>
#include <string>

#include "ptxsig/contract.hpp"
#include "ptxsig/inputs.hpp"
#include "ptxsig/request.hpp"

// The whole of `ptxsig snapshot` and `ptxsig diff`, from what a user names.
namespace ptxsig {

struct Snapshot {
  Contract contract;
  Findings gaps;  ///< What it leaves out: files, images, and the source evidence of kernels with no declaration.
};

/// The contract for a lock file at `lock_path`, with what the request's sources add.
[[nodiscard]] PTXSIG_API Snapshot snapshot(const Inputs& inputs, const std::string& lock_path,
                                           const Request& request = {});

struct DiffReport {
  Contract before;
  Contract after;
  Findings findings;

  /// Further `not-checked` notes, which come from no change: both sides have the same evidence, and it is too little.
  Findings blind_spots;

  std::string lock_path;  ///< Where the old side is a lock file in the working tree.
  std::string compiler;   ///< Where the new side was compiled.
};

/// What `next` would break for callers of `old`: a lock file, `REV:path` in git, or device code.
[[nodiscard]] PTXSIG_API DiffReport diff(const Input& old, std::span<const Input> next, const Request& request = {},
                                         const LoadOptions& load = {});

}  // namespace ptxsig
