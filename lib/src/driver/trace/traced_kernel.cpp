#include "driver/trace/traced_kernel.hpp"

#include <bit>
#include <cmath>

#include "driver/launch_rules.hpp"
#include "ptxsig/check.hpp"
#include "support/text.hpp"

// Turns what the tracer saw into launches and findings.
namespace ptxsig::tracing {
namespace {

using driver::Memory;

// ", field `in.data`", or ", at byte 8" where the fields have no names.
std::string place_in(const Type& type, std::uint64_t offset) {
  if (type.fields.empty() && type.size <= sizeof(std::uint64_t) && offset == 0) return {};
  std::vector<std::string> path;
  std::uint64_t rest = offset;
  for (const Type* inner = &type; inner->kind != Kind::pointer;) {
    const auto field = std::ranges::find_if(
        inner->fields, [&](const Field& each) { return rest >= each.offset && rest - each.offset < each.type->size; });
    if (field == inner->fields.end() || field->name.empty()) break;
    path.push_back(field->name);
    rest -= field->offset;
    inner = field->type;
  }
  return path.empty() || rest != 0 ? fmt::format(", at byte {}", offset) : ", field " + backquoted(joined(path, "."));
}

struct Wording {
  Rule rule;
  std::string text;
  std::string help{};
};

Wording unreachable(const driver::Place& place, std::uint64_t address) {
  if (place.is_host) {
    return {Rule::pointer_invalid, "the address is in host memory that the GPU cannot reach",
            "copy the data to the GPU, or allocate it as managed or pinned memory"};
  }
  if (place.memory.kind == Memory::Kind::device)
    return {Rule::pointer_invalid,
            fmt::format("the address is on device {}, which this GPU cannot reach", place.memory.device)};
  if (place.memory.kind != Memory::Kind::unknown)
    return {Rule::pointer_invalid, "the GPU has this memory under another address",
            "pass the one from cuMemHostGetDevicePointer"};
  return {Rule::pointer_invalid, fmt::format("the address {:#x} is in no allocation", address),
          "see whether it was freed, or is a number in the place of a pointer"};
}

Wording integer_bits(ValueCheck::Kind kind, std::uint64_t bits) {
  const auto as_float = std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  const auto as_integer = static_cast<std::int32_t>(bits);
  if (kind == ValueCheck::Kind::f32) {
    return {Rule::float_bits,
            fmt::format("the kernel reads {}, which has the bits of the integer {}", as_float, as_integer),
            "pass a float"};
  }
  const std::string meant =
      std::isnormal(as_float) ? fmt::format("float {}", as_float) : fmt::format("integer {}", as_integer);
  return {Rule::float_bits,
          fmt::format("the kernel reads {}, which has the bits of the {}", std::bit_cast<double>(bits), meant),
          "pass a double"};
}

Wording wording_of(Fault fault, const ValueCheck& check, std::uint64_t value, const driver::Place& place) {
  const auto misaligned = [&](std::uint16_t align, std::string_view who) {
    return Wording{Rule::pointer_align, fmt::format("the address {:#x} is not a multiple of {}, as {}", value, align,
                                                    check.use == ValueCheck::Use::proved ? who : "its type needs")};
  };
  switch (fault) {
    case Fault::unreachable:
      return unreachable(place, value);
    case Fault::misaligned:
      return misaligned(check.align, "the kernel's accesses need");
    case Fault::misaligned_for_widest:
      return misaligned(check.widest_align, "the kernel's widest accesses need");
    case Fault::null:
      return {Rule::not_checked, "the pointer is null, and whether the kernel avoids its accesses then is not known"};
    case Fault::beside_allocation:
      return {Rule::not_checked,
              "the pointer is just outside an allocation, and whether the kernel stays inside is not known"};
    default:
      return integer_bits(check.kind, value);
  }
}

Finding finding_in_value(const TracedKernel& traced, const LaunchMessage& launch, Suspicion suspicion) {
  const ValueCheck& check = traced.plan.checks.at(suspicion.check);
  const Param& param = traced.kernel.params()[check.param];
  const std::uint64_t value = check.value_in(&launch.bytes.at(traced.plan.slots[check.param].offset));
  auto [rule, text, help] = wording_of(suspicion.fault, check, value, launch.places.at(suspicion.check));
  if (check.kind == ValueCheck::Kind::word) text += ", if it is a pointer";
  const std::string title = argument_title(traced.kernel.name(), check.param, param.name);
  Finding finding(rule, traced.kernel.name(), fmt::format("{}{}: {}", title, place_in(*param.type, check.offset), text),
                  {}, std::move(help));
  finding.param = check.param;
  // It may stand for an empty array, or share a union with a number.
  const bool may_be_placeholder =
      suspicion.fault == Fault::unreachable && !launch.places[suspicion.check].is_host && !looks_like_address(value);
  const bool is_proved =
      !may_be_placeholder && check.use == ValueCheck::Use::proved && suspicion.fault != Fault::misaligned_for_widest;
  if (!is_proved) finding.severity = std::max(finding.severity, Severity::warning);
  if (traced.is_nvidias) {
    finding.severity = Severity::note;
    finding.help = "NVIDIA's libraries also pass such values where the kernel does not need them";
  }
  return finding;
}

Finding wrong_buffer(const TracedKernel& traced, const LaunchMessage& launch) {
  const std::string& name = traced.kernel.name();
  return {Rule::buffer_size,
          name,
          fmt::format("{}: the kernel takes {}, the buffer has {}", shown_name(name), counted(traced.plan.size, "byte"),
                      launch.buffer_size),
          {},
          launch.buffer_size > traced.plan.size
              ? "give the size up to the end of the last argument, without padding after it"
              : "see whether an argument is missing, too narrow or not aligned"};
}

Finding unreadable_argument(const TracedKernel& traced, const LaunchMessage& launch) {
  const std::string& name = traced.kernel.name();
  const std::uint32_t index = launch.given_slots;
  Finding finding(Rule::argument_unreadable, name,
                  argument_title(name, index, traced.kernel.params()[index].name) +
                      ": the launch gives no address that its value can be read from",
                  {}, "give each argument, and by its address, even where it is a pointer");
  finding.param = index;
  return finding;
}

Findings launch_rules(const TracedKernel& traced, const LaunchMessage& launch) {
  Findings findings = check_launch(traced.kernel, shape_of(launch.config));
  // The settings are those of `check`.
  for (Finding& finding : findings) finding.setting = Setting::none;
  return findings;
}

}  // namespace

TracedLaunch TracedKernel::decoded(const LaunchMessage& launch, std::uint32_t process) const {
  TracedLaunch shown{
      kernel.signature(),  plan.is_checked,         process,
      launch.thread,       shape_of(launch.config), reinterpret_cast<std::uintptr_t>(launch.config.stream),
      launch.is_graph_node};
  shown.arguments.resize(plan.slots.size());
  for (std::size_t i = 0; i < launch.given_slots; ++i)
    shown.arguments.at(i).bytes =
        std::as_bytes(std::span(binary::slice(launch.bytes, plan.slots[i].offset, plan.slots[i].size, "an argument")));
  for (std::size_t i = 0; i < launch.places.size(); ++i) {
    const ValueCheck& check = plan.checks.at(i);
    TracedArgument& argument = shown.arguments[check.param];
    if (!check.is_address() || argument.bytes.size() != sizeof(std::uint64_t)) continue;
    const driver::Place& place = launch.places[i];
    const bool is_somewhere = place.is_host || place.memory.kind != Memory::Kind::unknown;
    if (is_somewhere || (check.kind == ValueCheck::Kind::pointer && check.value_in(argument.bytes.data()) != 0))
      argument.place = place;
  }
  return shown;
}

Findings TracedKernel::findings_of(const LaunchMessage& launch, Suspicion suspicion) const {
  if (suspicion.check != Suspicion::whole_launch) return {finding_in_value(*this, launch, suspicion)};
  if (suspicion.fault == Fault::buffer_size) return {wrong_buffer(*this, launch)};
  if (suspicion.fault == Fault::unreadable_argument) return {unreadable_argument(*this, launch)};
  Findings findings = launch_rules(*this, launch);
  const Rule wanted = suspicion.fault == Fault::shared_missing ? Rule::shared_missing : Rule::cooperative_missing;
  std::erase_if(findings, [&](const Finding& finding) { return finding.rule != wanted; });
  for (Finding& finding : findings) {
    if (is_nvidias) finding.severity = Severity::note;
  }
  return findings;
}

Findings TracedKernel::explain_refusal(const LaunchMessage& launch) const {
  Findings findings = launch_rules(*this, launch);
  std::erase_if(findings, [](const Finding& finding) {
    return finding.severity == Severity::note || passes_the_driver(finding);
  });
  if (!findings.empty()) return findings;
  return {{Rule::launch_refused, kernel.name(),
           fmt::format("{}: the driver answered {}", shown_name(kernel.name()), launch.refusal)}};
}

}  // namespace ptxsig::tracing
