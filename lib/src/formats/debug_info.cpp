#include "formats/debug_info.hpp"

#include <algorithm>

#include "formats/dwarf/elf_sections.hpp"
#include "formats/ptx/debug_sections.hpp"
#include "ptxsig/error.hpp"
#include "support/log.hpp"
#include "types/builtin_types.hpp"
#include "types/demangle.hpp"

namespace ptxsig {
namespace {

using dwarf::Attribute;
using dwarf::Node;
using dwarf::Tag;

std::string_view symbol_of(Node node) {
  for (const Attribute attribute : {Attribute::mips_linkage_name, Attribute::linkage_name}) {
    if (const std::string_view symbol = node.text(attribute); !symbol.empty()) return symbol;
  }
  return node.name();
}

// Device code has no wider float than a double, though DWARF gives a `long double` the host's size.
bool is_long_double(Node type, const DeclaredParam& slot) {
  const bool is_wider = type.number(Attribute::byte_size) > sizeof(double) && slot.size == sizeof(double);
  return is_wider && type.tag() == Tag::base_type && type.name().ends_with("double");
}

bool fills(Node param, const DeclaredParam& slot, DataModel model) {
  const Node type = dwarf::plain(param.type());
  const std::uint64_t size =
      dwarf::is_pointer(type) ? model.pointer_size : type.number(Attribute::byte_size).value_or(0);
  if (size != slot.size && !is_long_double(type, slot)) return false;
  const bool is_passed_as_bytes = dwarf::is_class(type) || slot.size > sizeof(std::uint64_t);
  return slot.type.type_class == PtxClass::unrecorded || slot.is_scalar() != is_passed_as_bytes;
}

// The parameter for each slot, or none. nvcc leaves out a class that is passed by value and never used, if it is large
// or a `__grid_constant__`. So a parameter's slot is certain only where the first that it can have is also the last.
std::vector<Node> params_by_slot(Node function, std::span<const DeclaredParam> slots, DataModel model) {
  std::vector<Node> params = function.children();
  std::erase_if(params, [](Node child) { return child.tag() != Tag::formal_parameter; });
  const bool is_from_nvcc = function.unit().text(Attribute::producer).starts_with("lgenfe");
  if (params.size() != slots.size() && !is_from_nvcc) return {};

  std::vector<std::size_t> first_slots;
  for (std::size_t slot = 0; slot < slots.size() && first_slots.size() < params.size(); ++slot) {
    if (fills(params[first_slots.size()], slots[slot], model)) first_slots.push_back(slot);
  }
  if (first_slots.size() < params.size()) return {};
  std::vector<Node> by_slot(slots.size());
  for (std::size_t slot = slots.size(), open = params.size(); open > 0; --slot) {
    if (!fills(params[open - 1], slots[slot - 1], model)) continue;
    --open;
    if (first_slots[open] == slot - 1) by_slot[slot - 1] = params[open];
  }
  return by_slot;
}

// A kernel's entry in the tree.
struct Function {
  const Entry* entry;
  Node node;
  std::vector<Node> params;  // By slot.
};

class InfoReader {
 public:
  InfoReader(const Image& image, dwarf::TypeReader& types, const SourceFiles& files) : types_(types), files_(files) {
    for (const Entry& entry : image.entries) entries_.emplace(entry.symbol, &entry);
    for (const Variable& variable : image.variables) {
      if (variable.space != Space::shared && !is_toolkit_variable(variable.symbol))
        sizes_.emplace(variable.symbol, variable.size);
    }
  }

  DebugInfo read(const dwarf::Tree& tree) && {
    std::vector<Node> variables;
    for (std::uint32_t i = 0; i < tree.size(); ++i) {
      const Node node = tree[i];
      if (node.tag() == Tag::subprogram && !node.number(Attribute::declaration)) find_function(node);
      // A kernel's own variables are not the module's, whatever their names.
      if (node.tag() == Tag::subprogram) i = node.last_descendant();
      if (node.tag() == Tag::variable) variables.push_back(node);
    }
    for (const Function& function : functions_) add_kernel(function);
    for (const Node variable : variables) add_variable(variable);
    return std::move(info_);
  }

