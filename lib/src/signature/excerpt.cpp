#include <algorithm>

#include "signature/compare.hpp"
#include "support/text.hpp"
#include "types/type.hpp"

// How a finding about a parameter shows its two sides.
namespace ptxsig {
namespace {

// Neighbours further from the marked parameter than this would be elided anyway.
constexpr std::size_t most_neighbours = 12;

Excerpt list_excerpt(const Side& side, std::optional<std::size_t> index) {
  Excerpt excerpt{.label = std::string(side.label), .location = {}, .text = elided(side.name, 40) + '('};
  const std::size_t first = index.value_or(0) - std::min(index.value_or(0), most_neighbours);
  const std::size_t last = std::min(side.params.size(), index.value_or(0) + most_neighbours);
  if (first > 0) excerpt.text += "..., ";
  for (std::size_t i = first; i < last; ++i) {
    if (i > first) excerpt.text += ", ";
    const std::string declaration = elided(to_string(side.params[i]), 100);
    if (i == index) {
      excerpt.mark_at = excerpt.text.size();
      excerpt.mark_size = declaration.size();
    }
    excerpt.text += declaration;
  }
  excerpt.text += last < side.params.size() ? ", ...)" : ")";
  return excerpt;
}

const DeclaredParam& declared_at(const Definition& definition, std::size_t index) {
  const std::span<const DeclaredParam> params = definition.entry->params;
  return *std::ranges::find_if(params, [&](const DeclaredParam& param) { return !param.hidden && index-- == 0; });
}

Excerpt ptx_excerpt(const Side& side, std::size_t index, Location location) {
  const DeclaredParam& declared = declared_at(*side.definition, index);
  const std::string name = declared.name.empty()
                               ? fmt::format("{}_param_{}", elided(side.definition->entry->symbol, 40), index)
                               : declared.name;
  const std::string text = declared.type.name.empty()
                               ? fmt::format("{} at offset {}", counted(declared.size, "byte"), declared.offset)
                               : fmt::format(".param {} {}", to_string(declared, declared.align), name);
  return {.label = {}, .location = std::move(location), .text = text};
}

Excerpt instruction_excerpt(const Image& image, std::uint64_t position) {
  const Bytes content = image.content();
  const std::string_view rest = content.view.substr(position, 200);
  return {.location = image.locate(position), .text = replaced(rest.substr(0, rest.find_first_of(";\n")), "\t", "")};
}

void add_fields(const Side& side, std::optional<std::size_t> index, std::vector<Excerpt>& excerpts) {
  if (!index) return;
  const Type* type = side.params[*index].type.get();
  if (type->kind == Kind::pointer && type->element) type = type->element;
  if (type->kind != Kind::structure || type->fields.empty()) return;
  constexpr std::size_t most_fields = 24;
  const auto add = [&](std::string text) {
    excerpts.push_back({.label = {}, .location = {}, .text = std::move(text)});
  };
  add(fmt::format("{}: {}, aligned to {}", elided(type->name, 60), counted(type->size, "byte"), type->align));
  for (const Field& field : std::span(type->fields).first(std::min(type->fields.size(), most_fields))) {
    add("  " + layout_line(field));
  }
  if (type->fields.size() > most_fields) add("        ...");
}

}  // namespace

Location Side::locate(std::optional<std::size_t> index) const {
  if (definition != nullptr)
    return definition->image->locate(definition->entry->position +
                                     (index ? declared_at(*definition, *index).distance : 0));
  if (prototype == nullptr) return location;
  return index && *index < prototype->locations.size() ? prototype->locations[*index] : prototype->location;
}

Finding param_finding(Rule rule, const Side& kernel, std::optional<std::size_t> kernel_index, const Side& caller,
                      std::optional<std::size_t> caller_index, std::string_view message, std::string help) {
  const std::size_t index = kernel_index.value_or(caller_index.value_or(0));
  std::string_view name = caller_index ? std::string_view(caller.params[*caller_index].name) : "";
  if (name.empty() && kernel_index) name = kernel.params[*kernel_index].name;
  const std::string title =
      rule == Rule::param_count ? shown_name(kernel.name) : argument_title(kernel.name, index, name);

  Finding finding(rule, std::string(kernel.name), fmt::format("{}: {}", title, message), kernel.locate(kernel_index),
                  std::move(help));
  finding.param = index;

  const Param* expected = kernel_index ? &kernel.params[*kernel_index] : nullptr;
  const bool shows_ptx = expected != nullptr && kernel.definition != nullptr && rule != Rule::param_count;
  if (shows_ptx) finding.excerpts.push_back(ptx_excerpt(kernel, *kernel_index, finding.location));
  if (shows_ptx && expected->evidence == Evidence::body) {
    const std::uint64_t proof = rule == Rule::param_const ? expected->access.written_at : expected->access.typed_at;
    const bool needs_proof = rule != Rule::param_size && rule != Rule::param_align && proof != 0;
    if (needs_proof)
      finding.location = finding.excerpts.emplace_back(instruction_excerpt(*kernel.definition->image, proof)).location;
  }
  if (!shows_ptx || expected->evidence != Evidence::ptx) {
    finding.excerpts.push_back(list_excerpt(kernel, kernel_index));
    if (!shows_ptx) finding.excerpts.back().location = finding.location;
    add_fields(kernel, kernel_index, finding.excerpts);
  }
  finding.excerpts.push_back(list_excerpt(caller, caller_index));
  finding.excerpts.back().location = caller.locate(caller_index);
  add_fields(caller, caller_index, finding.excerpts);
  return finding;
}

}  // namespace ptxsig
