#include "checks/diff/diff_kernel.hpp"

#include <algorithm>

#include "signature/compare.hpp"
#include "signature/layout.hpp"
#include "support/text.hpp"
#include "types/demangle.hpp"
#include "types/stable_name.hpp"

namespace ptxsig {
namespace {

constexpr std::uint64_t hardware_block = 1024;

// Empty where the contract does not show them. No GPU stands for the layout from base 0.
std::optional<std::vector<std::uint32_t>> known_offsets(const KernelContract& kernel, Arch gpu) {
  for (const RecordedLayout& layout : kernel.recorded_layouts) {
    if (gpu ? std::ranges::count(layout.gpus, gpu) != 0 : layout.gpus.empty()) return layout.offsets;
  }
  if (!kernel.recorded_layouts.empty() || std::ranges::count(kernel.params, 0U, &Param::align) != 0)
    return std::nullopt;
  std::vector<std::uint32_t> offsets = gpu ? offsets_on(gpu, kernel.params) : offsets_from(0, kernel.params);
  return offsets.size() == kernel.params.size() ? std::optional(std::move(offsets)) : std::nullopt;
}

// Whether look-up by the old symbol still works, the parts that builds make up aside.
bool has_same_symbol(const KernelContract& before, const KernelContract& after) {
  if (!before.symbol.empty() && !after.symbol.empty()) return before.symbol == after.symbol;
  if (before.declaration == after.declaration) return true;
  // One compiler may put a per-build scope in a symbol where another does not.
  const auto declared = [](const KernelContract& kernel) {
    const std::string text = kernel.symbol.empty() ? kernel.declaration : cxx::stable_declaration(kernel.symbol);
    const std::string_view own_name = std::string_view(kernel.name).substr(0, kernel.name.find('<'));
    return std::pair(cxx::pairing_name(text), std::string(own_name));
  };
  return declared(before) == declared(after);
}

class KernelDiff {
 public:
  KernelDiff(const KernelContract& before, const KernelContract& after, const std::string& lock_name)
      : before_(before),
        after_(after),
        old_side_{before.name, "before", before.params},
        new_side_{after.name, "now", after.params, after.identity()} {
    if (after.live) new_side_.definition = &*after.live;
    if (!after.live) new_side_.location = {lock_name};
  }

  Findings run(Judge& judge, Doubts& doubts) && {
    findings_ = compare(new_side_, old_side_, Purpose::diff, judge, doubts);
    // One symbol has one pointee, whichever platform each side was read for.
    std::erase_if(findings_, [&](const Finding& finding) {
      return finding.rule == Rule::param_pointee && before_.params.size() == after_.params.size() &&
             before_.params[finding.param.value_or(0)].evidence == Evidence::symbol &&
             before_.identity() == after_.identity();
    });
    if (!has_errors(findings_)) diff_offsets();
    // A new parameter type renames the symbol, and that is one change.
    if (!has_errors(findings_) && !has_same_symbol(before_, after_)) {
      report(Rule::symbol_changed,
             fmt::format("the symbol was {} and is now {}, so look-up by the old one fails",
                         backquoted(before_.identity()), backquoted(after_.identity())),
             before_.symbol == before_.name ? "declare the kernel extern \"C\" again" : "");
    }
    diff_bounds(before_.bounds, after_.bounds);
    diff_cluster(before_.bounds, after_.bounds);
    return std::move(findings_);
  }

 private:
  void report(Rule rule, std::string_view text, std::string help = {}) {
    findings_.emplace_back(rule, after_.name, fmt::format("{}: {}", shown_name(after_.name), text), new_side_.locate(),
                           std::move(help));
  }

  void diff_offsets() {
    for (const KernelContract* kernel : {&before_, &after_}) {
      for (const RecordedLayout& layout : kernel->recorded_layouts) {
        if (layout.gpus.empty() && has_moved_param({})) return;
        if (std::ranges::any_of(layout.gpus, [&](Arch gpu) { return has_moved_param(gpu); })) return;
      }
    }
  }

  bool has_moved_param(Arch gpu) {
    const auto old_offsets = known_offsets(before_, gpu);
    const auto new_offsets = known_offsets(after_, gpu);
    if (!old_offsets || !new_offsets || *old_offsets == *new_offsets) return false;
    const auto [was, is] = std::ranges::mismatch(*old_offsets, *new_offsets);
    const auto index = static_cast<std::size_t>(was - old_offsets->begin());
    findings_.push_back(param_finding(
        Rule::param_align, new_side_, index, old_side_, index,
        fmt::format("it moved from offset {} to {}{}", *was, *is, gpu ? " on " + to_string(gpu) : ""), ""));
    return true;
  }

  void diff_bounds(const LaunchBounds& was, const LaunchBounds& is) {
    const auto most_threads = [](const LaunchBounds& bounds) {
      const auto& bound = bounds.required_threads ? bounds.required_threads : bounds.max_threads;
      return std::min(bound ? volume(*bound) : hardware_block, hardware_block);
    };
    if (is.required_threads && is.required_threads != was.required_threads) {
      report(Rule::bounds_tightened,
             fmt::format("it now requires a block of {}, and {}", to_string(*is.required_threads),
                         was.required_threads ? "required " + to_string(*was.required_threads) : "took any before"));
    } else if (most_threads(is) < most_threads(was)) {
      report(Rule::bounds_tightened,
             fmt::format("it now allows {} threads in a block, and allowed {}", most_threads(is), most_threads(was)));
    }
    if (is.max_cluster_blocks != 0 && !is.cluster &&
        (was.max_cluster_blocks == 0 || is.max_cluster_blocks < was.max_cluster_blocks)) {
      report(Rule::bounds_tightened,
             fmt::format("it now allows only {} in a cluster", counted(is.max_cluster_blocks, "block")));
    }
  }

  void diff_cluster(const LaunchBounds& was, const LaunchBounds& is) {
    const auto spelled = [](const LaunchBounds& bounds) {
      std::string shape = bounds.explicit_cluster ? "required from the launch" : "none";
      if (bounds.cluster) shape = to_string(*bounds.cluster);
      return shape + (bounds.blocks_are_clusters ? " with the grid in clusters" : "");
    };
    if (was.cluster != is.cluster || was.blocks_are_clusters != is.blocks_are_clusters ||
        (is.explicit_cluster && !was.explicit_cluster)) {
      report(Rule::cluster_changed, fmt::format("the cluster shape was {} and is now {}", spelled(was), spelled(is)));
    }
  }

  const KernelContract& before_;
  const KernelContract& after_;
  Side old_side_;
  Side new_side_;
  Findings findings_;
};

}  // namespace

Findings diff_kernel(const KernelContract& before, const KernelContract& after, const std::string& lock_name,
                     Judge& judge, Doubts& doubts) {
  return KernelDiff(before, after, lock_name).run(judge, doubts);
}

}  // namespace ptxsig
