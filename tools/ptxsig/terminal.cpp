#include "terminal.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <utility>

#include "ptxsig/console.hpp"
#include "ptxsig/text.hpp"

namespace ptxsig::command {
namespace {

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

void write_to_stderr(std::string_view text) noexcept {
  static_cast<void>(std::fwrite(text.data(), 1, text.size(), stderr));
}

}  // namespace

void print(std::string_view text) { Output("-").write(text); }

void print_remark(std::string_view text) { write_to_stderr(printable(text) + '\n'); }

Finding with_flags(Finding finding) {
  finding.help += flags_for(std::exchange(finding.setting, Setting::none));
  return finding;
}

void print_remarks(const Findings& findings) {
  for (const Finding& finding : findings)
    write_to_stderr(to_string(with_flags(finding), Output::standard_error().has_colour()));
}

void print_failure(std::string_view message, const Findings& findings, Setting setting) noexcept {
  try {
    const bool colour = Output::standard_error().has_colour();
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
  static const bool colour = Output("-").has_colour();
  return colour;
}

void start_style(std::string& text, Style style) {
  constexpr std::array<std::string_view, 3> codes{"\x1b[1m", "\x1b[2m", "\x1b[36m"};
  if (has_colour()) text += codes.at(static_cast<std::size_t>(style));
}

void end_style(std::string& text) {
  if (has_colour()) text += "\x1b[0m";
}

std::string styled(std::string_view text, Style style) {
  std::string result;
  start_style(result, style);
  end_style(result += text);
  return result;
}

std::size_t terminal_width() {
  const std::size_t columns = Output("-").columns();
  return columns != 0 ? std::max<std::size_t>(columns, 80) : 120;
}

ProgressLine::~ProgressLine() {
  if (is_shown_) write_to_stderr("\r\x1b[K");
}

bool ProgressLine::is_wanted() { return Output::standard_error().is_terminal(); }

void ProgressLine::update(std::size_t done, std::size_t total) {
  const auto now = std::chrono::steady_clock::now();
  if (now < next_) return;
  next_ = now + std::chrono::milliseconds(100);
  is_shown_ = true;
  write_to_stderr(fmt::format("\rreading {} of {}\x1b[K", done, total));
}

}  // namespace ptxsig::command
