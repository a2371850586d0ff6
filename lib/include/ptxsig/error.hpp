#pragma once

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>

#include "ptxsig/finding.hpp"

// The library's one exception.
namespace ptxsig {

enum class ErrorCode : std::uint8_t {
  io = 1,            ///< A file could not be read or written.
  syntax,            ///< Input is damaged, or is not what it should be.
  limit,             ///< Input is past one of `ptxsig::limits`.
  usage,             ///< The call itself is wrong.
  unknown_layout,    ///< Offsets depend on a GPU that was not given.
  unknown_type,      ///< A type is needed that nothing declares.
  kernel_missing,    ///< No kernel or variable has the name.
  kernel_ambiguous,  ///< Several have it.
  mismatch,          ///< Types or a launch configuration do not fit the kernel; see `findings()`.
  value,             ///< A value does not fit its parameter, or is missing.
  unavailable,       ///< The driver, a compiler or libclang is not installed.
  compile,           ///< A compiler rejected the source.
  driver,            ///< The CUDA driver reported a failure.
};

class PTXSIG_API Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message, Location location = {}, Setting setting = Setting::none);
  Error(ErrorCode code, Findings findings);

  [[nodiscard]] ErrorCode code() const noexcept { return code_; }
  [[nodiscard]] const Location& location() const noexcept { return details_->location; }
  [[nodiscard]] const Findings& findings() const noexcept { return details_->findings; }

  /// What the advice at the end of `what()` is about.
  [[nodiscard]] Setting setting() const noexcept { return setting_; }

 private:
  struct Details {
    Location location;
    Findings findings;
  };

  ErrorCode code_;
  Setting setting_ = Setting::none;
  std::shared_ptr<const Details> details_;  // Shared, so that copying an exception cannot throw.
};

}  // namespace ptxsig
