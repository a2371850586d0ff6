#include <algorithm>
#include <array>

#include "formats/gpus.hpp"
#include "formats/ptx/launch_needs.hpp"
#include "ptxsig/check.hpp"
#include "signature/definitions.hpp"
#include "support/text.hpp"

// The rules for a launch's grid, block, cluster and shared memory.
namespace ptxsig {
namespace {

constexpr std::uint32_t kib = 1024;
constexpr std::uint32_t default_shared = 48 * kib;
constexpr std::uint64_t portable_cluster = 8;
constexpr std::uint64_t largest_cluster = 16;

// For one block, after opting in. With no GPU named, the most that any has.
std::optional<std::uint32_t> most_shared(Arch arch) {
  if (!arch) return most_shared_kib() * kib;
  const Gpu* gpu = find_gpu(arch);
  return gpu != nullptr ? std::optional(gpu->most_shared_kib * kib) : std::nullopt;
}

bool is_within(Dim3 extent, Dim3 most) {
  return volume(extent) != 0 && extent.x <= most.x && extent.y <= most.y && extent.z <= most.z;
}

class LaunchCheck {
 public:
  LaunchCheck(const Kernel& kernel, const LaunchShape& shape) : kernel_(kernel), shape_(shape), gpu_(kernel.gpu()) {}

  Findings run() && {
    // Bounds may differ between architectures.
    for (const Definition& definition : kernel_.definitions()) {
      definition_ = &definition;
      if (shape_.block) check_block(*shape_.block, definition.entry->bounds);
      check_cluster(definition.entry->bounds);
    }
    definition_ = &kernel_.definitions().front();
    if (shape_.grid) check_grid(*shape_.grid);
    if (const auto ptx = ptx_of(kernel_)) needs_ = ptx::launch_needs(*ptx->image, *ptx->entry);
    check_cooperation();
    check_shared();
    sort_findings(findings_);
    return std::move(findings_);
  }

 private:
  void report(Rule rule, const std::string& text, std::string help = {}, std::optional<Severity> severity = {}) {
    std::string message = fmt::format("{}: {}", shown_name(kernel_.name()), text);
    if (std::ranges::find(findings_, message, &Finding::message) != findings_.end()) return;
    Finding& finding =
        findings_.emplace_back(rule, kernel_.name(), std::move(message), definition_->location(), std::move(help));
    finding.severity = severity.value_or(finding.severity);
  }

  void check_block(Dim3 block, const LaunchBounds& bounds) {
    const std::uint32_t most = generation_of(gpu_).block_threads;
    if (bounds.required_threads && block != *bounds.required_threads) {
      const std::string required = to_string(*bounds.required_threads);
      // A block of one thread is the placeholder that __block_size__ kernels are launched with.
      if (block != Dim3()) {
        report(Rule::block_size,
               fmt::format("the kernel requires a block of {} (.reqntid), the launch gives {}", required,
                           to_string(block)),
               "launch with " + required);
      } else if (!bounds.blocks_are_clusters) {
        report(
            Rule::block_size,
            fmt::format("the kernel requires a block of {} (.reqntid), which the driver runs in place of 1", required),
            "launch with " + required, Severity::warning);
      }
    } else if (bounds.max_threads && volume(block) > volume(*bounds.max_threads)) {
      report(Rule::block_size,
             fmt::format("the kernel allows {} threads in a block (.maxntid), the launch gives {}",
                         volume(*bounds.max_threads), volume(block)),
             "use a smaller block, or raise __launch_bounds__");
    } else if (volume(block) > most || !is_within(block, {most, most, 64})) {
      report(Rule::block_size, fmt::format("a block has 1 to {} threads, at most 64 along z; the launch gives {}", most,
                                           to_string(block)));
    }
  }

  void check_grid(Dim3 grid) {
    const Dim3 most(generation_of(gpu_).grid_width, 65535, 65535);
    if (!is_within(grid, most)) {
      report(Rule::grid_size,
             fmt::format("a grid is 1 to {} blocks; the launch gives {}", to_string(most), to_string(grid)));
    }
  }

