#include <algorithm>

#include "checks/lock/type_writer.hpp"
#include "ptxsig/json.hpp"
#include "ptxsig/parallel.hpp"
#include "support/text.hpp"

// Writes a lock file, with one parameter or variable to a line.
namespace ptxsig {
namespace {

void write_codes(JsonWriter& json, std::span<const Code> codes) {
  json.key("architectures").begin_array();
  for (const Code& code : codes) json.value(code.name());
  json.end_array();
}

void write_param(JsonWriter& json, const Param& param, const TypeWriter& types) {
  types.write_use(json.begin_object().field_if_set("name", param.name), *param.type, param.evidence);
  if (param.align != param.type->align) json.field_or_null("aligned", param.align);
  json.field_if_set("unused", param.access.is_unused).field_if_set("written", param.access.is_written);
  json.field_if_set("access_align", param.access.align).field_if_set("stride", param.access.stride);
  json.key("evidence").literal(to_string(param.evidence)).end_object();
}

std::string kernel_text(const KernelContract& kernel, const ModuleContract& module, const TypeWriter& types,
                        JsonWriter& json) {
  json.restart();
  json.begin_object().field("name", kernel.name).field_if_set("symbol", kernel.symbol);
  json.field_if_set("declaration", kernel.declaration).field_if_set("unit", kernel.unit);
  if (kernel.model.host != Host::linux_gnu) json.key("host").literal(to_string(kernel.model.host));
  if (kernel.codes != module.codes) write_codes(json, kernel.codes);
  write_bounds(json, kernel.bounds);
  if (!kernel.recorded_layouts.empty()) {
    json.key("layouts").begin_array();
    for (const RecordedLayout& layout : kernel.recorded_layouts) {
      json.begin_object().key("gpus").begin_array();
      for (const Arch gpu : layout.gpus) json.value(to_string(gpu));
      json.end_array().array_field("offsets", layout.offsets).end_object();
    }
    json.end_array();
  }
  json.key("params").begin_array();
  for (const Param& param : kernel.params) write_param(json.line(8), param, types);
  if (!kernel.params.empty()) json.closing_line(6);
  return std::string(json.end_array().end_object().text());
}

// In pieces, so that the kernels, which are nearly all of a lock file, are copied only once more.
struct ModuleText {
  std::string head;
  std::vector<std::string> kernels;
  std::string tail;
};

ModuleText module_text(const ModuleContract& module, const TypeWriter& types) {
  JsonWriter json;
  ModuleText text;
  text.kernels.reserve(module.kernels.size());
  for (const KernelContract& kernel : module.kernels) text.kernels.push_back(kernel_text(kernel, module, types, json));
  // Sorting the text, which starts with the name, also orders kernels that differ only further on.
  std::ranges::sort(text.kernels);

  json.restart();
  json.begin_object().field("path", module.path).field_if_set("version", to_string(module.version));
  json.field_if_set("address_size", module.address_size);
  write_codes(json, module.codes);
  text.head = json.line(4).key("kernels").begin_array().text();

  json.restart();
  json.closing_line(4).end_array().line(4).key("variables").begin_array();
  for (const VariableContract& variable : module.variables) {
    json.line(6).begin_object().field("name", variable.name).field("space", to_string(variable.space));
    json.field_if_set("managed", variable.is_managed).field("size", variable.size).field_if_set("unit", variable.unit);
    if (variable.type) {
      types.write_use(json.key("holds").begin_object(), *variable.type, Evidence::ptx);
      json.end_object();
    }
    json.end_object();
  }
  text.tail = json.closing_line(4).end_array().end_object().text();
  return text;
}

}  // namespace

std::string write_lock(const ContractData& contract) {
  const TypeWriter types(contract);
  std::vector<ModuleText> modules(contract.modules.size());
  parallel_for(modules.size(),
               [&](std::size_t i, std::size_t /*worker*/) { modules[i] = module_text(contract.modules[i], types); });
  JsonWriter head;
  types.write_table(head.begin_object().field("ptxsig_lock", lock_format));
  std::string text(head.key("modules").begin_array().text());
  constexpr std::size_t longest_separator = 8;
  std::size_t size = text.size() + longest_separator;
  for (const ModuleText& module : modules) {
    size += longest_separator + module.head.size() + module.tail.size();
    for (const std::string& kernel : module.kernels) size += longest_separator + kernel.size();
  }
  text.reserve(size);
  for (const ModuleText& module : modules) {
    text.append(&module == modules.data() ? "\n  " : ",\n  ").append(module.head);
    for (const std::string& kernel : module.kernels)
      text.append(&kernel == module.kernels.data() ? "\n      " : ",\n      ").append(kernel);
    text.append(module.tail);
  }
  text.append("\n]}\n");
  return text;
}

}  // namespace ptxsig
