#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "formats/listing.hpp"
#include "formats/table.hpp"
#include "ptxsig/parallel.hpp"
#include "ptxsig/text.hpp"
#include "terminal.hpp"

// inspect's tables, written on all cores.
namespace ptxsig::command {
namespace {

std::string number_or(std::uint64_t number, const char* unknown) {
  return number != 0 ? std::to_string(number) : unknown;
}

// Breaks a long name after commas, so that all of it can be read.
std::string wrapped(std::string_view name, std::size_t width) {
  constexpr std::string_view indent = "    ";
  std::string text;
  for (std::size_t room = width; width != 0 && name.size() > room; room = width - indent.size()) {
    const std::size_t comma = name.rfind(", ", room - 1);
    const std::size_t length = comma != std::string_view::npos ? comma + 1 : room;
    text.append(name.substr(0, length)).append("\n").append(indent);
    name = trimmed(name.substr(length));
  }
  return text.append(name);
}

std::string facts_of(const Kernel& kernel, bool shows_architectures) {
  const LaunchBounds& bounds = kernel.signature().bounds;
  const auto size = kernel.signature().size;
  std::string facts = size ? counted(*size, "byte") : "size depends on the GPU";
  if (kernel.params().empty() && size == 0U) facts = "no parameters";
  if (kernel.definitions().front().entry->is_tile) facts += ", a Tile kernel";
  if (bounds.required_threads) facts += ", blocks of " + to_string(*bounds.required_threads);
  if (bounds.max_threads) facts += ", at most " + counted(volume(*bounds.max_threads), "thread");
  if (bounds.cluster) facts += ", clusters of " + to_string(*bounds.cluster);
  if (bounds.blocks_are_clusters) facts += ", grid in clusters";
  if (shows_architectures) facts += "; " + joined(kernel.architectures(), ", ");
  if (!kernel.unit().empty()) facts += "; unit " + printable(kernel.unit());
  return facts;
}

std::string convention_of(const Kernel& kernel) {
  const Signature& signature = kernel.signature();
  if (signature.convention == Convention::numba)
    return fmt::format("Numba: takes ({})",
                       joined(signature.arguments, ", ", [](const Argument& argument) { return argument.type; }));
  std::string text = "Triton: takes " + counted(signature.params.size() - signature.scratch_slots, "argument");
  if (signature.scratch_slots != 0)
    text += fmt::format(", then {} that may be left out", counted(signature.scratch_slots, "unused pointer"));
  if (const auto& metadata = kernel.definitions().front().image->triton)
    text += fmt::format("; {} of shared memory", counted(metadata->shared, "byte"));
  return text;
}

void add_field_rows(Table& table, const Param& param) {
  if (param.type->kind != Kind::structure) return;
  for (const Field& field : param.type->fields) {
    table << "" << fmt::format("+{}", field.offset)
          << (field.bit_width != 0 ? fmt::format(":{}", field.bit_width) : std::to_string(field.type->size));
    table << "" << "" << "" << "" << (field.name.empty() ? "" : '.' + field.name) << to_string(*field.type);
  }
}

void add_row(Table& table, std::string_view number, const Param& param) {
  table << number << (param.offset ? std::to_string(*param.offset) : "?") << std::to_string(param.size)
        << number_or(param.align, "");
  table << to_string(param.ptx, param.align) << (param.access.is_unused ? "unused" : to_string(direction(*param.type)))
        << to_string(param.evidence) << elided(param.name, 28);
  table << (param.type->name.empty() ? fmt::format("({})", to_string(*param.type)) : param.type->name);
  add_field_rows(table, param);
}

void append_kernel(std::string& text, const Kernel& kernel, bool shows_architectures, std::size_t width) {
  const Signature& signature = kernel.signature();
  text.append("\n").append(styled(wrapped(printable(signature.name), width), Style::bold)).append("\n");
  if (signature.symbol != signature.name) {
    text.append("  ")
        .append(styled(printable(width == 0 ? std::string(signature.symbol) : elided(signature.symbol, width - 2)),
                       Style::dim))
        .append("\n");
  }
  text.append("  ").append(facts_of(kernel, shows_architectures)).append("\n");
  if (signature.convention != Convention::cuda) text.append("  ").append(printable(convention_of(kernel))).append("\n");
  Table table{">#", ">offset", ">size", ">align", "ptx", "direction", "evidence", "name", "type"};
  for (std::size_t i = 0; i < signature.params.size(); ++i) add_row(table, std::to_string(i + 1), signature.params[i]);
  for (const Param& param : signature.hidden_params) add_row(table, "hidden", param);
  if (!signature.params.empty() || !signature.hidden_params.empty()) table.append_to(text, width);
  for (const FamilyLayout& layout : signature.layouts) {
    const std::string offsets =
        joined(layout.offsets, ", ", [](std::uint32_t offset) { return std::to_string(offset); });
    text += fmt::format("  on {:<13}  {} at offsets {}\n", layout.family, counted(layout.size, "byte"), offsets);
  }
}

std::string heading_of(const Module& module) {
  const std::span<const Image> images = module.images();
  std::string text = styled(printable(module.source()), Style::bold) + ": ";
  if (images.size() == 1) {
    const Image& image = images.front();
    text += image.kind == ImageKind::cubin ? "cubin" : "PTX";
    if (image.version) text += ' ' + to_string(image.version);
    if (image.target) text += " for " + to_string(image.target);
    if (image.address_size != 0) text += fmt::format(", {}-bit addresses", image.address_size);
  } else {
    text += counted(images.size(), "image");
    if (!images.empty()) text += fmt::format(" ({})", joined(module.architectures(), ", "));
  }
  text += fmt::format(", {}\n", counted(module.kernel_count(), "kernel"));
  for (const UnreadImage& image : module.unread_images()) {
    text += fmt::format("  not read: {}{}{}: {}\n", printable(image.member), image.target ? ", " : "",
                        to_string(image.target), image.reason);
  }
  return text;
}

void append_variables(std::string& text, const Listed& listed, std::size_t width) {
  Table table{"space", ">size", "notes", "variable"};
  std::set<std::pair<std::string_view, std::uint64_t>> shown;
  for (const Image& image : listed.module->images()) {
    for (const Variable& variable : image.variables) {
      const bool is_private = variable.space == Space::shared && variable.linkage != Linkage::external;
      if (is_private || shown.contains({variable.symbol, variable.size}) || is_toolkit_variable(variable.symbol))
        continue;
      shown.emplace(variable.symbol, variable.size);
      table << to_string(variable.space) << number_or(variable.size, "?");
      const char* const note = variable.managed ? "managed" : "";
      const TypeRef type = listed.type_of({&image, &variable});
      table << (variable.linkage == Linkage::external ? "extern" : note)
            << source_name(variable.symbol) + (type ? ": " + to_string(*type) : "");
    }
  }
  if (!shown.empty()) table.append_to(text += '\n', width);
}

// Some of one module's kernels.
struct Stretch {
  const Listed* listed;
  std::size_t first, last, count;
};

void append_stretch(std::string& text, const Stretch& stretch, const Options& options, std::size_t width) {
  const Module& module = *stretch.listed->module;
  if (stretch.first == 0) text += heading_of(module);
  for (std::size_t i = stretch.first; i < stretch.last; ++i) {
    const Kernel whole = stretch.listed->kernels ? (*stretch.listed->kernels)[i] : module.describe_kernel_at(i);
    for (const Kernel& kernel : whole.variants())
      append_kernel(text, kernel.on(options.request.gpu), module.images().size() > 1, width);
  }
  if (stretch.last == stretch.count && options.request.kernel.empty() && options.match.empty())
    append_variables(text, *stretch.listed, width);
}

}  // namespace

void print_listing_text(std::span<const Listed> listing, const Options& options) {
  constexpr std::size_t job_size = 96;  // In kernels and headings.
  std::vector<std::vector<Stretch>> jobs(1);
  std::size_t filled = 0;
  for (const Listed& listed : listing) {
    const std::size_t count = listed.kernels ? listed.kernels->size() : listed.module->kernel_count();
    if (count == 0 && (!options.request.kernel.empty() || !options.match.empty())) continue;
    for (std::size_t first = 0; first == 0 || first < count; first += job_size) {
      if (filled >= job_size) {
        jobs.emplace_back();
        filled = 0;
      }
      jobs.back().push_back({&listed, first, std::min(count, first + job_size), count});
      filled += 1 + jobs.back().back().last - first;
    }
  }
  const std::size_t width = options.wide ? 0 : terminal_width();
  std::vector<std::string> texts(worker_count());
  const auto write_job = [&](std::size_t index, std::size_t worker) -> std::string_view {
    std::string& text = texts[worker];
    text.clear();
    for (const Stretch& stretch : jobs[index]) {
      if (stretch.first == 0 && &stretch != jobs.front().data()) text += '\n';
      append_stretch(text, stretch, options, width);
    }
    return text;
  };
  parallel_in_order(jobs.size(), write_job, print);
}

}  // namespace ptxsig::command
