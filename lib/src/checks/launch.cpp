#include <algorithm>
#include <array>

#include "formats/gpus.hpp"
#include "formats/ptx/launch_needs.hpp"
#include "ptxsig/check.hpp"
#include "signature/builds.hpp"
#include "signature/definitions.hpp"
#include "support/text.hpp"

// The rules for a launch's grid, block, cluster and shared memory.
namespace ptxsig {
namespace {

constexpr std::uint32_t kib = 1024;

constexpr std::uint64_t portable_cluster = 8;
constexpr std::uint64_t largest_cluster = 16;

// For one block, after opting in. With no GPU named, the most of any that runs the kernel.
std::optional<std::uint32_t> most_shared(const Kernel& kernel) {
  std::optional<std::uint32_t> most;
  for (const Gpu& gpu : known_gpus()) {
    const bool is_meant =
        kernel.gpu() ? gpu.number == kernel.gpu().number : best_for(kernel.definitions(), {gpu.number}) != nullptr;
    if (is_meant) most = std::max(most.value_or(0), gpu.most_shared_kib * kib);
  }
  return most;
}

bool is_within(Dim3 extent, Dim3 most) {
  return volume(extent) != 0 && extent.x <= most.x && extent.y <= most.y && extent.z <= most.z;
}

class LaunchCheck {
 public:
  LaunchCheck(const Kernel& kernel, const LaunchShape& shape) : kernel_(kernel), shape_(shape), gpu_(kernel.gpu()) {}

  Findings run() && {
    const Definition* loaded = gpu_ ? best_for(kernel_.definitions(), gpu_) : nullptr;
    if (const auto ptx = ptx_of(kernel_)) needs_ = ptx::launch_needs(*ptx->image, *ptx->entry);
    // Bounds and resources may differ between architectures.
    for (const Definition& definition : loaded != nullptr ? std::span(loaded, 1) : kernel_.definitions()) {
      definition_ = &definition;
      if (shape_.block) check_block(*shape_.block, definition.entry->bounds);
      check_cluster(definition.entry->bounds);
      check_shared_size();
    }
    definition_ = &kernel_.definitions().front();
    if (shape_.grid) check_grid(*shape_.grid);
    check_cooperation();
    check_missing_shared();
    if (gpu_) check_gpu(loaded != nullptr);
    // What went unchecked makes no difference to a launch that fails anyway.
    if (has_errors(findings_))
      std::erase_if(findings_, [](const Finding& finding) { return finding.rule == Rule::not_checked; });
    sort_findings(findings_);
    return std::move(findings_);
  }

 private:
  void report(Rule rule, const std::string& text, std::string help = {}, std::optional<Severity> severity = {},
              Setting setting = Setting::none) {
    std::string message = fmt::format("{}: {}", shown_name(kernel_.name()), text);
    if (std::ranges::find(findings_, message, &Finding::message) != findings_.end()) return;
    Finding& finding = findings_.emplace_back(rule, kernel_.name(), std::move(message), definition_->location(),
                                              std::move(help), setting);
    finding.severity = severity.value_or(finding.severity);
  }

  void check_block(Dim3 block, const LaunchBounds& bounds) {
    const std::uint32_t most = generation_of(gpu_).block_threads;
    if (definition_->entry->is_tile) {
      if (block != Dim3())
        report(Rule::block_size, "a Tile kernel chooses its own threads, and the launch gives " + to_string(block),
               "launch with a block of 1");
    } else if (bounds.required_threads && block != *bounds.required_threads) {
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
    } else {
      check_registers(volume(block));
    }
  }

