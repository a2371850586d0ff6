#include <fmt/core.h>

#include <array>

#include "formats/report.hpp"
#include "formats/trace.hpp"
#include "ptxsig/text.hpp"
#include "terminal.hpp"

namespace ptxsig::command {
namespace {

JsonWriter begin_event(std::string_view event) {
  JsonWriter json;
  json.begin_object().field("schema", 1).field("event", event);
  return json;
}

std::string end_event(JsonWriter& json) { return std::string(json.end_object().closing_line(0).text()); }

std::array<std::uint32_t, 3> sizes_of(Dim3 extent) { return {extent.x, extent.y, extent.z}; }

void write_argument(JsonWriter& json, const Param& param, const TracedArgument& argument) {
  const std::span<const std::byte> bytes = argument.bytes;
  json.begin_object().field_or_null("name", param.name).field("type", to_string(*param.type));
  // As text, since JSON's readers round 64-bit numbers and have no NaN.
  json.field_or_null("value",
                     !bytes.empty() && bytes.size() == param.type->size ? unpack_text(*param.type, bytes) : "");
  json.field_or_null("bytes", hex({reinterpret_cast<const char*>(bytes.data()), bytes.size()}));
  if (const std::optional<driver::Place>& place = argument.place) {
    json.key("memory").begin_object().field("kind", kind_of(*place)).field("reachable", place->memory.is_reachable);
    if (place->memory.kind != driver::Memory::Kind::unknown)
      json.field("device", place->memory.device).field("bytes_left", place->bytes_left);
    json.end_object();
  }
  json.end_object();
}

}  // namespace

std::string launch_json(const TracedLaunch& launch) {
  JsonWriter json = begin_event("launch");
  const LaunchShape& shape = launch.shape;
  json.field("process", launch.process).field("thread", launch.thread);
  json.field("kernel", launch.signature.name).field("symbol", launch.signature.symbol);
  json.array_field("grid", sizes_of(*shape.grid))
      .array_field("block", sizes_of(*shape.block))
      .field("shared", shape.shared);
  json.field("stream", fmt::format("{:#x}", launch.stream));
  if (shape.cluster) json.array_field("cluster", sizes_of(*shape.cluster));
  json.field("cooperative", shape.cooperative).field("graph_node", launch.is_graph_node).key("arguments");
  if (!launch.has_params) return end_event(json.null());
  json.begin_array();
  for (std::size_t i = 0; i < launch.arguments.size(); ++i)
    write_argument(json, launch.signature.params[i], launch.arguments[i]);
  return end_event(json.end_array());
}

std::string finding_json(const Finding& finding) {
  JsonWriter json = begin_event("finding");
  write_finding(json, with_flags(finding));
  return end_event(json);
}

std::string summary_json(const TraceReport& report) {
  JsonWriter json = begin_event("summary");
  json.field("exit_code", report.exit_code)
      .field_or_null("signal", report.signal)
      .field_or_null("failure", report.failure);
  json.field("graph_launches", report.graph_launches).field("unmatched_launches", report.unmatched_launches);
  json.key("kernels").begin_array();
  for (const auto& [name, launches] : report.kernels)
    json.begin_object().field("kernel", name).field("launches", launches).end_object();
  json.end_array().key("findings").begin_array();
  for (const auto& [finding, count] : report.findings) {
    write_finding(json.begin_object(), with_flags(finding));
    json.field("count", count).end_object();
  }
  return end_event(json.end_array());
}

}  // namespace ptxsig::command
