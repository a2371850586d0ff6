#include <fmt/core.h>

#include "command_line.hpp"
#include "ptxsig/text.hpp"
#include "terminal.hpp"

// ptxsig man: the man page, from the command line's own definitions.
namespace ptxsig::command {
namespace {

std::string as_roff(std::string_view text) {
  return "\\&" + replaced(replaced(replaced(text, "\\", "\\e"), "-", "\\-"), "'", "\\(aq");
}

std::string section_of(const CommandManual& command) {
  std::string usage = "ptxsig " + command.name + " [options]";
  std::string options;
  for (const OptionManual& option : command.options) {
    if (option.flags.empty()) usage += ' ' + option.value;
    if (!option.flags.empty() && (option.flags.back() == "--help" || option.flags.back() == "--verbose")) continue;
    options += fmt::format(".TP\n\\fB{}\\fR{}\\fI{}\\fR\n{}\n", as_roff(joined(option.flags, ", ")),
                           option.flags.empty() ? "" : " ", as_roff(option.value), as_roff(option.description));
  }
  return fmt::format(".SS {}\n{}.\n{}.PP\n.EX\n{}\n.EE\n", as_roff(usage), as_roff(command.description), options,
                     as_roff(command.examples));
}

constexpr std::string_view closing_sections = R"(.SH EXIT STATUS
.TP
.B 0
Fine, warnings included.
.TP
.B 1
An error finding, a missing or ambiguous kernel, or a value that does not fit.
.TP
.B 2
Could not do the job: wrong usage, unreadable input, or an unknown layout or type.
.SH ENVIRONMENT
.TP
.B CUDA_HOME
The CUDA toolkit to use for .cu files and headers.
.TP
.B PTXSIG_LIBCLANG
The libclang to load for \-\-source.
.TP
.B NO_COLOR
Turns colour off.
)";

}  // namespace

int man(const Options& /*options*/) {
  const std::vector<CommandManual> manuals = command_manuals();
  std::string text = fmt::format(R"(.TH PTXSIG 1 "" "ptxsig {}" "User Commands"
.SH NAME
ptxsig \- inspect, check and pack the arguments of CUDA kernels
.SH SYNOPSIS
.B ptxsig
.I subcommand
[options] [arguments]
.SH DESCRIPTION
{}: the size, offset and type of each parameter.
It reads PTX, cubins, fatbins, objects and libraries with no GPU, driver or CUDA toolkit.
Every subcommand takes \fB\-\-help\fR, and \fB\-v\fR to log each step.
.SH SUBCOMMANDS
)",
                                 PTXSIG_VERSION, manuals.front().description);
  for (const CommandManual& command : std::span(manuals).subspan(1)) text += section_of(command);
  print(text.append(closing_sections));
  return fine;
}

}  // namespace ptxsig::command
