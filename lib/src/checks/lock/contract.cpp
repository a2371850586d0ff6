#include <algorithm>
#include <filesystem>
#include <unordered_set>

#include "checks/diff/diff_contracts.hpp"
#include "ptxsig/error.hpp"
#include "ptxsig/inputs.hpp"
#include "support/file.hpp"
#include "support/text.hpp"

// Reading and replacing lock files.
namespace ptxsig {
namespace {

// The first kernel that has source evidence in `before` and none in `after`.
const KernelContract* loses_evidence(const ContractData& before, const ContractData& after) {
  std::unordered_set<std::string_view> without;
  for (const ModuleContract& module : after.modules) {
    for (const KernelContract& kernel : module.kernels) {
      if (!kernel.params.empty() && !kernel.has_source_evidence()) without.insert(kernel.name);
    }
  }
  for (const ModuleContract& module : after.modules) {
    for (const KernelContract& kernel : module.kernels) {
      if (kernel.has_source_evidence()) without.erase(kernel.name);
    }
  }
  for (const ModuleContract& module : before.modules) {
    for (const KernelContract& kernel : module.kernels) {
      if (kernel.has_source_evidence() && without.contains(kernel.name)) return &kernel;
    }
  }
  return nullptr;
}

void refuse_loss(const std::string& path, std::string_view old_bytes, const ContractData& next) {
  constexpr std::string_view help = "\n  help: it was left as it is; force it to be replaced";
  ContractData old;
  try {
    old = read_lock(old_bytes, path);
  } catch (const Error& error) {
    throw Error(error.code(), error.what() + std::string(help), {}, Setting::force);
  }
  if (const KernelContract* kernel = loses_evidence(old, next)) {
    throw Error(ErrorCode::usage,
                fmt::format("the lock file has names and fields for {} from the source, which this snapshot lacks{}",
                            backquoted(kernel->name), help),
                {path}, Setting::force);
  }
}

}  // namespace

Contract Contract::read(const std::string& lock_path) {
  return parse(read_file(lock_path).view, display_name(lock_path));
}

Contract Contract::parse(std::string_view lock_text, const std::string& name) {
  return Contract(std::make_shared<const ContractData>(read_lock(lock_text, name)));
}

bool Contract::is_lock_text(std::string_view bytes) noexcept {
  const std::string_view start = bytes.substr(0, 256);
  return trimmed(start).starts_with('{') || start.starts_with("\xef\xbb\xbf{") || contains(start, "\"ptxsig_lock\"");
}

std::string Contract::lock_text() const { return write_lock(*data_); }

void Contract::write(const std::string& lock_path, bool force) const {
  const std::string text = lock_text();
  std::error_code missing;
  if (std::filesystem::is_regular_file(lock_path, missing)) {
    const Bytes old = read_file(lock_path);
    if (old.view == text) return;  // Its time stamp stays too, so that builds do not run again.
    if (!force && !old.view.empty()) refuse_loss(lock_path, old.view, *data_);
  }
  write_file(lock_path, text);
}

std::size_t Contract::kernel_count() const noexcept {
  std::size_t count = 0;
  for (const ModuleContract& module : data_->modules) count += module.kernels.size();
  return count;
}

Findings Contract::diff(const Contract& next) const {
  ContractChanges changes = diff_contracts(*data_, *next.data_);
  append(changes.findings, std::move(changes.blind_spots));
  for (const ModuleContract& module : next.data_->modules) {
    if (module.live) append(changes.findings, unread_findings(*module.live));
  }
  sort_findings(changes.findings);
  return std::move(changes.findings);
}

}  // namespace ptxsig
