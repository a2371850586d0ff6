#include "formats/trace.hpp"

#include <algorithm>

#include "options.hpp"
#include "ptxsig/console.hpp"
#include "ptxsig/error.hpp"
#include "terminal.hpp"

namespace ptxsig::command {

int trace(const Options& options) {
  if (options.program.empty())
    throw Error(ErrorCode::usage, "a program is needed, as in `ptxsig trace -- python train.py`");
  const Output output(options.output);
  const bool is_json = options.format == "json";
  const bool colour = output.has_colour();
  TraceOptions tracing{.command = options.program,
                       .match = options.match,
                       .sources = options.request,
                       .shows_every_launch = !options.quiet};
  tracing.on_launch = [&](const TracedLaunch& launch) {
    output.write(is_json ? launch_json(launch) : launch_text(launch));
  };
  tracing.on_finding = [&](const Finding& finding) {
    output.write(is_json ? finding_json(finding) : to_string(with_flags(finding), colour));
  };
  TraceReport report = ptxsig::trace(tracing);

  try {
    output.write(is_json ? summary_json(report) : summary_text(report, colour));
  } catch (const Error& error) {
    report.failure = error.what();
  }
  if (!report.failure.empty()) print_failure(report.failure, {});
  if (report.signal != 0) end_by_signal(report.signal);
  if (report.exit_code != 0) return report.exit_code;
  if (!report.failure.empty() || report.signal != 0) return could_not_run;
  const auto fails = [&](const TraceReport::FindingCount& each) { return each.finding.severity <= options.fail_on; };
  return std::ranges::any_of(report.findings, fails) ? found_fault : fine;
}

}  // namespace ptxsig::command
