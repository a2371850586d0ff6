#include "terminal.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <system_error>
#include <utility>

#include "ptxsig/error.hpp"
#include "ptxsig/text.hpp"

namespace ptxsig::command {
namespace {

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets any.
  return value != nullptr ? value : "";
}

std::string_view flags_for(Setting setting) {
  switch (setting) {
      // clang-format off
    case Setting::none: return "";
    case Setting::kernel: return " (-k)";
    case Setting::gpu: return " (--arch)";
    case Setting::prototype_or_source: return " (--proto, --source)";
    case Setting::source: return " (--source)";
    case Setting::instantiate: return " (--instantiate)";
    case Setting::compiler: return " (--compiler)";
    case Setting::include_folder: return " (-I)";
    case Setting::cluster: return " (--cluster)";
    case Setting::shared: return " (--shared)";
    case Setting::cooperative: return " (--cooperative)";
    case Setting::link: return " (--link)";
    case Setting::driver: return " (--driver)";
    case Setting::cuda: return " (--cuda)";
    case Setting::force: return " (--force)";
      // clang-format on
  }
  return "";
}

bool is_capable_terminal(int descriptor) { return ::isatty(descriptor) != 0 && environment("TERM") != "dumb"; }

bool takes_colour(int descriptor) { return is_capable_terminal(descriptor) && environment("NO_COLOR").empty(); }

void write_to_stderr(std::string_view text) noexcept {
  static_cast<void>(std::fwrite(text.data(), 1, text.size(), stderr));
}

}  // namespace

Output::Output(const std::string& path) : name_(path), descriptor_(path.empty() ? STDERR_FILENO : STDOUT_FILENO) {
  if (path.empty() || path == "-") {
    name_ = path.empty() ? "<stderr>" : "<stdout>";
    return;
  }
  descriptor_ = ::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (descriptor_ < 0) throw Error(ErrorCode::io, "cannot write: " + std::generic_category().message(errno), {name_});
}

void Output::write(std::string_view text) const {
  while (!text.empty()) {
    const ssize_t written = ::write(descriptor_, text.data(), text.size());
    if (written < 0 && errno == EPIPE) return;
    if (written < 0 && errno != EINTR)
      throw Error(ErrorCode::io, "cannot write: " + std::generic_category().message(errno), {name_});
    if (written > 0) text.remove_prefix(static_cast<std::size_t>(written));
  }
}

bool Output::has_colour() const { return takes_colour(descriptor_); }

void print(std::string_view text) { Output("-").write(text); }

void print_remark(std::string_view text) { write_to_stderr(printable(text) + '\n'); }

Finding with_flags(Finding finding) {
  finding.help += flags_for(std::exchange(finding.setting, Setting::none));
  return finding;
}

void print_remarks(const Findings& findings) {
  for (const Finding& finding : findings) write_to_stderr(to_string(with_flags(finding), takes_colour(STDERR_FILENO)));
}

void print_failure(std::string_view message, const Findings& findings, Setting setting) noexcept {
  try {
    const bool colour = takes_colour(STDERR_FILENO);
    std::string text;
    for (const Finding& finding : findings) {
      if (finding.severity == Severity::error) text += to_string(with_flags(finding), colour);
    }
    if (text.empty()) {
      text = fmt::format("{}: {}{}\n", colour ? "\x1b[1;31merror\x1b[0m" : "error", printable_lines(message),
                         flags_for(setting));
    }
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

void end_by_signal(int signal) {
  const rlimit no_core{};
  ::setrlimit(RLIMIT_CORE, &no_core);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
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
