#include <algorithm>
#include <map>
#include <set>

#include "checks/lint/lint.hpp"
#include "checks/serving.hpp"
#include "formats/gpus.hpp"
#include "formats/ptx/stubs.hpp"
#include "signature/builds.hpp"
#include "signature/definitions.hpp"
#include "signature/linking.hpp"
#include "support/text.hpp"

// Whether each GPU gets each kernel, and what it gets.
namespace ptxsig {
namespace {

class Stubs {
 public:
  bool has(const Definition& definition) {
    if (definition.image->kind == ImageKind::cubin) return definition.entry->only_traps;
    if (read_images_.insert(definition.image).second) {
      for (const Entry* entry : ptx::kernels_that_only_trap(*definition.image)) in_ptx_.insert(entry);
    }
    return in_ptx_.contains(definition.entry);
  }

 private:
  std::set<const Image*> read_images_;
  std::set<const Entry*> in_ptx_;
};

// The kernels of one file, or of one member of a zip file.
using Kernels = std::vector<std::span<const Definition>>;

class GpuLint {
 public:
  GpuLint(const Module& module, Arch gpu, const LintOptions& options, Stubs& stubs, Findings& findings)
      : unread_(module.unread_images()),
        loaded_(module, gpu),
        gpu_(gpu),
        options_(options),
        stubs_(stubs),
        findings_(findings) {}

  void check_file(const std::string& name, std::span<const Definition> images, const Kernels& kernels) {
    // What holds for a whole file is said once.
    const std::optional<Problem> whole = problem_of(images);
    if (whole && whole->rule != Rule::jetson_cubin) {
      const Image& first = *images.front().image;
      Location where = first.locate(first.extent.begin);
      if (!first.unit.is_joined) where.member = first.unit.zip_member;
      report(Finding(whole->rule, "", fmt::format("{} {}", name, whole->text), std::move(where), help()), *whole,
             images);
    }
    for (const std::span<const Definition> definitions : kernels) {
      const std::optional<Problem> own = problem_of(definitions);
      if (own && (!whole || own->rule != whole->rule || own->rule == Rule::jetson_cubin))
        report_on_kernel(*own, definitions, help());
      if (!own) check_is_in_loaded_build(definitions);
      check_stub(definitions);
    }
  }

 private:
  struct Problem {
    Rule rule;
    std::string text;
  };

  [[nodiscard]] std::string help() const {
    return fmt::format("add -gencode arch=compute_{0},code=sm_{0}", gpu_.number);
  }

  [[nodiscard]] std::optional<Problem> problem_of(std::span<const Definition> builds) const {
    const Definition* best = best_for(builds, gpu_);
    const auto is_compiled_for_it = [&](const Definition& build) { return code_of(*build.image).runs_on(gpu_); };
    if (best == nullptr && std::ranges::any_of(builds, is_compiled_for_it))
      return Problem{Rule::arch_unsupported,
                     fmt::format("was compiled with -rdc, and not device-linked for {}", to_string(gpu_))};
    if (best == nullptr)
      return Problem{Rule::arch_unsupported, fmt::format("is built for {}, which cannot run on {}",
                                                         code_names(codes_of(builds)), to_string(gpu_))};
    const Image& image = *best->image;
    if (image.kind == ImageKind::ptx && options_.no_jit)
      return Problem{Rule::jit_needed,
                     fmt::format("has no cubin for {}, so the driver would compile its PTX", to_string(gpu_))};

    if (image.kind == ImageKind::cubin && is_jetson(gpu_) && image.target.number != gpu_.number)
      return Problem{Rule::jetson_cubin, fmt::format("gives {}, a Jetson, a cubin for the desktop's {}",
                                                     to_string(gpu_), image.code_name())};
    return std::nullopt;
  }

