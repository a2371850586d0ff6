#include "driver/trace/session.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "driver/trace/planning.hpp"
#include "signature/definitions.hpp"
#include "support/folders.hpp"
#include "support/log.hpp"

namespace ptxsig::tracing {
namespace {

bool is_nvidias_library(std::string_view path) {
  constexpr std::array names{"libcublas",   "libcudnn", "libcufft", "libcurand",  "libcusolver", "libcusparse",
                             "libcutensor", "libnccl",  "libnpp",   "libnvinfer", "libnvjpeg"};
  return std::ranges::any_of(names, [&](const char* name) { return file_name(path).starts_with(name); });
}

bool is_same(const TracedKernel& a, const TracedKernel& b) {
  const Plan& ours = a.plan;
  const Plan& theirs = b.plan;
  return ours.is_checked == theirs.is_checked && ours.slots == theirs.slots && ours.checks == theirs.checks &&
         ours.needs_shared == theirs.needs_shared && ours.needs_cooperation == theirs.needs_cooperation &&
         a.kernel.gpu() == b.kernel.gpu() && a.kernel.signature().bounds == b.kernel.signature().bounds &&
         to_string(a.kernel.signature()) == to_string(b.kernel.signature());
}

bool has_unknown_type(const Param& param) {
  const Type& type = *param.type;
  const bool has_unknown_fields = type.kind == Kind::structure && type.fields.empty() && type.size > 1;
  return !param.access.is_unused && (type.kind == Kind::opaque || has_unknown_fields);
}

}  // namespace

Session::Session(const TraceOptions& options, std::vector<std::string> cupti_paths)
    : options_(options), cupti_paths_(std::move(cupti_paths)) {}

void Session::serve(const Channel& channel) noexcept {
  Codes codes;
  try {
    const std::optional<std::uint32_t> process = channel.peer_process();
    if (!process) return add_note("a process of another user was not traced");
    log_step("tracing process {}", *process);
    channel.send(encoded(Welcome{cupti_paths_, options_.shows_every_launch}));
    channel.send(counters_);
    std::unique_lock lock(mutex_);
    ++processes_;
    lock.unlock();
    while (std::optional<std::string> message = channel.receive()) {
      lock.lock();
      const std::optional<std::string> reply = answer(owned_bytes(std::move(*message)), codes, *process);
      lock.unlock();
      // A process that is killed while it waits is no failure of the trace.
      if (reply && !channel.try_send(*reply)) return;
    }
  } catch (const std::exception& error) {
    const std::scoped_lock lock(mutex_);
    if (failure_.empty()) failure_ = error.what();
  }
}

std::optional<std::string> Session::answer(Bytes message, Codes& codes, std::uint32_t process) {
  std::string_view& rest = message.view;
  switch (decode<Topic>(rest)) {
    case Topic::failure:
      if (failure_.empty()) failure_ = decode<std::string>(rest);
      return std::nullopt;
    case Topic::code: {
      auto [number, origin, bytes] = decode<CodeMessage>(rest);
      codes[number] = {.module = {}, .bytes = {bytes, message.owner}, .origin = std::move(origin), .source = {}};
      return std::nullopt;
    }
    case Topic::code_unloaded:
      codes.erase(decode<std::uint64_t>(rest));
      return std::nullopt;
    case Topic::function:
      return encoded(plan(decode<FunctionMessage>(rest), codes));
    case Topic::launch:
      take_launch(decode<LaunchMessage>(rest), process);
      return "";
  }
  throw Error(ErrorCode::syntax, "the tracer is of another version");
}

void Session::read(LoadedCode& code, Arch gpu) {
  if (std::exchange(code.is_read, true)) return;
  try {
    code.module = Module::borrow(code.bytes, code.origin.empty() ? "<memory>" : code.origin, {.gpu = gpu});
    if (!options_.sources.has_sources() || is_nvidias_library(code.origin)) return;
    code.source = Source::read(options_.sources.sources, {&*code.module, 1}, options_.sources.options);
    keep_and_show(code.source->doubts());
  } catch (const Error& error) {
    // The driver still gives the layout, and the symbol the types.
    if (code.module && failure_.empty()) failure_ = error.what();
    if (!code.module)
      keep({Rule::not_checked, "", fmt::format("some loaded code could not be read: {}", error.what())});
  }
}

TracedKernel Session::describe(const FunctionMessage& function, Codes& codes) {
  if (!options_.match.empty() && !matches_glob(options_.match, source_name(function.symbol))) {
    TracedKernel only_counted{described_by_driver(function), {}};
    only_counted.plan.is_matched = false;
    return only_counted;
  }
  for (const std::uint64_t number : function.codes) {
    LoadedCode& code = codes.at(number);
    read(code, function.gpu);
    std::optional<Kernel> kernel = code.module ? find_loaded(function, *code.module) : std::nullopt;
    if (!kernel) continue;
    try {
      if (code.source) kernel = code.source->refine(*kernel);
    } catch (const Error& stale_source) {
      if (stale_source.findings().empty()) keep({Rule::not_checked, kernel->name(), stale_source.what()});
      keep_and_show(stale_source.findings());
    }
    return {.kernel = *kernel, .plan = plan_for(*kernel), .is_nvidias = is_nvidias_library(code.origin)};
  }
  log_step("no code was seen for {}", function.symbol);
  const Kernel kernel = described_by_driver(function);
  return {kernel, function.has_slots ? plan_for(kernel) : Plan{}};
}

const Plan& Session::plan(const FunctionMessage& function, Codes& codes) {
  TracedKernel described = describe(function, codes);
  for (auto [known, end] = by_symbol_.equal_range(function.symbol); known != end; ++known) {
    if (is_same(*known->second, described)) return known->second->plan;
  }
  const std::uint32_t counter = described.plan.launch_counter = next_counter_;
  next_counter_ += described.plan.counter_count();
  if (next_counter_ > SharedCounters::capacity)
    throw Error(ErrorCode::limit, fmt::format("tracing stopped after {}", counted(kernels_.size(), "kernel")));
  const TracedKernel& kept = kernels_.emplace(counter, std::move(described)).first->second;
  by_symbol_.emplace(function.symbol, &kept);
  return kept.plan;
}

void Session::take_launch(const LaunchMessage& launch, std::uint32_t process) {
  const TracedKernel& traced = kernels_.at(launch.launch_counter);
  const std::size_t known = findings_.size();
  for (const Suspicion suspicion : launch.suspicions) {
    for (Finding& finding : traced.findings_of(launch, suspicion))
      keep(std::move(finding), traced.plan.counter_of(suspicion));
  }
  const bool is_refused = !launch.refusal.empty();
  if (is_refused) {
    for (Finding& finding : traced.explain_refusal(launch)) keep(std::move(finding));
  }
  const auto is_shown = [](const Occurrence& each) { return each.finding.severity != Severity::note; };
  const std::span<const Occurrence> fresh = std::span(findings_).subspan(known);
  const bool is_wanted = options_.shows_every_launch ? !is_refused : std::ranges::any_of(fresh, is_shown);
  if (is_wanted && options_.on_launch) options_.on_launch(traced.decoded(launch, process));
  for (const Occurrence& each : fresh) {
    if (is_shown(each) && options_.on_finding) options_.on_finding(each.finding);
  }
}

bool Session::keep(Finding finding, std::optional<std::uint32_t> counter) {
  const std::string key = counter ? std::to_string(*counter) : fingerprint(finding);
  const auto [place, is_new] = finding_places_.try_emplace(key, findings_.size());
  if (is_new) {
    findings_.push_back({std::move(finding), counter});
  } else {
    ++findings_[place->second].count;
  }
  return is_new;
}

void Session::keep_and_show(Findings findings) {
  for (Finding& finding : findings) {
    const bool is_shown = finding.severity != Severity::note && options_.on_finding;
    if (keep(std::move(finding)) && is_shown) options_.on_finding(findings_.back().finding);
  }
}

void Session::add_note(std::string text) {
  const std::scoped_lock lock(mutex_);
  keep({Rule::not_checked, "", std::move(text)});
}

Findings Session::unchecked(std::uint64_t launches, bool has_failed) const {
  Findings notes;
  const auto note_kernels = [&](std::string_view cause, Setting setting, auto applies) {
    std::set<std::string> names;
    for (const auto& [counter, traced] : kernels_) {
      if (traced.plan.is_matched && applies(traced)) names.insert(traced.kernel.name());
    }
    if (names.empty()) return;
    const std::string example = backquoted(elided(*names.begin(), 60));
    const std::string which =
        names.size() == 1 ? example : fmt::format("{}, such as {}", counted(names.size(), "kernel"), example);
    notes.emplace_back(Rule::not_checked, "", fmt::format("{}: {}", which, cause), Location{},
                       setting == Setting::none ? "" : "give the source", setting);
  };
  note_kernels("the code was not seen, and a driver before CUDA 12.4 does not tell the parameters", Setting::none,
               [](const TracedKernel& traced) { return !traced.plan.is_checked; });
  note_kernels("some arguments have no known type or fields", Setting::source, [](const TracedKernel& traced) {
    return std::ranges::any_of(traced.kernel.params(), has_unknown_type);
  });
  note_kernels(
      "without PTX, nothing shows which arguments are used, or whether dynamic shared memory or a cooperative launch "
      "is needed",
      Setting::none, [](const TracedKernel& traced) { return traced.plan.is_checked && !ptx_of(traced.kernel); });

  const auto note = [&](std::string text) { notes.emplace_back(Rule::not_checked, "", std::move(text)); };
  if (launches != 0)
    note(
        "a launch does not show the caller's types, nor kernelParams its sizes, so a wrong type with likely bits "
        "passes");
  if (counters_[graph_launches] != 0)
    note("a graph's kernels are checked and counted when they are recorded, not each time it runs");
  if (counters_[legacy_launches] != 0) note("launches through cuLaunch and cuLaunchGrid are not traced");
  if (launches != 0 || has_failed) return notes;

  std::string cause = "the program launched no kernel";
  if (!kernels_.empty()) cause = "no kernel that was launched matches " + backquoted(options_.match);
  if (processes_ == 0) cause = "the program did not start the CUDA driver";
  notes.emplace_back(Rule::nothing_checked, "", "no launch was seen: " + cause, Location{},
                     processes_ == 0
                         ? "if it did, it or a tool around it dropped CUDA_INJECTION64_PATH, or it ran in a container"
                         : "");
  return notes;
}

TraceReport Session::report() const {
  TraceReport report;
  report.failure = failure_;
  if (failure_.empty() && counters_[lost_processes] != 0)
    report.failure =
        "launches went untraced in a process that forked, or closed all descriptors, after it started CUDA";
  report.graph_launches = counters_[graph_launches];
  std::map<std::string, std::uint64_t> by_name;
  std::uint64_t launches = 0;
  for (const auto& [counter, traced] : kernels_) {
    const std::uint64_t count = counters_[counter];
    if (traced.plan.is_matched) {
      launches += count;
      by_name[traced.kernel.name()] += count;
    } else {
      report.unmatched_launches += count;
    }
  }
  for (const auto& [name, count] : by_name) report.kernels.push_back({name, count});
  std::ranges::stable_sort(report.kernels, std::greater(), &TraceReport::KernelCount::launches);

  for (const auto& [finding, counter, count] : findings_)
    report.findings.push_back({finding, counter ? counters_[*counter].load() : count});
  for (Finding& note : unchecked(launches, !report.failure.empty())) report.findings.push_back({std::move(note)});
  std::ranges::stable_sort(report.findings, {},
                           [](const TraceReport::FindingCount& each) { return each.finding.severity; });
  return report;
}

}  // namespace ptxsig::tracing