 private:
  [[nodiscard]] Location location_of(Node node) const {
    const auto file = files_.find(node.number(Attribute::decl_file).value_or(0));
    if (file == files_.end()) return {};
    return {file->second, static_cast<std::uint32_t>(node.number(Attribute::decl_line).value_or(0)), 1};
  }

  // Also learns what the symbol and the declarations add about the classes, which must come before any is read.
  void find_function(Node node) {
    const auto found = entries_.find(symbol_of(node));
    if (found == entries_.end()) return;
    const Entry& entry = *found->second;
    entries_.erase(found);
    std::vector<Node> params = params_by_slot(node, entry.params, types_.model());
    if (params.size() != entry.params.size() || std::ranges::any_of(entry.params, &DeclaredParam::hidden)) return;

    const auto demangled = cxx::demangle(entry.symbol, types_.model());
    const bool has_names = demangled && demangled->params && demangled->params->size() == params.size();
    for (std::size_t i = 0; i < params.size(); ++i) {
      if (!params[i]) continue;
      if (has_names) types_.learn_name(params[i].type(), *(*demangled->params)[i]);
      if (entry.params[i].align != 0) types_.learn_alignment(params[i].type(), entry.params[i].align);
    }
    functions_.push_back({&entry, node, std::move(params)});
  }

  void add_kernel(const Function& function) {
    DebugKernel& kernel = info_.kernels[function.entry->symbol];
    kernel.location = location_of(function.node);
    std::unordered_map<std::string_view, std::size_t> uses;
    for (std::size_t i = 0; i < function.params.size(); ++i) {
      const Node node = function.params[i];
      const DeclaredParam& slot = function.entry->params[i];
      Param& param = kernel.params.emplace_back(Param{.size = slot.size, .align = slot.align});
      kernel.locations.push_back(node ? location_of(node) : kernel.location);
      if (!node) continue;
      // The members of a pack share a name.
      if (uses[node.name()]++ == 0) param.name = valid_utf8(node.name());
      param.type = is_long_double(dwarf::plain(node.type()), slot) ? cxx::builtin_type("long double")
                                                                   : types_.value(node.type());
      param.evidence = types_.evidence();
    }
  }

  void add_variable(Node node) {
    const auto found = sizes_.find(symbol_of(node));
    if (found == sizes_.end() || !node.type()) return;
    TypeRef type = types_.value(node.type());
    if (type->size == found->second && type->size != 0)
      info_.variables.try_emplace(std::string(found->first), DebugVariable{std::move(type), location_of(node)});
  }

  dwarf::TypeReader& types_;
  const SourceFiles& files_;
  std::unordered_map<std::string_view, const Entry*> entries_;  // Those that have not been found yet.
  std::unordered_map<std::string_view, std::uint64_t> sizes_;   // Of the variables.
  std::vector<Function> functions_;
  DebugInfo info_;
};

DebugInfo read_sections(const Image& image, const dwarf::Sections& sections) {
  const dwarf::Tree tree(sections);
  dwarf::TypeReader types(tree, {.pointer_size = static_cast<std::uint8_t>(image.address_size == 32 ? 4 : 8)},
                          Evidence::debug);
  return read_debug_info(image, tree, types);
}

}  // namespace

DebugInfo read_debug_info(const Image& image, const dwarf::Tree& tree, dwarf::TypeReader& types,
                          const SourceFiles& files) {
  return InfoReader(image, types, files).read(tree);
}

DebugSource::DebugSource(DebugInfo info) : is_own_(false) {
  std::call_once(has_been_read_, [&] { info_ = std::move(info); });
}

const DebugInfo& DebugSource::info(const Image& image) const {
  std::call_once(has_been_read_, [&] {
    const Bytes content = image.content();
    try {
      info_ = image.kind == ImageKind::ptx
                  ? read_sections(image, ptx::assemble_debug_sections(content.view, directives_).views())
                  : read_sections(image, dwarf::ElfSections(content.view).views());
    } catch (const Error& error) {
      log_step("{}: passing over the debug information: {}", image.source, error.what());
    }
  });
  return info_;
}

const DebugKernel* debug_kernel(const Image& image, const Entry& entry) {
  if (!image.debug) return nullptr;
  const DebugInfo& info = image.debug->info(image);
  const auto found = info.kernels.find(entry.symbol);
  return found != info.kernels.end() ? &found->second : nullptr;
}

}  // namespace ptxsig
