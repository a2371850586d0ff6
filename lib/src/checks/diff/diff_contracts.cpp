#include "checks/diff/diff_contracts.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "checks/diff/diff_kernel.hpp"
#include "checks/diff/diff_targets.hpp"
#include "checks/diff/partners.hpp"
#include "support/text.hpp"

// Reports what came, went and moved between two contracts, and has each pair compared.
namespace ptxsig {
namespace {

bool have_same_evidence(const Param& a, const Param& b) {
  if (a.evidence == Evidence::body || b.evidence == Evidence::body)
    return std::max(a.evidence, b.evidence) == Evidence::body;
  return std::min(a.evidence, Evidence::source) == std::min(b.evidence, Evidence::source) &&
         a.type->kind == b.type->kind && a.type->role == b.type->role && a.type->name == b.type->name;
}

std::string_view space_of(const VariableContract& variable) {
  if (variable.is_managed) return "`__managed__`";
  return variable.space == Space::constant ? "`__constant__`" : "`__device__`";
}

class ContractDiff {
 public:
  ContractDiff(const ContractData& before, const ContractData& after) : before_(before), after_(after) {
    for (const ModuleContract& module : after.modules) new_by_path_.emplace(path_against(before, module), &module);
  }

  ContractChanges run() && {
    pair_kernels(before_, after_, [&](const Namesakes<KernelContract>& group) {
      for (const auto& [was, is] : group.pairs) diff_pair(was, is, group);
      report_places(group, "kernel", Rule::kernel_removed, Rule::kernel_added);
    });
    pair_variables(before_, after_, [&](const Namesakes<VariableContract>& group) {
      for (const auto& [was, is] : group.pairs) diff_pair(was, is);
      report_places(group, "variable", Rule::variable_removed, Rule::variable_added);
    });
    for (const auto& [was, is] : module_pairs_) append(findings_, diff_targets(*was, *is, location_of(*is)));
    for (Finding& note : lost_evidence_.notes()) {
      note.help = "give the same source files as for the old side";
      note.setting = Setting::source;
      findings_.push_back(std::move(note));
    }
    if (has_same_evidence_) return {std::move(findings_), doubts_.notes()};
    append(findings_, doubts_.notes());
    return {std::move(findings_), {}};
  }

 private:
  [[nodiscard]] Location location_of(const ModuleContract& module) const {
    return {module.live ? module.live->source() : after_.lock_name};
  }

  [[nodiscard]] Location location_of(const PlacedKernel& is) const {
    return is.item->live ? is.item->live->location() : location_of(*is.module);
  }

  [[nodiscard]] Location location_of(const PlacedVariable& is) const {
    const VariableRef& live = is.item->live;
    return live.image != nullptr ? live.image->locate(live.variable->position) : location_of(*is.module);
  }

  // Where something that is gone should have been.
  [[nodiscard]] Location successor_of(const ModuleContract& old) const {
    const auto same = new_by_path_.find(old.path);
    if (same != new_by_path_.end()) return location_of(*same->second);
    if (after_.modules.size() == 1) return location_of(after_.modules.front());
    return {old.live ? old.live->source() : before_.lock_name};
  }

  [[nodiscard]] bool left_a_file_that_remains(std::string_view old_path, std::string_view new_path) const {
    return old_path != new_path && new_by_path_.contains(old_path);
  }

  template <class Item>
  void report_places(const Namesakes<Item>& group, std::string_view noun, Rule removed, Rule added) {
    const auto report = [&](Rule rule, const Item& item, std::string_view text, Location where) {
      findings_.emplace_back(rule, item.name, fmt::format("the {} {} {}", noun, backquoted(item.name), text),
                             std::move(where));
    };
    for (const auto& was : group.before)
      report(removed, *was.item, "is gone; it was in " + was.module->path, successor_of(*was.module));
    for (const auto& is : group.after) report(added, *is.item, "is new in " + is.module->path, location_of(is));
    for (const auto& [was, is] : group.pairs) {
      if (!left_a_file_that_remains(was.path, is.path)) continue;
      report(Rule::kernel_moved, *is.item, fmt::format("moved from {} to {}", was.module->path, is.module->path),
             location_of(is));
    }
  }

