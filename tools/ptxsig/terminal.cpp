#include "terminal.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>

#include "ptxsig/text.hpp"
#include "support/file.hpp"
#include "support/process.hpp"

namespace ptxsig::command {
namespace {

bool is_capable_terminal(int descriptor) { return ::isatty(descriptor) != 0 && environment("TERM") != "dumb"; }

bool takes_colour(int descriptor) { return is_capable_terminal(descriptor) && environment("NO_COLOR").empty(); }

void write_to_stderr(std::string_view text) noexcept {
  static_cast<void>(std::fwrite(text.data(), 1, text.size(), stderr));
}

}  // namespace

void print(std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = ::write(STDOUT_FILENO, text.data(), text.size());
    if (written < 0 && errno == EPIPE) return;
    if (written < 0 && errno != EINTR) throw_system_error("write", "<stdout>");
    if (written > 0) text.remove_prefix(static_cast<std::size_t>(written));
  }
}

void print_remark(std::string_view text) { write_to_stderr(printable(text) + '\n'); }

void print_failure(std::string_view message, const Findings& findings) noexcept {
  try {
    const bool colour = takes_colour(STDERR_FILENO);
    std::string text;
    for (const Finding& finding : findings) {
      if (finding.severity == Severity::error) text += to_string(finding, colour);
    }
    if (text.empty())
      text = fmt::format("{}: {}\n", colour ? "\x1b[1;31merror\x1b[0m" : "error", printable_lines(message));
    write_to_stderr(text);
  } catch (const std::exception&) {
    write_to_stderr("error: out of memory\n");
  }
}

bool has_colour() {
  static const bool colour = takes_colour(STDOUT_FILENO);
  return colour;
}

std::string styled(std::string_view text, Style style) {
  constexpr std::array<std::string_view, 3> codes{"1", "2", "36"};
  return has_colour() ? fmt::format("\x1b[{}m{}\x1b[0m", codes.at(static_cast<std::size_t>(style)), text)
                      : std::string(text);
}

std::size_t terminal_width() {
  winsize size{};
  const bool is_known = ::ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col != 0;
  return is_known ? std::max<std::size_t>(size.ws_col, 80) : 120;
}

ProgressLine::~ProgressLine() {
  if (is_shown_) write_to_stderr("\r\x1b[K");
}

bool ProgressLine::is_wanted() { return is_capable_terminal(STDERR_FILENO); }

void ProgressLine::update(std::size_t done, std::size_t total) {
  const auto now = std::chrono::steady_clock::now();
  if (now < next_) return;
  next_ = now + std::chrono::milliseconds(100);
  is_shown_ = true;
  write_to_stderr(fmt::format("\rreading {} of {}\x1b[K", done, total));
}

}  // namespace ptxsig::command
