#include "ptxsig/json.hpp"

#include <array>

namespace ptxsig {
namespace {

template <std::size_t N>
void write_extent(JsonWriter& json, const char (&key)[N], const std::optional<Dim3>& extent) {
  if (extent) json.array_field(key, std::array{extent->x, extent->y, extent->z});
}

}  // namespace

void write_type_facts(JsonWriter& json, const Type& type) {
  json.key("kind").literal(to_string(type.kind)).field_if_set("alias", type.name_is_alias);
  json.field_if_set("size", type.size).field_if_set("align", type.align).field_if_set("count", type.count);
  if (type.role != Role::plain) json.key("role").literal(to_string(type.role));
  if (type.sign != Sign::unknown) json.key("sign").literal(to_string(type.sign));
  if (type.format != FloatFormat::none) json.key("format").literal(to_string(type.format));
  json.field_if_set("const", type.read_only);
}

void write_field_place(JsonWriter& json, const Field& field) {
  json.field_or_null("name", field.name).field("offset", field.offset);
  if (field.bit_width != 0) json.field("bit_offset", field.bit_offset).field("bit_width", field.bit_width);
}

void write_bounds(JsonWriter& json, const LaunchBounds& bounds) {
  if (bounds == LaunchBounds{}) return;
  json.key("bounds").begin_object();
  write_extent(json, "maxntid", bounds.max_threads);
  write_extent(json, "reqntid", bounds.required_threads);
  write_extent(json, "reqnctapercluster", bounds.cluster);
  json.field_if_set("maxclusterrank", bounds.max_cluster_blocks).field_if_set("minnctapersm", bounds.min_blocks);
  json.field_if_set("maxnreg", bounds.max_registers).field_if_set("explicitcluster", bounds.explicit_cluster);
  json.field_if_set("blocksareclusters", bounds.blocks_are_clusters).end_object();
}

}  // namespace ptxsig
