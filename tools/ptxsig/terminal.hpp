#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "ptxsig/finding.hpp"

namespace ptxsig::command {

// To standard output.
void print(std::string_view text);

// A line on standard error.
void print_remark(std::string_view text);

// Findings on standard error, for a command whose output is no report.
void print_remarks(const Findings& findings);

// With the flags that its help is about.
Finding with_flags(Finding finding);

// To standard error: the errors among `findings`, or else the message.
void print_failure(std::string_view message, const Findings& findings, Setting setting = Setting::none) noexcept;

// Whether standard output takes colour.
bool has_colour();

enum class Style : std::uint8_t { bold, dim, type };

// In colour where standard output takes it.
std::string styled(std::string_view text, Style style);

// The same around what is appended in between.
void start_style(std::string& text, Style style);
void end_style(std::string& text);

std::size_t terminal_width();

// Shows progress on a terminal once the work has run for a while, and erases it at the end.
class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  static bool is_wanted();
  void update(std::size_t done, std::size_t total);

 private:
  std::chrono::steady_clock::time_point next_ = std::chrono::steady_clock::now() + std::chrono::milliseconds(300);
  bool is_shown_ = false;
};

}  // namespace ptxsig::command
