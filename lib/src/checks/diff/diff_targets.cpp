#include "checks/diff/diff_targets.hpp"

#include <algorithm>

#include "formats/releases.hpp"
#include "support/text.hpp"

namespace ptxsig {

Findings diff_codes(std::span<const Code> was, std::span<const Code> is, const std::string& kernel,
                    const Location& where) {
  const std::string subject = kernel.empty() ? where.file : shown_name(kernel);
  const bool was_only_ptx = std::ranges::count(was, ImageKind::cubin, &Code::kind) == 0;
  const bool has_ptx = std::ranges::count(is, ImageKind::ptx, &Code::kind) != 0;
  Findings findings;
  for (const Code& old : was) {
    if (!old.target || std::ranges::count(is, old) != 0) continue;
    const auto serves = [&](const Code& code) { return code.runs_on({old.target.number}); };
    const auto is_as_wide = [&](const Code& code) {
      if (code.kind == ImageKind::cubin) return was_only_ptx && serves(code);
      return serves(code) && (code.target.suffix == 0 || code.target.suffix == old.target.suffix);
    };
    const auto is_for_same_gpu = [&](const Code& code) {
      return code.kind == old.kind && code.target.number == old.target.number;
    };
    if (old.kind == ImageKind::ptx && (has_ptx || was_only_ptx)) {
      if (std::ranges::any_of(is, is_as_wide)) continue;
      const std::string targets = joined(is, ", ", [](const Code& code) { return to_string(code.target); });
      findings.emplace_back(Rule::target_raised, kernel,
                            fmt::format("{}: the target was {} and is now {}", subject, to_string(old.target), targets),
                            where);
    } else if (std::ranges::none_of(is, is_for_same_gpu)) {
      Finding& finding = findings.emplace_back(Rule::arch_dropped, kernel,
                                               fmt::format("{}: the build for {} is gone", subject, old.name()), where);
      if (old.kind == ImageKind::cubin && std::ranges::none_of(is, serves)) continue;
      finding.severity = Severity::warning;
      finding.message +=
          old.kind == ImageKind::ptx ? "; newer GPUs have nothing to compile" : "; another image serves that GPU";
    }
  }
  return findings;
}

Findings diff_targets(const ModuleContract& was, const ModuleContract& is, const Location& where) {
  Findings findings = diff_codes(was.codes, is.codes, "", where);
  if (was.address_size != 0 && is.address_size != 0 && was.address_size != is.address_size) {
    findings.emplace_back(
        Rule::address_size_changed, "",
        fmt::format("{}: the address size was {} and is now {}", where.file, was.address_size, is.address_size), where);
  }
  if (was.version && is.version > was.version) {
    findings.emplace_back(
        Rule::version_raised, "",
        fmt::format("{}: the PTX version was {} and is now {}, which needs a driver for CUDA {}", where.file,
                    to_string(was.version), to_string(is.version), to_string(first_cuda_for(is.version))),
        where);
  }
  return findings;
}

}  // namespace ptxsig
