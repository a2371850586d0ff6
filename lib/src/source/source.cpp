#include "ptxsig/source.hpp"

#include <algorithm>
#include <deque>
#include <unordered_map>

#include "cxx/name.hpp"
#include "ptxsig/error.hpp"
#include "source/declarations.hpp"
#include "support/text.hpp"

// Pairs declarations with kernels by their qualified names.
namespace ptxsig {

struct Source::State {
  std::vector<Module> modules;
  std::vector<std::string> paths;
  std::deque<Declarations> files;
  std::unordered_map<const Entry*, const Prototype*> by_entry;
  Findings missing;
  TypeTable types;

  void pair(const Kernel& kernel, const Prototype& prototype) {
    for (const Definition& definition : kernel.definitions()) by_entry.emplace(definition.entry, &prototype);
  }

  [[nodiscard]] const Prototype* find(const Kernel& kernel) const {
    const auto found = by_entry.find(kernel.definitions().front().entry);
    return found != by_entry.end() ? found->second : nullptr;
  }

  // Pairs the declaration with a kernel of its name in each module; false where there is none to take.
  bool claim(const Prototype& prototype, bool must_fit) {
    bool claimed = false;
    for (const Module& module : modules) {
      const Kernel* best = nullptr;
      std::size_t fewest = 0;
      const std::vector<Kernel> named = module.find("::" + prototype.name);
      for (const Kernel& kernel : named) {
        if (is_template(kernel)) continue;
        const Findings findings = kernel.check(prototype);
        // Another source file may declare a kernel that is taken, and that is not a missing kernel.
        const Prototype* owner = find(kernel);
        claimed = claimed || (owner != nullptr && !has_errors(findings));
        if (owner != nullptr || (must_fit && has_errors(findings))) continue;
        const auto faults = static_cast<std::size_t>(
            std::ranges::count_if(findings, [](const Finding& f) { return f.severity != Severity::note; }));
        if (best == nullptr || faults < fewest) std::tie(best, fewest) = std::pair(&kernel, faults);
      }
      if (best != nullptr) pair(*best, prototype);
      claimed = claimed || best != nullptr;
    }
    return claimed;
  }

  // Overloads that fit choose first, and kernels before the host functions that share their names.
  void pair_functions() {
    std::vector<const Declaration*> open;
    for (const Declarations& file : files) {
      for (const Declaration& declaration : file.functions) open.push_back(&declaration);
    }
    for (const bool is_global : {true, false}) {
      for (const bool must_fit : {true, false}) {
        std::erase_if(open,
                      [&](const Declaration* d) { return d->is_global == is_global && claim(d->prototype, must_fit); });
      }
    }
    for (const Declaration* declaration : open) {
      if (!declaration->is_required) continue;
      const Prototype& prototype = declaration->prototype;
      const std::string holder = modules.size() == 1 ? modules.front().source() + " has no" : "no module has the";
      missing.emplace_back(Rule::kernel_missing, prototype.name,
                           formatted("{} kernel {}, which the source declares", holder, ticked(prototype.name)),
                           prototype.location, "build it again, with the same -D options as here");
    }
  }
};

Source Source::read(std::span<const std::string> paths, std::span<const Module> modules, const SourceOptions& options) {
  const auto state = std::make_shared<State>();
  state->modules.assign(modules.begin(), modules.end());
  state->paths.assign(paths.begin(), paths.end());
  std::vector<Kernel> kernels;
  for (const Module& module : modules) std::ranges::move(module.kernels(), std::back_inserter(kernels));

  for (const std::string& path : paths) {
    const Declarations& file = state->files.emplace_back(read_declarations(path, kernels, options));
    for (const auto& [index, prototype] : file.instances) state->pair(kernels[index], prototype);
    state->types.insert(file.types.begin(), file.types.end());
  }
  state->pair_functions();
  return Source(state);
}

const Prototype* Source::declaration_of(const Kernel& kernel) const { return state_->find(kernel); }

Kernel Source::refine(const Kernel& kernel) const {
  const Prototype* declaration = declaration_of(kernel);
  return declaration != nullptr ? kernel.with(*declaration) : kernel;
}

CheckReport Source::check(std::span<const Kernel> kernels) const {
  CheckReport report;
  for (const Kernel& kernel : kernels) {
    if (const Prototype* declaration = declaration_of(kernel)) {
      ++report.checked;
      std::ranges::move(kernel.check(*declaration), std::back_inserter(report.findings));
      continue;
    }
    report.undeclared.push_back(kernel.name());
    const Definition& lead = kernel.definitions().front();
    const char* const reason = cxx::is_unspeakable(kernel.name()) ? "source code cannot name this instantiation"
                                                                  : "the source has no declaration of it";
    report.findings.emplace_back(Rule::not_checked, kernel.name(),
                                 formatted("{}: {}", elided(kernel.name(), 120), reason),
                                 lead.image->locate(lead.entry->position));
  }
  if (report.checked == 0) {
    const std::string files = joined(state_->paths, ", ");
    report.findings.emplace_back(Rule::nothing_checked, "",
                                 formatted("no kernel was checked: {} declares none of them", files),
                                 Location{state_->paths.empty() ? "" : state_->paths.front()},
                                 "give the file that declares the kernels, with its -I and -D options");
  }
  sort_findings(report.findings);
  return report;
}

const Findings& Source::missing_kernels() const noexcept { return state_->missing; }

const TypeTable& Source::types() const noexcept { return state_->types; }

}  // namespace ptxsig
