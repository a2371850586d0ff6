#include "formats/kernel_printer.hpp"

#include <fmt/core.h>

#include "ptxsig/text.hpp"
#include "terminal.hpp"

namespace ptxsig::command {
namespace {

// Breaks a long name after commas, so that all of it can be read.
void append_wrapped(std::string& text, std::string_view name, std::size_t width) {
  constexpr std::string_view indent = "    ";
  for (std::size_t room = width; width != 0 && name.size() > room; room = width - indent.size()) {
    const std::size_t comma = name.rfind(", ", room - 1);
    const std::size_t length = comma != std::string_view::npos ? comma + 1 : room;
    text.append(name.substr(0, length)).append("\n").append(indent);
    name = trimmed(name.substr(length));
  }
  text += name;
}

void append_facts(std::string& text, const Kernel& kernel, bool shows_architectures) {
  const LaunchBounds& bounds = kernel.signature().bounds;
  const auto size = kernel.signature().size;
  if (kernel.params().empty() && size == 0U) {
    text += "no parameters";
  } else {
    text += size ? counted(*size, "byte") : "size depends on the GPU";
  }
  if (kernel.definitions().front().entry->is_tile) text += ", a Tile kernel";
  if (bounds.required_threads) text += ", blocks of " + to_string(*bounds.required_threads);
  if (bounds.max_threads) text.append(", at most ").append(counted(volume(*bounds.max_threads), "thread"));
  if (bounds.cluster) text += ", clusters of " + to_string(*bounds.cluster);
  if (bounds.blocks_are_clusters) text += ", grid in clusters";
  if (shows_architectures) text.append("; ").append(joined(kernel.architectures(), ", "));
  if (!kernel.unit().empty()) text += "; unit " + printable(kernel.unit());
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

}  // namespace

void KernelPrinter::append_names(std::string& text, const Signature& signature) const {
  start_style(text, Style::bold);
  append_wrapped(text, is_plain(signature.name) ? signature.name : std::string_view(printable(signature.name)), width_);
  end_style(text);
  if (signature.symbol == signature.name) return;
  start_style(text += "\n  ", Style::dim);
  const bool fits = width_ == 0 || signature.symbol.size() <= width_ - 2;
  if (fits && is_plain(signature.symbol)) {
    text += signature.symbol;
  } else {
    text += printable(fits ? signature.symbol : elided(signature.symbol, width_ - 2));
  }
  end_style(text);
}

void KernelPrinter::add_field_rows(const Type& type) {
  for (const Field& field : type.fields) {
    table_ << "" << fmt::format("+{}", field.offset)
           << (field.bit_width != 0 ? fmt::format(":{}", field.bit_width) : std::to_string(field.type->size));
    table_ << "" << "" << "" << "" << (field.name.empty() ? "" : '.' + field.name) << to_string(*field.type);
  }
}

// Those after the parameter's number.
void KernelPrinter::add_cells(const Param& param) {
  constexpr std::size_t longest_name = 28;
  const Type& type = *param.type;
  table_.number_or(param.offset, "?") << param.size;
  table_.number_or(param.align != 0 ? std::optional(param.align) : std::nullopt, "");
  table_.literal(to_string(param.ptx, param.align));
  table_.literal(param.access.is_unused ? "unused" : to_string(direction(type))).literal(to_string(param.evidence));
  table_ << elided(param.name, longest_name);
  table_ << (type.name.empty() ? std::string_view(fmt::format("({})", to_string(type))) : type.name);
  if (type.kind == Kind::structure) add_field_rows(type);
}

void KernelPrinter::append_table(std::string& text, const Signature& signature) {
  table_.clear();
  for (std::size_t i = 0; i < signature.params.size(); ++i) {
    table_ << i + 1;
    add_cells(signature.params[i]);
  }
  for (const Param& param : signature.hidden_params) {
    table_ << "hidden";
    add_cells(param);
  }
  table_.append_to(text, width_);
}

void KernelPrinter::append(std::string& text, const Kernel& kernel, bool shows_architectures) {
  const Signature& signature = kernel.signature();
  append_names(text += '\n', signature);
  append_facts(text += "\n  ", kernel, shows_architectures);
  text += '\n';
  if (signature.convention != Convention::cuda) text.append("  ").append(printable(convention_of(kernel))).append("\n");

  if (!signature.hidden_params.empty()) {
    append_table(text, signature);
  } else if (!signature.params.empty()) {
    text += tables_.text_of(signature.params, [&](std::string& table) { append_table(table, signature); });
  }
  for (const FamilyLayout& layout : signature.layouts) {
    const std::string offsets =
        joined(layout.offsets, ", ", [](std::uint32_t offset) { return std::to_string(offset); });
    text += fmt::format("  on {:<13}  {} at offsets {}\n", layout.family, counted(layout.size, "byte"), offsets);
  }
}

}  // namespace ptxsig::command
