#include <algorithm>

#include "ptxsig/error.hpp"
#include "signature/compare.hpp"
#include "signature/definitions.hpp"
#include "signature/layout.hpp"
#include "support/text.hpp"

// Kernel::check and Kernel::with.
namespace ptxsig {
namespace {

Side side_of(const Prototype& prototype, std::span<const Param> params, std::string_view kernel_name) {
  const auto locate = [&](std::optional<std::size_t> index) {
    return index && *index < prototype.locations.size() ? prototype.locations[*index] : prototype.location;
  };
  return {prototype.name.empty() ? kernel_name : prototype.name, prototype.label, params, locate};
}

std::size_t error_count(const Findings& findings) {
  return static_cast<std::size_t>(std::ranges::count(findings, Severity::error, &Finding::severity));
}

struct Outcome {
  std::span<const Param> params;  // The prototype's, at the kernel's address size.
  Findings findings;
};

Outcome compare_at_address_size(const Side& kernel, std::uint8_t pointer_size, const Prototype& prototype) {
  const auto outcome_of = [&](std::span<const Param> params) {
    return Outcome{params, compare(kernel, side_of(prototype, params, kernel.name), Purpose::check)};
  };
  if (pointer_size == 8 || prototype.params_32_bit.empty()) return outcome_of(prototype.params);
  if (pointer_size == 4) return outcome_of(prototype.params_32_bit);

  Outcome wide = outcome_of(prototype.params);
  if (std::ranges::equal(prototype.params, prototype.params_32_bit, {}, &Param::size, &Param::size)) return wide;
  Outcome narrow = outcome_of(prototype.params_32_bit);
  const bool is_narrow = error_count(narrow.findings) < error_count(wide.findings);
  Outcome& better = is_narrow ? narrow : wide;
  better.findings.emplace_back(Rule::not_checked, std::string(kernel.name),
                               fmt::format("{}: the module states no address size; {} bits fit best",
                                           elided(kernel.name, 120), is_narrow ? 32 : 64),
                               kernel.locate(std::nullopt));
  return std::move(better);
}

// A cubin has no alignments, but its offsets show where the caller's cannot be the kernel's.
void check_cubin_offsets(const Definition& cubin, const Side& kernel, const Side& caller, Findings& findings) {
  const std::vector<DeclaredParam>& declared = cubin.entry->params;
  const auto base =
      abi::parameter_base(cubin.image->target, declared.empty() ? 0 : declared.back().offset + declared.back().size);
  std::uint32_t end = 0;
  for (std::size_t i = 0; i < declared.size(); end = declared[i].offset + declared[i].size, ++i) {
    const Param& given = caller.params[i];
    if (given.align == 0 || (!base && given.align > abi::portable_alignment)) continue;
    const std::uint32_t offset = abi::place(end, given.align, base.value_or(0));
    // A gap before a scalar may be a hidden parameter.
    const bool is_class = given.type->kind == Kind::structure;
    if (offset == declared[i].offset || (offset < declared[i].offset && !is_class)) continue;
    findings.push_back(param_finding(Rule::param_align, kernel, i, caller, i,
                                     fmt::format("the kernel reads it at offset {}, but alignment {} puts it at {}",
                                                 declared[i].offset, given.align, offset),
                                     "use the kernel's own definition of the type"));
  }
}

Findings check_group(const Kernel& kernel, const Prototype& prototype) {
  const Definition& lead = kernel.definitions().front();
  const Side side = side_of(*lead.image, *lead.entry, kernel.signature());
  Outcome outcome = compare_at_address_size(side, kernel.signature().pointer_size, prototype);
  for (const Definition& definition : kernel.definitions()) {
    if (lead.image->kind != ImageKind::cubin || has_errors(outcome.findings)) break;
    check_cubin_offsets(definition, side, side_of(prototype, outcome.params, kernel.name()), outcome.findings);
  }
  return std::move(outcome.findings);
}

// The symbol's own scalars and pointers are the truth; a caller's type wins where it says more.
bool says_more(const Type& given, const Type& known) {
  if (given.kind == Kind::opaque) return false;
  if (known.kind == Kind::pointer && given.kind != Kind::pointer) return false;
  if (!known.is_named() || known.kind == Kind::opaque) return true;
  if (given.kind != known.kind) return false;
  if (known.kind == Kind::pointer)
    return given.element && given.element->kind != Kind::void_type && says_more(*given.element, *known.element);
  if (known.kind == Kind::array) return says_more(*given.element, *known.element);
  return known.kind == Kind::structure ? !given.fields.empty()
                                       : known.role == Role::enumeration && given.role == known.role;
}

}  // namespace

Findings Kernel::check(const Prototype& prototype) const {
  Findings findings;
  if (prototype.extern_c && signature().mangled) {
    const Definition& lead = definitions().front();
    findings.emplace_back(Rule::linkage, name(),
                          fmt::format("{}: the {} says extern \"C\", but the symbol is {}", elided(name(), 120),
                                      prototype.label, backquoted(symbol())),
                          lead.image->locate(lead.entry->position),
                          "declare the kernel extern \"C\", or look it up by that symbol");
  }
  const auto groups = group_by_signature(definitions());
  for (const std::vector<Definition>& group : groups) {
    for (Finding& finding : check_group(groups.size() == 1 ? *this : restricted_to(group), prototype)) {
      if (groups.size() > 1) finding.message += fmt::format(" (in {})", code_names(codes_of(group)));
      findings.push_back(std::move(finding));
    }
  }
  sort_findings(findings);
  return findings;
}

Kernel Kernel::with(const Prototype& prototype) const {
  if (Findings findings = check(prototype); has_errors(findings)) throw Error(ErrorCode::mismatch, std::move(findings));
  const Definition& lead = definitions().front();
  const std::span<const Param> given =
      compare_at_address_size(side_of(*lead.image, *lead.entry, signature()), signature().pointer_size, prototype)
          .params;

  State state = *state_;
  for (std::size_t i = 0; i < given.size(); ++i) {
    Param& param = state.signature.params[i];
    const bool adds_type = says_more(*given[i].type, *param.type);
    if (adds_type) param.type = given[i].type;
    if (!given[i].name.empty()) param.name = given[i].name;
    if (adds_type || !given[i].name.empty() || given[i].evidence == Evidence::source) {
      param.evidence = std::max(param.evidence, given[i].evidence);
    }
  }
  return Kernel(std::move(state));
}

}  // namespace ptxsig
