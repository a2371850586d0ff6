#include "checks/lock/type_writer.hpp"

#include <algorithm>
#include <tuple>

#include "ptxsig/json.hpp"
#include "support/text.hpp"
#include "types/stable_name.hpp"
#include "types/type.hpp"

namespace ptxsig {
namespace {

constexpr std::size_t member_indent = 4;

bool stands_in_table(const Type& type) {
  if (type.is_defined) return true;
  return type.is_named() && !has_own_evidence(type) && type.kind != Kind::pointer && type.kind != Kind::array;
}

// An unnamed type goes by its first member, which other types' coming and going does not change.
std::string label_of(const Type& type) {
  std::string label = cxx::stable_name(type.name);
  if (label.empty())
    label = fmt::format("{{{}...}}", type.fields.empty() || type.is_partial() ? "" : type.fields.front().name + ", ");
  return replaced(valid_utf8(label), "#", "_");
}

}  // namespace

TypeWriter::TypeWriter(const ContractData& contract) {
  for (const ModuleContract& module : contract.modules) {
    for (const KernelContract& kernel : module.kernels) {
      for (const Param& param : kernel.params) find_entries(*param.type);
    }
    for (const VariableContract& variable : module.variables) {
      if (variable.type) find_entries(*variable.type);
    }
  }
  // The list grows as it is walked, and so a long chain of types takes no stack.
  for (std::size_t i = 0; i < in_order_.size(); ++i) {  // NOLINT(modernize-loop-convert)
    find_entries_inside(*in_order_[i]->type);
  }
  tell_apart();
}

void TypeWriter::find_entries_inside(const Type& type) {
  for (const Type* part : {type.element, type.tail}) {
    if (part != nullptr) find_entries(*part);
  }
  for (const Field& field : type.fields) find_entries(*field.type);
  for (const Type* base : type.bases) find_entries(*base);
}

void TypeWriter::find_entries(const Type& root) {
  if (!stands_in_table(root)) {
    find_entries_inside(root);
  } else if (!entries_.contains(&root)) {
    Entry& entry = entries_.emplace(&root, Entry{&root, label_of(root)}).first->second;
    entry.key = entry.label;
    in_order_.push_back(&entry);
  }
}

// All types of one name start out as one. Those whose definitions differ are split, which may make the definitions that
// use them differ, until nothing changes. That ends on cycles too, and the order in which types were found plays no
// part.
void TypeWriter::tell_apart() {
  const auto identity = [](const Entry* entry) { return std::tie(entry->label, entry->ordinal, entry->text); };
  JsonWriter json;
  for (bool has_split = true; has_split;) {
    for (Entry* entry : in_order_) {
      json.restart();
      const std::string name = cxx::stable_name(entry->type->name);
      json.begin_object();
      if (name != entry->key) json.field_or_null("type", name);
      write_definition(json, *entry->type, Evidence::ptx);
      entry->text = json.end_object().text();
    }
    std::ranges::sort(in_order_, {}, identity);
    std::vector<std::size_t> ordinals(in_order_.size());
    for (std::size_t i = 1; i < in_order_.size(); ++i) {
      if (in_order_[i]->label != in_order_[i - 1]->label) continue;
      ordinals[i] = ordinals[i - 1] + (identity(in_order_[i]) != identity(in_order_[i - 1]) ? 1 : 0);
    }
    has_split = !std::ranges::equal(in_order_, ordinals, {}, &Entry::ordinal);
    for (std::size_t i = 0; i < in_order_.size(); ++i) {
      Entry& entry = *in_order_[i];
      entry.ordinal = ordinals[i];
      entry.key = entry.ordinal == 0 ? entry.label : fmt::format("{}#{}", entry.label, entry.ordinal + 1);
    }
  }
  in_order_.erase(std::ranges::unique(in_order_, {}, &Entry::key).begin(), in_order_.end());
}

void TypeWriter::write_table(JsonWriter& json) const {
  json.key("types").begin_object();
  for (const Entry* entry : in_order_) json.line(2).text_key(entry->key).raw(entry->text);
  json.closing_line(0).end_object();
}

void TypeWriter::write_use(JsonWriter& json, const Type& type, Evidence context) const {
  if (stands_in_table(type)) {
    json.field("type", entries_.at(&type).key);
  } else {
    write_definition(json.field_or_null("type", cxx::stable_name(type.name)), type, context);
  }
}

void TypeWriter::write_part(JsonWriter& json, const Type& type, Evidence context) const {
  write_use(json.begin_object(), type, context);
  json.end_object();
}

void TypeWriter::write_definition(JsonWriter& json, const Type& type, Evidence context) const {
  write_type_facts(json, type);
  if (has_own_evidence(type)) {
    if (type.evidence != context) json.key("from").literal(to_string(type.evidence));
    context = type.evidence;
    const std::string full_name = type.identity && type.evidence >= Evidence::source ? to_string(*type.identity) : "";
    if (!full_name.empty() && full_name != cxx::stable_name(type.name)) json.field("full_name", full_name);
    json.field_if_set("short_name", !full_name.empty() && !type.identity->is_complete);
  }
  if (type.element != nullptr)
    write_part(type.kind == Kind::pointer ? json.key("pointee") : json.key("element"), *type.element, context);
  if (type.tail != nullptr) write_part(json.key("tail"), *type.tail, context);
  if (!type.bases.empty()) {
    json.key("bases").begin_array();
    for (const Type* base : type.bases) write_part(json, *base, context);
    json.end_array();
  }
  if (type.kind == Kind::function) {
    json.key("params").begin_array();
    for (const Field& param : type.fields) write_part(json, *param.type, context);
    json.end_array();
  } else if (type.is_defined && type.role == Role::enumeration) {
    json.key("enumerators").begin_array();
    for (const auto& [name, value] : type.enumerators)
      json.line(member_indent).begin_object().field("name", name).field("value", value).end_object();
    json.closing_line(2).end_array();
  } else if (type.is_defined) {
    json.key("fields").begin_array();
    for (const Field& field : type.fields) {
      write_field_place(json.line(member_indent).begin_object(), field);
      write_use(json, *field.type, context);
      json.end_object();
    }
    json.closing_line(2).end_array();
  }
}

}  // namespace ptxsig