  void check_cluster(const LaunchBounds& bounds) {
    const std::optional<Dim3> cluster = bounds.cluster ? bounds.cluster : shape_.cluster;
    if (!cluster) {
      if (bounds.explicit_cluster) {
        report(Rule::cluster_shape, "the kernel needs a cluster shape (.explicitcluster), and the launch gives none",
               "give the launch a cluster shape");
        findings_.back().setting = Setting::cluster;
      }
      return;
    }
    const std::string shape = to_string(*cluster);
    const std::uint64_t most = bounds.max_cluster_blocks != 0 ? bounds.max_cluster_blocks : largest_cluster;
    if (shape_.cluster && *shape_.cluster != *cluster) {
      report(Rule::cluster_shape,
             fmt::format("the kernel requires clusters of {}, the launch gives {}", shape, to_string(*shape_.cluster)));
    } else if (!generation_of(gpu_).has_clusters) {
      report(Rule::cluster_shape, fmt::format("clusters need sm_90 or later, not {}", to_string(gpu_)));
    } else if (volume(*cluster) == 0 || volume(*cluster) > most) {
      report(Rule::cluster_shape, fmt::format("a cluster of this kernel has 1 to {} blocks, not {}", most, shape));
    } else if (const auto grid = shape_.grid;
               grid && !bounds.blocks_are_clusters &&
               (grid->x % cluster->x != 0 || grid->y % cluster->y != 0 || grid->z % cluster->z != 0)) {
      report(Rule::cluster_shape,
             fmt::format("a grid of {} is not a whole number of clusters of {}", to_string(*grid), shape),
             "round each dimension up to a multiple of the cluster's");
    } else if (volume(*cluster) > portable_cluster) {
      report(Rule::cluster_shape,
             fmt::format("a cluster of {} is above the portable {} blocks", shape, portable_cluster),
             "set CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED first", Severity::warning);
    }
  }

  void check_cooperation() {
    const TritonMetadata* metadata = definition_->image->triton.get();
    if (shape_.cooperative ||
        !((needs_ && needs_->synchronises_grid) || (metadata != nullptr && metadata->cooperative)))
      return;
    report(Rule::cooperative_missing, "the kernel synchronises its whole grid, and the launch is not cooperative",
           "launch it cooperatively");
    findings_.back().setting = Setting::cooperative;
  }

  void report_missing_shared(const std::string& text, std::optional<Severity> severity = {}) {
    report(Rule::shared_missing, text, "pass its size as the launch's shared memory", severity);
    findings_.back().setting = Setting::shared;
  }

  void check_shared() {
    const TritonMetadata* metadata = definition_->image->triton.get();
    if (metadata != nullptr && shape_.shared < metadata->shared) {
      report_missing_shared(fmt::format("the kernel needs {} of dynamic shared memory, and the launch gives it {}",
                                        counted(metadata->shared, "byte"), shape_.shared),
                            Severity::error);
    } else if (const auto most = most_shared(gpu_); most && shape_.shared > *most) {
      report(Rule::shared_size, fmt::format("the launch asks for {} bytes of shared memory; {} has at most {}",
                                            shape_.shared, gpu_ ? to_string(gpu_) : "any known GPU", *most));
    } else if (shape_.shared > default_shared) {
      report(Rule::shared_opt_in,
             fmt::format("{} bytes of dynamic shared memory are above the default limit of 48 KiB", shape_.shared),
             "raise CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES first");
    } else if (shape_.shared != 0 || metadata != nullptr) {
      return;
    } else if (!needs_) {
      report(Rule::not_checked,
             "a cubin does not show whether the kernel uses dynamic shared memory, or synchronises its grid");
    } else if (needs_->dynamic_shared != nullptr) {
      report_missing_shared(fmt::format("the kernel uses the dynamic shared array {}, and the launch gives it 0 bytes",
                                        backquoted(source_name(needs_->dynamic_shared->symbol))));
    }
  }

  const Kernel& kernel_;
  const LaunchShape& shape_;
  Arch gpu_;
  const Definition* definition_ = nullptr;
  std::optional<ptx::LaunchNeeds> needs_;
  Findings findings_;
};

}  // namespace

Findings check_launch(const Kernel& kernel, const LaunchShape& shape) { return LaunchCheck(kernel, shape).run(); }

}  // namespace ptxsig