  void report(Finding finding, const Problem& problem, std::span<const Definition> builds) {
    finding.cause = "it " + problem.text;
    const auto may_have_more = [&](const Definition& build) { return unread_.may_be_of(build.image->unit); };
    if (finding.severity == Severity::error && std::ranges::any_of(builds, may_have_more)) {
      constexpr std::string_view doubt = "; but an image that could not be read may serve it";
      finding.severity = Severity::warning;
      finding.message += doubt;
      finding.cause += doubt;
    }
    findings_.push_back(std::move(finding));
  }

  void report_on_kernel(const Problem& problem, std::span<const Definition> definitions, std::string advice) {
    report(kernel_finding(problem.rule, definitions.front(), "it " + problem.text, std::move(advice)), problem,
           definitions);
  }

  // Of a kernel that has a build which can run on the GPU.
  void check_is_in_loaded_build(std::span<const Definition> definitions) {
    if (loaded_.hold(definitions)) return;
    const std::string_view unresolved = loaded_.unresolved_symbol(best_for(definitions, gpu_)->image->unit);
    if (!unresolved.empty()) {
      const Problem problem{Rule::arch_unsupported,
                            fmt::format("cannot be linked from PTX for {}, as {} has no code for that GPU",
                                        to_string(gpu_), backquoted(source_name(unresolved)))};
      report_on_kernel(problem, definitions, "compile all the objects of a link for the same architectures");
      return;
    }
    const Problem problem{Rule::arch_unsupported,
                          fmt::format("is built for {}, but {} loads another build of its unit, which lacks it",
                                      code_names(codes_of(definitions)), to_string(gpu_))};
    report_on_kernel(problem, definitions, "build the kernel for every architecture");
  }

  void check_stub(std::span<const Definition> definitions) {
    const Definition* best = definitions.size() > 1 ? best_for(definitions, gpu_) : nullptr;
    if (best == nullptr || !stubs_.has(*best)) return;
    std::vector<Definition> real;
    std::ranges::copy_if(definitions, std::back_inserter(real), [&](const Definition& other) {
      return other.image->target != best->image->target && !stubs_.has(other);
    });
    if (real.empty()) return;
    const std::string cause = fmt::format("{} gets the build for {}, which only traps; there is real code for {}",
                                          to_string(gpu_), best->image->code_name(), code_names(codes_of(real)));
    findings_.push_back(kernel_finding(Rule::kernel_stub, *best, cause,
                                       "build real code for that GPU, or never launch the kernel there"));
  }

  UnreadBuilds unread_;
  LoadedImages loaded_;
  Arch gpu_;
  const LintOptions& options_;
  Stubs& stubs_;
  Findings& findings_;
};

Finding note_on_dropped(const Definition& definition) {
  Finding finding =
      kernel_finding(Rule::arch_unsupported, definition, "the device link left it out, as no host code uses it",
                     "if it is to be launched, take its address in host code that the link sees");
  finding.severity = Severity::note;
  return finding;
}

}  // namespace

void lint_gpus(const Module& module, std::span<const std::vector<Definition>> kernels, const LintOptions& options,
               Findings& findings) {
  if (options.gpus.empty()) return;
  struct File {
    std::vector<Definition> images;
    Kernels kernels;
  };
  std::map<std::string_view, File> files;
  std::map<std::uint32_t, File*> file_of_unit;
  for (const std::span<const Image> unit : units_of(module.images())) {
    File& file = files[unit.front().unit.zip_member];
    file_of_unit[unit.front().unit.number] = &file;
    std::ranges::copy(as_definitions(unit), std::back_inserter(file.images));
  }
  const DroppedKernels dropped(module);
  for (const std::vector<Definition>& definitions : kernels) {
    if (dropped.has(definitions)) {
      findings.push_back(note_on_dropped(definitions.front()));
    } else {
      file_of_unit.at(definitions.front().image->unit.number)->kernels.emplace_back(definitions);
    }
  }

  Stubs stubs;
  for (const Arch gpu : options.gpus) {
    GpuLint lint(module, gpu, options, stubs, findings);
    for (const auto& [member, file] : files)
      lint.check_file(member.empty() ? module.source() : std::string(member), file.images, file.kernels);
  }
}

}  // namespace ptxsig
