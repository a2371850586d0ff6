#include <fmt/core.h>

#include <array>
#include <cstring>

#include "formats/report.hpp"
#include "formats/table.hpp"
#include "formats/trace.hpp"
#include "ptxsig/text.hpp"
#include "terminal.hpp"

namespace ptxsig::command {
namespace {

constexpr std::size_t widest_value = 160;

std::string extent_text(Dim3 extent) {
  if (extent.z != 1) return fmt::format("({}, {}, {})", extent.x, extent.y, extent.z);
  return extent.y != 1 ? fmt::format("({}, {})", extent.x, extent.y) : std::to_string(extent.x);
}

std::string size_text(std::uint64_t bytes) {
  constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB"};
  auto size = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; size >= 1024 && unit + 1 < units.size(); ++unit) size /= 1024;
  return fmt::format("{:.4g} {}", size, units.at(unit));
}

// A struct of which only the kernel's instructions tell has the parts that they use, by offset.
std::string value_text(const Type& type, std::span<const std::byte> bytes) {
  if (type.kind == Kind::structure && !type.fields.empty() && type.role != Role::union_type &&
      std::ranges::none_of(type.fields, &Field::bit_width)) {
    const auto field_text = [&](const Field& field) {
      return fmt::format("{} = {}", field.name.empty() ? fmt::format("+{}", field.offset) : field.name,
                         value_text(*field.type, bytes.subspan(field.offset, field.type->size)));
    };
    return fmt::format("{{{}}}", joined(type.fields, ", ", field_text));
  }
  const bool is_plain_bits = type.kind == Kind::opaque && bytes.size() <= sizeof(std::uint64_t);
  if (!is_plain_bits && type.size == bytes.size()) return unpack_text(type, bytes);
  if (!is_plain_bits) return unpack_text({.size = bytes.size()}, bytes);
  std::uint64_t bits = 0;
  std::memcpy(&bits, bytes.data(), bytes.size());
  return fmt::format("{:#x}", bits);
}

std::string argument_text(const Param& param, const TracedArgument& argument) {
  std::string text = param.name.empty() ? "" : param.name + " = ";
  text += argument.bytes.empty() ? "?" : elided(value_text(*param.type, argument.bytes), widest_value);
  if (!argument.place) return text;
  const bool has_size = argument.place->memory.kind != driver::Memory::Kind::unknown;
  return fmt::format("{} [{}{}]", text, kind_of(*argument.place),
                     has_size ? ", " + size_text(argument.place->bytes_left) : "");
}

}  // namespace

std::string_view kind_of(const driver::Place& place) {
  constexpr std::array<std::string_view, 4> names{"unallocated", "device", "managed", "pinned"};
  return place.is_host ? "host" : names.at(static_cast<std::size_t>(place.memory.kind));
}

std::string launch_text(const TracedLaunch& launch) {
  const LaunchShape& shape = launch.shape;
  std::string config = fmt::format("{}, {}", extent_text(*shape.grid), extent_text(*shape.block));
  if (shape.shared != 0 || launch.stream != 0) config += fmt::format(", {}", shape.shared);
  if (launch.stream != 0) config += fmt::format(", {:#x}", launch.stream);
  if (shape.cluster) config += ", cluster " + extent_text(*shape.cluster);
  if (shape.cooperative) config += ", cooperative";
  std::size_t index = 0;
  const auto text_of = [&](const TracedArgument& argument) {
    return argument_text(launch.signature.params[index++], argument);
  };
  return fmt::format("{}{}<<<{}>>>({})\n", launch.is_graph_node ? "[graph] " : "", shown_name(launch.signature.name),
                     config, launch.has_params ? printable(joined(launch.arguments, ", ", text_of)) : "?");
}

std::string summary_text(const TraceReport& report, bool colour) {
  std::string text = "\n";
  std::uint64_t launches = 0;
  Table table{">launches", "kernel"};
  for (const auto& [name, count] : report.kernels) {
    table << count << shown_name(name);
    launches += count;
  }
  if (!report.kernels.empty()) table.append_to(text, 0, colour);

  Findings findings;
  for (const auto& [finding, count] : report.findings) {
    Finding& shown = findings.emplace_back(with_flags(finding));
    if (count > 1) shown.message += fmt::format(" ({} times)", count);
    if (shown.severity != Severity::note && shown.rule != Rule::nothing_checked) {
      shown.help.clear();
      shown.excerpts.clear();
      shown.location = {};
    }
    text += to_string(shown, colour);
  }
  const auto launches_text = [](std::uint64_t count) {
    return fmt::format("{} launch{}", count, count == 1 ? "" : "es");
  };
  text += fmt::format("traced {} of {}", launches_text(launches), counted(report.kernels.size(), "kernel"));
  if (report.graph_launches != 0) text += fmt::format(" and {} of graphs", launches_text(report.graph_launches));
  if (report.unmatched_launches != 0) text += fmt::format(", leaving out {}", launches_text(report.unmatched_launches));
  return fmt::format("{}: {}\n", text, count_by_severity(findings));
}

}  // namespace ptxsig::command
