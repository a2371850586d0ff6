#include "checks/diff/diff_kernel.hpp"

#include <algorithm>

#include "signature/compare.hpp"
#include "signature/layout.hpp"
#include "support/text.hpp"
#include "types/demangle.hpp"

namespace ptxsig {
namespace {

constexpr std::uint64_t hardware_block = 1024;

// Empty where the contract does not show them. No GPU stands for the layout from base 0.
std::optional<std::vector<std::uint32_t>> offsets_on(const KernelContract& kernel, Arch gpu) {
  for (const RecordedLayout& layout : kernel.layouts) {
    if (gpu ? std::ranges::count(layout.gpus, gpu) != 0 : layout.gpus.empty()) return layout.offsets;
  }
  if (!kernel.layouts.empty() || std::ranges::count(kernel.params, 0U, &Param::align) != 0) return std::nullopt;
  const auto base = gpu ? abi::parameter_base(gpu, abi::size_from_zero(kernel.params)) : 0;
  if (!base) return std::nullopt;
  std::vector<std::uint32_t> offsets;
  std::uint32_t end = 0;
  for (const Param& param : kernel.params) end = offsets.emplace_back(abi::place(end, param.align, *base)) + param.size;
  return offsets;
}

class KernelDiff {
 public:
  KernelDiff(const KernelContract& before, const KernelContract& after, const Location& fallback)
      : before_(before), after_(after), fallback_(fallback) {}

  Findings run() && {
    findings_ = compare(new_side_, old_side_, Purpose::diff);
    if (!has_errors(findings_)) diff_offsets();
    // A new parameter type renames the symbol, and that is one change.
    if (!has_errors(findings_) && !has_same_symbol(before_, after_)) {
      const auto spelled = [](const KernelContract& kernel) {
        return backquoted(kernel.symbol.empty() ? kernel.declaration : kernel.symbol);
      };
      report(Rule::symbol_changed,
             fmt::format("the symbol was {} and is now {}, so look-up by the old one fails", spelled(before_),
                         spelled(after_)),
             before_.symbol == before_.name ? "declare the kernel extern \"C\" again" : "");
    }
    diff_bounds(before_.bounds, after_.bounds);
    diff_cluster(before_.bounds, after_.bounds);
    return std::move(findings_);
  }

 private:
  void report(Rule rule, std::string_view text, std::string help = {}) {
    findings_.emplace_back(rule, after_.name, fmt::format("{}: {}", elided(after_.name, 120), text),
                           location_of(after_, fallback_), std::move(help));
  }

  [[nodiscard]] Location locate(std::optional<std::size_t> index) const {
    if (!after_.live || !index) return location_of(after_, fallback_);
    return after_.live->definitions().front().image->locate(after_.params[*index].declared->position);
  }

  void diff_offsets() {
    for (const KernelContract* kernel : {&before_, &after_}) {
      for (const RecordedLayout& layout : kernel->layouts) {
        if (layout.gpus.empty() ? has_moved_param({})
                                : std::ranges::any_of(layout.gpus, [&](Arch gpu) { return has_moved_param(gpu); }))
          return;
      }
    }
  }

  bool has_moved_param(Arch gpu) {
    const auto old_offsets = offsets_on(before_, gpu);
    const auto new_offsets = offsets_on(after_, gpu);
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
      const std::string shape = bounds.cluster            ? to_string(*bounds.cluster)
                                : bounds.explicit_cluster ? "required from the launch"
                                                          : "none";
      return shape + (bounds.blocks_are_clusters ? " with the grid in clusters" : "");
    };
    if (was.cluster != is.cluster || was.blocks_are_clusters != is.blocks_are_clusters ||
        (is.explicit_cluster && !was.explicit_cluster)) {
      report(Rule::cluster_changed, fmt::format("the cluster shape was {} and is now {}", spelled(was), spelled(is)));
    }
  }

  const KernelContract& before_;
  const KernelContract& after_;
  const Location& fallback_;
  Side old_side_{before_.name, "before", before_.params};
  Side new_side_{after_.name, "now", after_.params, [this](std::optional<std::size_t> index) { return locate(index); },
                 after_.live ? std::string_view(after_.live->symbol()) : after_.symbol};
  Findings findings_;
};

}  // namespace

bool has_same_symbol(const KernelContract& before, const KernelContract& after) {
  if (!before.symbol.empty() && !after.symbol.empty()) return before.symbol == after.symbol;
  // One compiler may put a per-build scope in a symbol where another does not.
  const auto declared = [](const KernelContract& kernel) {
    return kernel.symbol.empty() ? kernel.declaration : cxx::stable_declaration(kernel.symbol);
  };
  return declared(before) == declared(after);
}

Findings diff_kernel(const KernelContract& before, const KernelContract& after, const Location& fallback) {
  return KernelDiff(before, after, fallback).run();
}

Location location_of(const KernelContract& kernel, const Location& fallback) {
  if (!kernel.live) return fallback;
  const Definition& lead = kernel.live->definitions().front();
  return lead.image->locate(lead.entry->position);
}

}  // namespace ptxsig
