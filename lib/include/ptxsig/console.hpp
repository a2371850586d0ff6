#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "ptxsig/export.hpp"

// For front ends that are commands: all that `ptxsig` itself asks of the operating system.
namespace ptxsig {

/// Takes text with no buffer, and stays open. Once the reader has gone the text is dropped, so that the exit code is
/// still the verdict.
class PTXSIG_API Output {
 public:
  /// A file, "-" for standard output, or nothing for standard error.
  explicit Output(const std::string& path);

  [[nodiscard]] static Output standard_error() { return Output(""); }

  void write(std::string_view text) const;

  /// One that takes control sequences.
  [[nodiscard]] bool is_terminal() const;
  [[nodiscard]] bool has_colour() const;

  /// 0 where it is not known.
  [[nodiscard]] std::size_t columns() const;

 private:
  std::string name_;
  int descriptor_;
};

/// Makes a closed pipe or a size limit a failed write, and tunes the heap for a short life on many threads.
PTXSIG_API void prepare_command();

/// Ends this process as a program that it ran has ended, so that a shell acts as it would have.
PTXSIG_API void end_by_signal(int signal);

}  // namespace ptxsig