  void check_registers(std::uint64_t threads) {
    constexpr std::uint32_t most_registers = 255;
    const Entry& entry = *definition_->entry;
    const std::optional<std::uint32_t> most = largest_block(*definition_, gpu_);
    if (most && threads > *most) {
      report(Rule::block_registers,
             fmt::format(
                 "with {} for each thread, a block of the build for {} has at most {} threads; the launch gives {}",
                 counted(entry.resources.registers.value_or(0), "register"), definition_->image->code_name(), *most,
                 threads),
             fmt::format("use a smaller block, or compile with __launch_bounds__({})", threads));
    } else if (!most &&
               threads > threads_with_registers(
                             entry.bounds.max_registers != 0 ? entry.bounds.max_registers : most_registers, gpu_)) {
      report(Rule::not_checked,
             fmt::format("whether there are registers for {} threads shows only in a cubin that is linked", threads));
    }
  }

  void check_gpu(bool is_served) {
    if (find_gpu(gpu_) == nullptr)
      report(Rule::not_checked, fmt::format("the limits of {} are not known", to_string(gpu_)));
    if (is_served) return;
    const bool may_be_served = UnreadBuilds(kernel_state(kernel_).module->unread).may_be_of(definition_->image->unit);
    report(Rule::arch_unsupported,
           fmt::format("it is built for {}, which cannot run on {}", code_names(codes_of(kernel_.definitions())),
                       to_string(gpu_)),
           {}, may_be_served ? Severity::warning : Severity::error);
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
               "give the launch a cluster shape", {}, Setting::cluster);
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
    if (shape_.cooperative && shape_.grid && volume(*shape_.grid) > 1)
      report(Rule::not_checked,
             "whether all blocks of a cooperative launch run at once depends on the model of the GPU");

    const TritonMetadata* metadata = definition_->image->triton.get();
    if (!needs_ && metadata == nullptr && !shape_.cooperative && shape_.shared != 0)
      report(Rule::not_checked, "a cubin does not show whether the kernel synchronises its grid");
    const bool is_needed = (needs_ && needs_->synchronises_grid) || (metadata != nullptr && metadata->cooperative);
    if (shape_.cooperative || !is_needed) return;
    report(Rule::cooperative_missing, "the kernel synchronises its whole grid, and the launch is not cooperative",
           "launch it cooperatively", {}, Setting::cooperative);
  }

  void report_missing_shared(const std::string& text, std::optional<Severity> severity = {}) {
    report(Rule::shared_missing, text, "pass its size as the launch's shared memory", severity, Setting::shared);
  }

  void check_shared_size() {
    if (!definition_->entry->resources.static_shared)
      report(Rule::not_checked,
             "its static shared memory is not known, as in a debug build it depends on other kernels");
    const std::uint64_t own = definition_->entry->resources.static_shared.value_or(0);
    const std::uint64_t total = own + shape_.shared;
    const std::string asked = own == 0
                                  ? fmt::format("{} bytes of shared memory", total)
                                  : fmt::format("{} static and {} dynamic bytes of shared memory", own, shape_.shared);
    if (most_shared_ && total > *most_shared_) {
      report(Rule::shared_size, fmt::format("the launch asks for {}; {} has at most {}", asked,
                                            gpu_ ? to_string(gpu_) : "any GPU that runs it", *most_shared_));
    } else if (total > default_shared_bytes && shape_.shared != 0) {
      report(Rule::shared_opt_in, asked + " are above the default limit of 48 KiB",
             "raise CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES first");
    }
  }

  void check_missing_shared() {
    const TritonMetadata* metadata = definition_->image->triton.get();
    if (metadata != nullptr && shape_.shared < metadata->shared) {
      report_missing_shared(fmt::format("the kernel needs {} of dynamic shared memory, and the launch gives it {}",
                                        counted(metadata->shared, "byte"), shape_.shared),
                            Severity::error);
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
  std::optional<std::uint32_t> most_shared_ = most_shared(kernel_);

  const Definition* definition_ = nullptr;
  std::optional<ptx::LaunchNeeds> needs_;
  Findings findings_;
};

}  // namespace

Findings check_launch(const Kernel& kernel, const LaunchShape& shape) { return LaunchCheck(kernel, shape).run(); }

}  // namespace ptxsig
