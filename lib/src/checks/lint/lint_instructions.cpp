#include <algorithm>
#include <set>

#include "checks/lint/lint.hpp"
#include "checks/serving.hpp"
#include "ptxsig/parallel.hpp"
#include "support/lines.hpp"
#include "support/text.hpp"
#include "toolchain/ptxas.hpp"

// Has ptxas assemble each PTX image.
namespace ptxsig {
namespace {

struct Job {
  const Image* image;
  Arch gpu;  // Empty for the image's own target.
};

// An image that serves none of the GPUs is still assembled, for its own target.
std::vector<Job> jobs_for(std::span<const Module> modules, const LintOptions& options) {
  std::vector<Job> jobs;
  for (const Module& module : modules) {
    std::set<const Image*> served;
    for (const Arch gpu : options.gpus) {
      for (const Image* image : images_serving(module, gpu)) {
        if (image->kind == ImageKind::ptx) jobs.push_back({image, gpu});
        served.insert(image);
      }
    }
    for (const Image& image : module.images()) {
      if (image.kind == ImageKind::ptx && image.target && !served.contains(&image)) jobs.push_back({&image, {}});
    }
  }
  return jobs;
}

Ptxas::Outcome assemble(const Ptxas& ptxas, const Job& job, std::string_view text, bool is_relocatable) {
  const Arch target = job.image->target;
  const Arch gpu = job.gpu ? Arch{job.gpu.number, target.suffix} : target;
  Ptxas::Outcome outcome = ptxas.assemble(text, gpu, is_relocatable);
  // A new ptxas no longer writes code for old GPUs, but still holds their PTX to its target.
  constexpr Arch oldest_of_cuda_13{75};
  return outcome.inability.empty() || gpu >= oldest_of_cuda_13
             ? outcome
             : ptxas.assemble(text, oldest_of_cuda_13, is_relocatable);
}

Finding finding_for(const Ptxas::Fault& fault, const Image& image, std::span<const std::size_t> line_starts) {
  const std::uint64_t position =
      image.extent.begin + (fault.line != 0 && fault.line <= line_starts.size() ? line_starts[fault.line - 1] : 0);
  const auto entry = std::ranges::find_if(image.entries, [&](const Entry& each) { return each.body.end > position; });
  const std::string cause = "ptxas says: " + fault.message;
  Finding finding(Rule::ptx_invalid, "", cause);
  if (entry != image.entries.end() && fault.line != 0 && entry->body.begin <= position)
    finding = kernel_finding(Rule::ptx_invalid, {&image, &*entry}, cause, "");
  finding.location = image.locate(position);
  finding.cause = cause;
  return finding;
}

Findings findings_of(const Ptxas& ptxas, const Job& job, bool is_linked) {
  const Image& image = *job.image;
  const Bytes content = image.content();
  const std::string_view text = image.extent.in(content.view);
  const Ptxas::Outcome outcome = assemble(ptxas, job, text, is_linked || image.unit.is_relocatable);
  Findings findings;
  if (!outcome.inability.empty()) {
    Finding& finding =
        findings.emplace_back(Rule::image_unread, "", "this ptxas cannot check the instructions: " + outcome.inability,
                              image.locate(image.extent.begin));
    finding.cause = finding.message;
  }
  if (outcome.faults.empty()) return findings;
  const std::vector<std::size_t> line_starts = line_starts_in(text);
  for (const Ptxas::Fault& fault : outcome.faults) findings.push_back(finding_for(fault, image, line_starts));
  return findings;
}

}  // namespace

void lint_instructions(std::span<const Module> modules, const LintOptions& options, Findings& findings) {
  const std::vector<Job> jobs = jobs_for(modules, options);
  if (jobs.empty()) return;
  const Ptxas ptxas({.python_paths = options.python_paths});
  std::vector<Findings> found(jobs.size());
  parallel_for(jobs.size(),
               [&](std::size_t i, std::size_t /*worker*/) { found[i] = findings_of(ptxas, jobs[i], options.link); });
  // Most faults are the same for each GPU.
  std::set<std::string> seen;
  for (Findings& each : found) {
    for (Finding& finding : each) {
      if (seen.insert(to_string(finding)).second) findings.push_back(std::move(finding));
    }
  }
}

}  // namespace ptxsig
