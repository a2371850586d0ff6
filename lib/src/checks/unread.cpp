#include "checks/unread.hpp"

#include <algorithm>
#include <array>

#include "signature/builds.hpp"

namespace ptxsig {

void doubt_what_is_missing(Findings& findings, std::span<const Module> modules) {
  constexpr std::array absences{Rule::kernel_missing, Rule::kernel_removed, Rule::variable_removed, Rule::arch_dropped,
                                Rule::link_undefined};
  if (!has_unread_images(modules)) return;
  for (Finding& finding : findings) {
    if (finding.severity != Severity::error || std::ranges::count(absences, finding.rule) == 0) continue;
    finding.severity = Severity::warning;
    finding.message += "; but an image that could not be read may have it";
  }
}

}  // namespace ptxsig
