#include "signature/check_prototype.hpp"

#include <algorithm>

#include "ptxsig/error.hpp"
#include "signature/compare.hpp"
#include "signature/conventions.hpp"
#include "signature/definitions.hpp"
#include "signature/layout.hpp"
#include "signature/merge.hpp"
#include "signature/state.hpp"
#include "support/text.hpp"

// Kernel::check and Kernel::with.
namespace ptxsig {
namespace {

// A kernel and a prototype, under one data model.
class Meeting {
 public:
  Meeting(const Kernel& kernel, const Prototype& prototype)
      : host_(prototype.host.value_or(kernel_state(kernel).host)),
        kernel_(&kernel.signature()),
        caller_(prototype.params) {
    if (host_ != kernel_state(kernel).host) {
      restated_kernel_ = describe(kernel.definitions().front(), kernel.gpu(), host_);
      carry_over(restated_kernel_, kernel.signature());
      kernel_ = &restated_kernel_;
    }
    if (!prototype.params_under) return;
    const std::uint8_t pointer_size = kernel_->model.pointer_size;
    if (pointer_size == 4 || host_ != prototype.host.value_or(Host::linux_gnu)) {
      caller_ = restated_caller_ = prototype.params_under({host_, pointer_size == 4 ? pointer_size : std::uint8_t{8}});
    }
    if (pointer_size == 0) try_narrow_addresses(prototype);
  }
  Meeting(const Meeting&) = delete;
  Meeting& operator=(const Meeting&) = delete;
  ~Meeting() = default;

  [[nodiscard]] Host host() const noexcept { return host_; }
  [[nodiscard]] const Signature& kernel() const noexcept { return *kernel_; }
  [[nodiscard]] std::span<const Param> caller() const noexcept { return caller_; }

  // Empty unless the address size is unknown, and matters.
  [[nodiscard]] std::string_view doubt() const noexcept { return doubt_; }

 private:
  void try_narrow_addresses(const Prototype& prototype) {
    std::vector<Param> narrow = prototype.params_under({host_, 4});
    if (std::ranges::equal(caller_, narrow, {}, &Param::size, &Param::size)) return;
    doubt_ = "the module states no address size; 64 bits fit best";
    Judge judge;
    if (misfit(kernel_->params, narrow, judge).errors >= misfit(kernel_->params, caller_, judge).errors) return;
    doubt_ = "the module states no address size; 32 bits fit best";
    caller_ = restated_caller_ = std::move(narrow);
  }

  Host host_;
  const Signature* kernel_;
  std::span<const Param> caller_;
  Signature restated_kernel_;
  std::vector<Param> restated_caller_;
  std::string_view doubt_;
};

// A cubin has no alignments, but its offsets show where the caller's cannot be the kernel's.
void check_cubin_offsets(const Definition& cubin, const Side& kernel, const Side& caller, Findings& findings) {
  const std::span<const DeclaredParam> declared = cubin.entry->params;
  for (std::size_t i = 0; i < declared.size(); ++i) {
    const Param& given = caller.params[i];
    if (given.align == 0) continue;
    // The parameter, between the bytes before and after it as the cubin has them.
    const std::uint32_t before = i == 0 ? 0 : declared[i - 1].offset + declared[i - 1].size;
    const std::uint32_t after = declared.back().offset + declared.back().size - declared[i].offset - declared[i].size;
    const std::array<detail::Slot, 3> slots{{{before, 1}, {given.size, given.align}, {after, 1}}};
    const std::vector<std::uint32_t> offsets = offsets_on(cubin.image->target, slots);
    if (offsets.size() < slots.size() || offsets[1] == declared[i].offset) continue;
    // A gap before a scalar may be a hidden parameter.
    if (offsets[1] < declared[i].offset && given.type->kind != Kind::structure) continue;
    findings.push_back(param_finding(Rule::param_align, kernel, i, caller, i,
                                     fmt::format("the kernel reads it at offset {}, but alignment {} puts it at {}",
                                                 declared[i].offset, given.align, offsets[1]),
                                     "use the kernel's own definition of the type"));
  }
}

Findings check_variant(const Kernel& kernel, const Prototype& prototype, Doubts& doubts) {
  const Meeting meeting(kernel, prototype);
  const Side expected = side_of(meeting.kernel(), kernel.definitions().front());
  const Side given{.name = prototype.name.empty() ? kernel.name() : prototype.name,
                   .label = prototype.label,
                   .params = meeting.caller(),
                   .prototype = &prototype};
  if (!meeting.doubt().empty())
    doubts.add(meeting.doubt(), {kernel.name(), kernel.symbol()}, [&] { return kernel.location(); });
  Judge judge;
  Findings findings = compare(expected, given, Purpose::check, judge, doubts);
  if (expected.definition->image->kind == ImageKind::ptx) return findings;
  for (const Definition& cubin : kernel.definitions()) {
    if (!has_errors(findings)) check_cubin_offsets(cubin, expected, given, findings);
  }
  return findings;
}

bool has_other_linkage(const Kernel& kernel, const Prototype& prototype) {
  return prototype.extern_c && kernel.signature().mangled;
}

}  // namespace

Findings check_prototype(const Kernel& kernel, const Prototype& prototype, Doubts& doubts) {
  if (const auto whole = in_slots(prototype, kernel.signature())) return check_prototype(kernel, *whole, doubts);
  Findings findings;
  if (has_other_linkage(kernel, prototype)) {
    findings.emplace_back(Rule::linkage, kernel.name(),
                          fmt::format("{}: the {} says extern \"C\", but the symbol is {}", shown_name(kernel.name()),
                                      prototype.label, backquoted(kernel.symbol())),
                          kernel.location(), "declare the kernel extern \"C\", or look it up by that symbol");
  }
  const std::vector<Kernel> variants = kernel.variants();
  for (const Kernel& variant : variants) {
    for (Finding& finding : check_variant(variant, prototype, doubts)) {
      if (variants.size() > 1) finding.message += fmt::format(" (in {})", joined(variant.architectures(), ", "));
      if (!kernel.unit().empty() && kernel.unit() != Kernel::any_unit)
        finding.message += fmt::format(" (in unit {})", kernel.unit());
      findings.push_back(std::move(finding));
    }
  }
  return findings;
}

Misfit misfit(const Kernel& kernel, const Prototype& prototype) {
  if (const auto whole = in_slots(prototype, kernel.signature())) return misfit(kernel, *whole);
  const Meeting meeting(kernel, prototype);
  Judge judge;
  Misfit total = misfit(meeting.kernel().params, meeting.caller(), judge);
  total.errors += has_other_linkage(kernel, prototype) ? 1 : 0;
  return total;
}

Findings Kernel::check(const Prototype& prototype) const {
  Doubts doubts;
  Findings findings = check_prototype(*this, prototype, doubts);
  append(findings, doubts.notes());
  sort_findings(findings);
  return findings;
}

Kernel Kernel::with(const Prototype& prototype) const {
  if (const auto whole = in_slots(prototype, signature())) return with(*whole);
  if (Findings findings = check(prototype); has_errors(findings)) throw Error(ErrorCode::mismatch, std::move(findings));
  const Meeting meeting(*this, prototype);
  Signature known = signature();
  known.model = meeting.kernel().model;
  for (std::size_t i = 0; i < known.params.size(); ++i) known.params[i].type = meeting.kernel().params[i].type;
  merge(known.params, meeting.caller());
  return derived(*this, {state_->module, state_->definitions, unit(), gpu(), meeting.host(), std::move(known)});
}

}  // namespace ptxsig
