#include "signature/compare.hpp"

#include <algorithm>
#include <unordered_map>

#include "ptxsig/error.hpp"
#include "signature/pairing.hpp"
#include "support/text.hpp"

namespace ptxsig {
namespace {

std::string spelled(const Type& type) {
  if (!type.name.empty()) return backquoted(type.name);
  std::string text = to_string(type);
  if (type.kind == Kind::opaque && type.role != Role::word) return text;
  return (text.starts_with('8') ? "an " : "a ") + text;
}

// PTX's own parameter names are not the source's to rely on.
bool has_source_name(const Param& param) { return !param.name.empty() && param.evidence >= Evidence::prototype; }

// A name in a prototype that nothing declares, or null.
const Type* undeclared_part(const Type& type) {
  if (type.element != nullptr) return undeclared_part(*type.element);
  return type.kind == Kind::opaque && type.is_named() && type.evidence == Evidence::prototype ? &type : nullptr;
}

bool leads_to_class(const Type& type) {
  return type.kind == Kind::structure || (type.element != nullptr && leads_to_class(*type.element));
}

class Comparison {
 public:
  Comparison(const Side& kernel, const Side& caller, Purpose purpose, Judge& judge, Doubts& doubts)
      : kernel_(kernel), caller_(caller), is_diff_(purpose == Purpose::diff), judge_(judge), doubts_(doubts) {}

  Findings run() && {
    if (kernel_.params.size() == caller_.params.size()) {
      for (std::size_t i = 0; i < kernel_.params.size(); ++i) compare_pair(i, i);
      return std::move(findings_);
    }
    const std::vector<Pairing> pairs = pair_params(kernel_.params, caller_.params, judge_);
    report_count(pairs);
    for (const Pairing& pair : pairs) {
      if (pair.kernel && pair.caller) compare_pair(*pair.kernel, *pair.caller);
    }
    return std::move(findings_);
  }

 private:
  [[nodiscard]] std::string both(std::string_view takes, std::string_view passes) const {
    if (is_diff_) return fmt::format("the kernel now takes {}, callers pass {}", takes, passes);
    return fmt::format("the kernel takes {}, the {} passes {}", takes, caller_.label, passes);
  }

  void report(Rule rule, Pairing pair, std::string_view message, std::string help = {}) {
    findings_.push_back(param_finding(rule, kernel_, pair.kernel, caller_, pair.caller, message, std::move(help)));
  }

  void report_count(const std::vector<Pairing>& pairs) {
    constexpr std::size_t most_listed = 6;
    const bool is_missing = kernel_.params.size() > caller_.params.size();
    const auto is_odd = [](const Pairing& pair) { return !pair.kernel || !pair.caller; };
    std::vector<std::string> odd;
    for (const Pairing& pair : pairs) {
      if (!is_odd(pair) || odd.size() > most_listed) continue;
      const std::size_t index = pair.kernel.value_or(pair.caller.value_or(0));
      const Param& param = (is_missing ? kernel_ : caller_).params[index];
      odd.push_back(odd.size() == most_listed ? "more"
                                              : fmt::format("{} ({})", index + 1, backquoted(to_string(param))));
    }
    const char* fate = is_missing ? "missing" : "extra";
    if (is_diff_) fate = is_missing ? "new" : "gone";
    report(Rule::param_count, *std::ranges::find_if(pairs, is_odd),
           fmt::format("{}; most likely {}: argument {}",
                       both(counted(kernel_.params.size(), "argument"), std::to_string(caller_.params.size())), fate,
                       joined(odd, ", ")));
  }

  [[nodiscard]] std::string advice(const Param& expected, const Param& given) const {
    if (is_diff_) return {};
    const bool is_class = given.type->kind == Kind::structure;
    if (is_class && (!expected.type->is_named() || expected.type->name == given.type->name)) {
      return fmt::format("use the kernel's own definition of {}", spelled(*given.type));
    }
    if (expected.size == given.size && expected.align != given.align && !expected.type->is_named()) {
      return fmt::format("pass a type that is aligned to {}", expected.align);
    }
    if (expected.type->name == given.type->name)
      return "pass a type of fixed width; this one differs between platforms";
    return "pass " + (expected.type->is_named() ? expected.type->name : spelled(*expected.type));
  }