  void diff_pair(const PlacedKernel& was, const PlacedKernel& is, const Namesakes<KernelContract>& group) {
    const KernelContract& before = *was.item;
    const KernelContract& after = *is.item;
    const Doubts::Subject subject{after.name, after.identity()};
    // That note stands for all else that is unproven about the kernel.
    const bool has_lost_evidence = before.has_source_evidence() && !after.has_source_evidence();
    Doubts unsaid;
    if (has_lost_evidence) {
      lost_evidence_.add("parameter names and struct fields went unchecked: only the old side has them from the source",
                         subject, [&] { return location_of(is); });
    }
    append(findings_, diff_kernel(before, after, after_.lock_name, judge_, has_lost_evidence ? unsaid : doubts_));
    has_same_evidence_ = has_same_evidence_ && std::ranges::equal(before.params, after.params, have_same_evidence);

    // A kernel that moved says nothing of the module that it left.
    const bool has_moved = left_a_file_that_remains(was.path, is.path);
    const ModulePair modules(was.module, is.module);
    if (!has_moved && known_pairs_.insert(modules).second) module_pairs_.push_back(modules);
    if (before.codes == after.codes) return;

    // What the whole module lost is reported once, for the module.
    std::vector<Code> lost = before.codes;
    if (!has_moved) std::erase_if(lost, [&](Code code) { return std::ranges::count(is.module->codes, code) == 0; });
    if (diff_codes(lost, after.codes, after.name, {}).empty()) return;
    std::vector<Code> of_all_copies;
    for (const auto& [other_was, other_is] : group.pairs) {
      if (other_was.item != was.item) continue;
      if (of_all_copies.empty() && other_is.item != is.item) return;  // The first copy reports for all.
      std::ranges::copy(other_is.item->codes, std::back_inserter(of_all_copies));
    }
    append(findings_, diff_codes(lost, of_all_copies, after.name, location_of(is)));
  }

  void diff_pair(const PlacedVariable& was, const PlacedVariable& is) {
    const VariableContract& before = *was.item;
    const VariableContract& after = *is.item;
    const auto report = [&](Rule rule, std::string_view text) {
      findings_.emplace_back(rule, after.name, fmt::format("the variable {} {}", backquoted(after.name), text),
                             location_of(is));
    };
    // A variable that becomes managed is still all that it was.
    if (before.space != after.space || (before.is_managed && !after.is_managed)) {
      report(Rule::variable_space, fmt::format("was {} and is now {}", space_of(before), space_of(after)));
    }
    if (before.size != after.size) {
      report(Rule::variable_size, fmt::format("had {} and now has {}", counted(before.size, "byte"), after.size));
      return;
    }
    const bool has_types = before.type && after.type;
    const Verdict verdict = has_types ? judge_.types(*after.type, *before.type) : Verdict{.doubt = Doubt::size_only};
    if (verdict.is_different()) {
      report(Rule::variable_type, verdict.detail.empty()
                                      ? fmt::format("was {} and is now {}", backquoted(to_string(*before.type)),
                                                    backquoted(to_string(*after.type)))
                                      : "changed: " + verdict.detail);
    } else if (verdict.outcome() == Verdict::Outcome::unproven) {
      doubts_.add(to_string(verdict.doubt), {.name = after.name, .symbol = after.name, .noun = "variable"},
                  [&] { return location_of(is); });
    }
    has_same_evidence_ = has_same_evidence_ && (has_types || before.type == after.type);
  }

  using ModulePair = std::pair<const ModuleContract*, const ModuleContract*>;

  const ContractData& before_;
  const ContractData& after_;
  std::unordered_map<std::string_view, const ModuleContract*> new_by_path_;
  std::vector<ModulePair> module_pairs_;  // Those that share a kernel, in a stable order.
  std::set<ModulePair> known_pairs_;
  Judge judge_;
  Doubts doubts_;
  Doubts lost_evidence_;
  bool has_same_evidence_ = true;
  Findings findings_;
};

}  // namespace

ContractChanges diff_contracts(const ContractData& before, const ContractData& after) {
  return ContractDiff(before, after).run();
}

}  // namespace ptxsig
