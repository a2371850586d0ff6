#include "types/member_walk.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <tuple>

#include "ptxsig/limits.hpp"
#include "support/text.hpp"
#include "types/judge_names.hpp"
#include "types/type.hpp"

namespace ptxsig {
namespace {

// Enough to see a field move between neighbouring structs, and few enough that nesting costs linear time.
constexpr std::size_t most_lone_fields = 64;

bool looks_like_padding(std::string_view name) {
  constexpr std::array<std::string_view, 5> stems{"pad", "Pad", "eserved", "nused", "PAD"};
  return std::ranges::any_of(stems, [&](std::string_view stem) { return contains(name, stem); });
}

// Nothing is known of what its single bytes mean.
bool is_undivided(const Type& type) { return is_unknown(type) || is_known_by_name(type) || is_union(type); }

std::string place_text(std::uint64_t bits) {
  return bits % 8 == 0 ? fmt::format("byte {}", bits / 8) : fmt::format("bit {}", bits);
}

}  // namespace

Verdict in_field(Verdict verdict, std::string_view name, std::string_view kernel_type, std::string_view caller_type) {
  if (name.empty() || (!verdict.error && !verdict.has_warning())) return verdict;
  if (verdict.error) verdict.error = Rule::param_fields;
  constexpr std::size_t longest_path = 1000;
  verdict.detail = verdict.detail.empty()
                       ? fmt::format("the field {} is {}, not {}", backquoted(name), backquoted(kernel_type),
                                     backquoted(caller_type))
                       : fmt::format("in {}, {}", backquoted(name), elided(verdict.detail, longest_path));
  return verdict;
}

void MemberWalk::Side::push(const Run& run) {
  if (run.type->role == Role::empty_class || is_in_template(*run.type)) labels.push_back(run);
  if (run.size() != 0 && run.type->role != Role::empty_class) runs.push_back(run);
}

void MemberWalk::Side::drop(std::uint64_t count) {
  Run& run = runs.back();
  run.place += count * run.stride();
  run.count -= count;
  if (run.count == 0) runs.pop_back();
}

MemberWalk::MemberWalk(Judge& judge, const Type& kernel, const Type& caller)
    : judge_(judge), kernel_{kernel}, caller_{caller} {
  const std::uint64_t size = std::max(kernel.size, caller.size);
  for (Side* side : {&kernel_, &caller_}) {
    side->push({.type = &side->whole, .name = {}, .count = size / std::max<std::uint64_t>(side->whole.size, 1)});
    if (!side->runs.empty() && side->whole.size == size && is_divisible(side->whole)) divide(*side);
  }
}

Judge::Comparison MemberWalk::run() && {
  while (!verdict_.error && (!kernel_.runs.empty() || !caller_.runs.empty())) {
    if (++judge_.steps_ > limits::comparison_steps) {
      verdict_.add({.doubt = Doubt::too_large});
      return {verdict_};
    }
    if (caller_.runs.empty() || kernel_.next_place() < caller_.next_place()) {
      step_alone(kernel_, caller_);
    } else if (kernel_.runs.empty() || caller_.next_place() < kernel_.next_place()) {
      step_alone(caller_, kernel_);
    } else {
      step_together();
    }
  }
  if (verdict_.error) return {verdict_};
  compare_labels();
  find_moved_fields();
  return {std::move(verdict_), std::move(kernel_.fields), std::move(caller_.fields)};
}

// Replaces the next value by its members.
void MemberWalk::divide(Side& side) {
  const Run whole = side.runs.back();
  side.drop(1);
  const Type& type = *whole.type;
  using Shape = Judge::LoneField::Shape;
  constexpr std::string_view vector_parts = "xyzw";
  for (std::uint64_t i = 0; type.kind == Kind::vector && i < std::min(type.count, vector_parts.size()); ++i) {
    const std::uint64_t size = type.element->size * 8;
    side.fields.push_back({vector_parts.substr(i, 1), whole.place + i * size, size, Shape::vector_part});
  }
  for (const Type* base : type.bases) side.labels.push_back({base, {}, whole.place});
  if (type.kind != Kind::structure) {
    side.push({type.element, whole.name, whole.place, type.size / std::max<std::uint64_t>(type.element->size, 1)});
    return;
  }
  const auto first = std::ssize(side.runs);
  for (const Field& field : type.fields) {
    const Run run{field.type, field.name, whole.place + field.offset * 8 + field.bit_offset, 1, narrowed_width(field)};
    side.push(run);
    if (field.name.empty() || looks_like_padding(field.name)) continue;
    side.fields.push_back(
        {field.name, run.place, run.size(), field.type->kind == Kind::array ? Shape::array : Shape::plain});
  }
  std::ranges::sort(side.runs.begin() + first, side.runs.end(), std::greater(), &Run::place);
  judge_.steps_ += type.fields.size();
}

void MemberWalk::skip_to(Side& side, std::uint64_t place) {
  while (side.next_place() < place && ++judge_.steps_ <= limits::comparison_steps) {
    const Run& run = side.runs.back();
    const std::uint64_t whole_values = std::min(run.count, (place - run.place) / run.stride());
    if (whole_values == 0 && is_divisible(*run.type)) {
      divide(side);
    } else {
      side.drop(std::max<std::uint64_t>(whole_values, 1));
    }
  }
}

// Leaves the next value of one side unproven, with all that lies across from it.
void MemberWalk::pass_over_next(Side& side, Doubt doubt) {
  const std::uint64_t end = side.next_place() + side.runs.back().stride();
  verdict_.add({.doubt = is_union(*side.runs.back().type) ? Doubt::union_member : doubt});
  skip_to(kernel_, end);
  skip_to(caller_, end);
}

// The other side has padding where this one has its next value.
void MemberWalk::step_alone(Side& side, const Side& other) {
  const Run& run = side.runs.back();
  const bool is_callers = &side == &caller_;
  if (is_divisible(*run.type)) {
    divide(side);
  } else if (is_undivided(*run.type) && !is_union(*run.type)) {
    pass_over_next(side, Doubt::size_only);
  } else if (looks_like_padding(run.name) || (is_callers && run.name.empty())) {
    // The second is an array of floats that holds structs of them, padding included.
    verdict_.add({.doubt = Doubt::padding});
    skip_to(side, std::min(run.place + run.size(), other.next_place()));
  } else {
    const std::string what = run.name.empty() ? "at " + place_text(run.place) : backquoted(run.name);
    report_difference(
        {.error = Rule::param_fields,
         .detail = is_callers ? "the kernel has no field " + what : "the field " + what + " is not passed"});
  }
}

void MemberWalk::step_together() {
  const bool kernels_is_larger = kernel_.runs.back().stride() >= caller_.runs.back().stride();
  Side& larger = kernels_is_larger ? kernel_ : caller_;
  Side& smaller = kernels_is_larger ? caller_ : kernel_;
  const Run& large = larger.runs.back();
  const Run& small = smaller.runs.back();

  const bool has_bit_field = large.bit_width != 0 || small.bit_width != 0;
  const bool is_filled = large.stride() % small.stride() == 0 && small.size() >= large.stride();
  const bool are_unequal = large.stride() != small.stride() || has_bit_field;
  if (is_union(*large.type) && is_union(*small.type) && are_unequal) {
    compare_unions();
  } else if (is_divisible(*large.type) && (!is_filled || has_bit_field)) {
    divide(larger);
  } else if (is_divisible(*small.type) && are_unequal && !is_divisible(*large.type)) {
    divide(smaller);
  } else if (is_divisible(*large.type) ||
             (large.stride() == small.stride() && !(has_bit_field && is_undivided(*large.type)))) {
    compare_next(std::min(large.size(), small.size()) / large.stride() * large.stride());
  } else if (is_undivided(*large.type) || is_undivided(*small.type)) {
    pass_over_next(larger, Doubt::size_only);
  } else {
    report_difference({Rule::param_kind});
  }
}

// Both sides repeat for `size` bits, so one comparison settles them all.
void MemberWalk::compare_next(std::uint64_t size) {
  const Run expected = kernel_.runs.back();
  const Run given = caller_.runs.back();
  if (looks_like_padding(given.name) && !looks_like_padding(expected.name)) verdict_.add({.doubt = Doubt::padding});
  const Judge::Comparison part = judge_.values(*expected.type, *given.type);
  if (part.verdict.error || part.verdict.has_warning()) {
    report_difference(part.verdict);
  } else {
    verdict_.add(part.verdict);
  }
  for (const auto& [side, fields] : {std::pair(&kernel_, &part.kernel_fields), {&caller_, &part.caller_fields}}) {
    for (const Judge::LoneField& field : *fields)
      side->fields.push_back({field.name, expected.place + field.place, field.size, field.shape});
    side->drop(size / side->runs.back().stride());
  }
}

// A union that gains a member may grow into padding. Where it grows into a field, that field is then alone.
void MemberWalk::compare_unions() {
  const Verdict verdict = judge_.aggregates(*kernel_.runs.back().type, *caller_.runs.back().type).verdict;
  report_difference(verdict);
  kernel_.drop(1);
  caller_.drop(1);
}

// A field that only moved is best described so.
void MemberWalk::report_difference(const Verdict& verdict) {
  const Run* expected = kernel_.next_place() <= caller_.next_place() ? &kernel_.runs.back() : nullptr;
  const Run* given = caller_.next_place() <= kernel_.next_place() ? &caller_.runs.back() : nullptr;
  const Run& first = expected != nullptr ? *expected : *given;
  if (verdict.error && (expected == nullptr || given == nullptr || expected->name != given->name)) {
    const std::vector<Judge::LoneField>& others = (expected != nullptr ? caller_ : kernel_).fields;
    const auto moved = std::ranges::find(others, first.name, &Judge::LoneField::name);
    if (moved != others.end() && moved->place > first.place) {
      report_move(first.name, expected != nullptr ? first.place : moved->place,
                  expected != nullptr ? moved->place : first.place);
      return;
    }
  }
  if (expected == nullptr || given == nullptr) {
    verdict_.add(verdict);
    return;
  }
  const auto spelled = [&](const Run& run) {
    if (run.bit_width != 0) return fmt::format("{} : {}", to_string(*run.type), run.bit_width);
    const bool needs_size = expected->type->name == given->type->name && expected->stride() != given->stride();
    return to_string(*run.type) + (needs_size ? fmt::format(" ({})", counted(run.type->size, "byte")) : "");
  };
  verdict_.add(
      in_field(verdict, expected->name.empty() ? given->name : expected->name, spelled(*expected), spelled(*given)));
}

void MemberWalk::report_move(std::string_view name, std::uint64_t kernel_place, std::uint64_t caller_place) {
  verdict_.add({.error = Rule::param_fields,
                .detail = fmt::format("the field {} is at {}, not {}", backquoted(name), place_text(kernel_place),
                                      place_text(caller_place))});
}

// Where fields are grouped anew, an old name may well be given to another, unless two have traded places.
bool MemberWalk::is_proven_move(const Judge::LoneField& expected, const Judge::LoneField& given) const {
  using enum Judge::LoneField::Shape;
  if (expected.place == given.place || expected.shape == vector_part || given.shape == vector_part) return false;
  if (expected.size != given.size && (expected.shape != array || given.shape != array)) return false;
  const auto is_own = [&](const Side& side) {
    return std::ranges::count(side.whole.fields, given.name, &Field::name) != 0;
  };
  if (kernel_.whole.fields.size() == caller_.whole.fields.size() && is_own(kernel_) && is_own(caller_)) return true;
  const auto name_at = [&](const Side& side, std::uint64_t place) {
    const auto is_there = [&](const Judge::LoneField& field) {
      return field.place == place && field.size == given.size;
    };
    const auto found = std::ranges::find_if(side.fields, is_there);
    return found != side.fields.end() ? found->name : std::string_view();
  };
  const std::string_view successor = name_at(caller_, expected.place);
  return !successor.empty() && successor == name_at(kernel_, given.place);
}

// However the two sides are grouped, a tag or a template's instance is compared with its namesake at the same place.
void MemberWalk::compare_labels() {
  const auto may_hide_base_of = [](const Side& side, const Side& other) {
    const auto is_tag = [](const Type* base) { return base->role == Role::empty_class && base->name.ends_with('>'); };
    return side.whole.evidence == Evidence::debug &&
           std::ranges::count_if(side.whole.bases, is_tag) < std::ranges::count_if(other.whole.bases, is_tag);
  };
  if (may_hide_base_of(kernel_, caller_) || may_hide_base_of(caller_, kernel_))
    verdict_.add({.doubt = Doubt::empty_base});

  std::ranges::sort(caller_.labels, {}, &Run::place);
  for (const Run& expected : kernel_.labels) {
    const auto here = std::ranges::equal_range(caller_.labels, expected.place, {}, &Run::place);
    // Instances of one template may lie one inside the other, as in a tuple.
    const bool has_equal =
        std::ranges::any_of(here, [&](const Run& given) { return given.type->name == expected.type->name; });
    for (const Run& given : here) {
      if (has_equal && given.type->name != expected.type->name) continue;
      if (verdict_.error || ++judge_.steps_ > limits::comparison_steps) return;
      if (expected.type == &kernel_.whole && given.type == &caller_.whole) continue;
      // A base may have the class itself for an argument, which is renamed with it.
      const bool is_base = expected.name.empty();
      const bool are_tags = expected.type->role == Role::empty_class && given.type->role == Role::empty_class &&
                            !expected.name.empty() && expected.name == given.name;

      const Verdict verdict =
          are_tags ? judge_names(*expected.type, *given.type)
                   : judge_template_arguments(*expected.type, *given.type, is_base ? kernel_.whole : *expected.type);
      verdict_.add(in_field(verdict, expected.name, expected.type->name, given.type->name));
    }
  }
}

// Fields of one type can change places with no byte's type changing. A name that only one side has was renamed.
void MemberWalk::find_moved_fields() {
  const auto by_place = [](const Judge::LoneField& field) { return std::tie(field.name, field.place, field.size); };
  const auto without = [&](const std::vector<Judge::LoneField>& all, const std::vector<Judge::LoneField>& common) {
    std::vector<Judge::LoneField> rest;
    std::ranges::set_difference(all, common, std::back_inserter(rest), {}, by_place, by_place);
    return rest;
  };
  for (Side* side : {&kernel_, &caller_}) std::ranges::sort(side->fields, {}, by_place);
  std::tie(kernel_.fields, caller_.fields) =
      std::pair(without(kernel_.fields, caller_.fields), without(caller_.fields, kernel_.fields));

  std::ranges::sort(kernel_.fields, {}, &Judge::LoneField::place);
  std::size_t examined = 0;
  for (const Judge::LoneField& field : kernel_.fields) {
    const auto moved = std::ranges::equal_range(caller_.fields, field.name, {}, &Judge::LoneField::name);
    if (moved.empty()) continue;
    for (const Judge::LoneField& given : std::span(moved).first(std::min(moved.size(), most_lone_fields))) {
      if (is_proven_move(field, given)) report_move(field.name, field.place, given.place);
    }
    verdict_.add({.doubt = Doubt::moved_name});
    if (verdict_.error || ++examined == most_lone_fields) break;
  }
  for (Side* side : {&kernel_, &caller_}) side->fields.resize(std::min(side->fields.size(), most_lone_fields));
}

}  // namespace ptxsig
