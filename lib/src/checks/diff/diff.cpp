#include "ptxsig/diff.hpp"

#include <algorithm>

#include "checks/diff/diff_contracts.hpp"
#include "checks/diff/old_side.hpp"
#include "checks/unread.hpp"
#include "ptxsig/error.hpp"
#include "ptxsig/parallel.hpp"
#include "signature/builds.hpp"
#include "support/folders.hpp"

namespace ptxsig {
namespace {

Snapshot snapshot_in(const std::string& folder, const Inputs& inputs, const Request& request) {
  if (const std::optional<Inputs> whole = for_all_gpus(inputs)) return snapshot_in(folder, *whole, request);
  const std::optional<Source> source = read_sources(inputs.modules, request);
  if (!source) return {Contract::of(inputs.modules, folder), gaps_in(inputs)};
  Snapshot result{Contract::of(inputs.modules, folder, *source), gaps_in(inputs)};
  append(result.gaps, source->coverage());
  return result;
}

// What the new side's paths are relative to. Two folders or files are each compared from where they are.
std::string new_folder(const OldSide& old, std::span<const Input> next) {
  const std::string* only_path = next.size() == 1 ? std::get_if<std::string>(&next.front()) : nullptr;
  return folder_of(old.is_lock() || old.is_from_git() || only_path == nullptr ? old.path() : *only_path);
}

}  // namespace

Snapshot snapshot(const Inputs& inputs, const std::string& lock_path, const Request& request) {
  Snapshot result = snapshot_in(folder_of(lock_path), inputs, request);
  if (result.contract.kernel_count() != 0 || !has_unread_images(inputs.modules)) return result;
  const Finding& unread = *std::ranges::find(result.gaps, Rule::image_unread, &Finding::rule);
  throw Error(ErrorCode::unknown_layout, "the lock file would guard no kernel: " + unread.message, unread.location);
}

DiffReport diff(const Input& old, std::span<const Input> next, const Request& request, const LoadOptions& load) {
  const OldSide old_side(old, load.map_files);
  std::optional<Contract> before;
  std::optional<Snapshot> after;
  Findings old_gaps;
  std::string compiler;
  std::vector<Module> new_modules;

  parallel_for(2, [&](std::size_t side, std::size_t /*worker*/) {
    if (side == 0) {
      before = old_side.contract({load.images, load.host, load.map_files}, request.options.compile, old_gaps);
    } else {
      const Inputs inputs = load_inputs(next, load, request.options.compile);
      compiler = inputs.compiler;
      new_modules = inputs.modules;
      after = snapshot_in(new_folder(old_side, next), inputs, request);
    }
  });

  auto [findings, blind_spots] = diff_contracts(contract_data(before.value()), contract_data(after.value().contract));
  doubt_what_is_missing(findings, new_modules);
  // What the old side passed over can break no caller that is known, so it fails no gate.
  for (Finding& gap : old_gaps) gap.severity = Severity::note;
  append(findings, std::move(old_gaps));
  append(findings, std::move(after.value().gaps));
  sort_findings(findings);
  const bool can_be_updated = old_side.is_lock() && !old_side.is_from_git();
  return {before.value(),
          after.value().contract,
          std::move(findings),
          std::move(blind_spots),
          can_be_updated ? old_side.path() : "",
          std::move(compiler)};
}

}  // namespace ptxsig