  [[nodiscard]] std::string difference(const Verdict& verdict, const Param& expected, const Param& given) const {
    if (verdict.detail.empty()) return both(spelled(*expected.type), spelled(*given.type));
    return fmt::format("{} {}: {}", spelled(*expected.type), is_diff_ ? "changed" : "differs", verdict.detail);
  }

  void report_error(Rule rule, const Verdict& verdict, Pairing pair, const Param& expected, const Param& given) {
    std::string message = difference(verdict, expected, given);
    if (rule == Rule::param_size) {
      message = both(counted(expected.size, "byte"), std::to_string(given.size));
    } else if (rule == Rule::param_align) {
      message = both(fmt::format("alignment {}", expected.align), std::to_string(given.align));
    } else if (rule == Rule::param_virtual) {
      report(rule, pair, fmt::format("{} has virtual members", spelled(*given.type)),
             "pass its data in a plain struct");
      return;
    }
    report(rule, pair, message, advice(expected, given));
    if (const Type* undeclared = undeclared_part(*given.type); undeclared != nullptr && !is_diff_) {
      findings_.back().help +=
          fmt::format("; if {} is a typedef, give the file that declares it", backquoted(undeclared->name));
      findings_.back().setting = Setting::source;
    }
  }

  // Where the kernel has the caller's name for this argument at another place.
  std::optional<std::size_t> moved_to(const Param& expected, const Param& given) {
    if (!has_source_name(expected) || !has_source_name(given) || expected.name == given.name) return std::nullopt;
    if (kernel_names_.empty()) {
      for (std::size_t i = 0; i < kernel_.params.size(); ++i) kernel_names_.emplace(kernel_.params[i].name, i);
    }
    const auto found = kernel_names_.find(given.name);
    return found != kernel_names_.end() ? std::optional(found->second) : std::nullopt;
  }

  void compare_pair(std::size_t kernel_index, std::size_t caller_index) {
    const Pairing pair{kernel_index, caller_index};
    const Param& expected = kernel_.params[kernel_index];
    const Param& given = caller_.params[caller_index];
    if (given.size == 0 && undeclared_part(*given.type) == given.type.get() && !expected.type->is_named()) {
      throw Error(ErrorCode::unknown_type,
                  fmt::format("{}: the type {} is not declared, and the kernel has no name to compare it with\n"
                              "  help: give the file that declares it",
                              argument_title(kernel_.name, caller_index, given.name), backquoted(given.type->name)),
                  {}, Setting::source);
    }
    // A slot that a convention fills in is the kernel's own on both sides. No caller's has an offset or a PTX type.
    if (!is_diff_ && (given.offset || !given.ptx.type.name.empty())) return;
    const Verdict verdict = judge_.params(expected, given);
    if (verdict.error) {
      report_error(*verdict.error, verdict, pair, expected, given);
      return;
    }
    if (const auto place = moved_to(expected, given)) {
      report(Rule::param_order, pair,
             fmt::format("the kernel {}takes {} here, and {} as argument {}", is_diff_ ? "now " : "",
                         backquoted(expected.name), backquoted(given.name), *place + 1));
      return;
    }
    if (verdict.has_warning()) {
      const std::string types = difference(verdict, expected, given);
      if (verdict.other_sign) report(Rule::param_sign, pair, types + "; the signs differ", advice(expected, given));
      if (verdict.drops_const) report(Rule::param_const, pair, types + "; it may write to const data");
    }
    const bool may_both_hide_bases =
        expected.evidence == Evidence::debug && given.evidence == Evidence::debug && leads_to_class(*expected.type);
    const Doubt doubt = verdict.doubt == Doubt::none && may_both_hide_bases ? Doubt::empty_base : verdict.doubt;
    if (doubt != Doubt::none)
      doubts_.add(to_string(doubt), {kernel_.name, kernel_.symbol, kernel_index},
                  [&] { return kernel_.locate(kernel_index); });
  }

  const Side& kernel_;
  const Side& caller_;
  bool is_diff_;
  Judge& judge_;
  Doubts& doubts_;
  std::unordered_map<std::string_view, std::size_t> kernel_names_;
  Findings findings_;
};

}  // namespace

Findings compare(const Side& kernel, const Side& caller, Purpose purpose, Judge& judge, Doubts& doubts) {
  return Comparison(kernel, caller, purpose, judge, doubts).run();
}

}  // namespace ptxsig
