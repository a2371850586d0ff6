#include "types/demangle.hpp"

#include <charconv>

#include "support/text.hpp"
#include "types/demangler.hpp"
#include "types/name.hpp"
#include "types/stable_name.hpp"

namespace ptxsig::cxx {
namespace {

// Null where it is no C++ symbol.
const Node* parse_symbol(std::string_view symbol) {
  return symbol.starts_with("_Z") ? Demangler::instance().parse(symbol) : nullptr;
}

const Node* name_node(const Node* root) {
  const auto* function = node_as<itanium::FunctionEncoding>(root);
  return function != nullptr ? function->getName() : root;
}

}  // namespace

std::string_view without_static_prefix(std::string_view symbol) {
  constexpr std::string_view prefix = "__nv_static_";
  if (!symbol.starts_with(prefix)) return symbol;
  std::size_t length = 0;
  const char* digits_end = std::from_chars(symbol.data() + prefix.size(), symbol.data() + symbol.size(), length).ptr;
  const std::size_t start = static_cast<std::size_t>(digits_end - symbol.data()) + 2;
  return length < symbol.size() && start + length < symbol.size() ? symbol.substr(start + length) : symbol;
}

std::optional<Demangled> demangle(std::string_view symbol, DataModel model) {
  if (!is_plain(symbol) && valid_utf8(symbol) != symbol) return std::nullopt;  // No identifier, and no text.
  const Node* root = parse_symbol(without_static_prefix(symbol));
  if (root == nullptr) return std::nullopt;
  Demangler& demangler = Demangler::instance();
  demangler.use(model);
  Demangled result{demangler.print(name_node(root)), std::nullopt};
  if (const auto* function = node_as<itanium::FunctionEncoding>(root)) {
    result.params = demangler.types_of(function->getParams());
  }
  return result;
}

TypeRef demangle_type(std::string_view mangled, DataModel model) {
  Demangler& demangler = Demangler::instance();
  demangler.use(model);
  const Node* root = demangler.parse(mangled);
  return root != nullptr ? demangler.type_of(root) : nullptr;
}

std::string demangled_name(std::string_view symbol) {
  symbol = without_static_prefix(symbol);
  const Node* root = parse_symbol(symbol);
  return root != nullptr ? Demangler::instance().print(name_node(root)) : std::string(symbol);
}

NameRef structured_name(std::string_view symbol) {
  symbol = without_static_prefix(symbol);
  const Node* root = parse_symbol(symbol);
  return root != nullptr ? Demangler::instance().name_of(name_node(root)) : make_name({.word = std::string(symbol)});
}

std::string_view base_name(std::string_view symbol) {
  symbol = without_static_prefix(symbol);
  const Node* root = parse_symbol(symbol);
  if (root == nullptr) return symbol;
  const Node* name = name_node(root);
  while (const auto* local = node_as<itanium::LocalName>(name)) name = name_node(local->Entity);
  return name->getBaseName();
}

std::string stable_symbol(std::string_view symbol) {
  symbol = without_static_prefix(symbol);
  const Node* root = parse_symbol(symbol);
  if (root == nullptr) return std::string(symbol);
  if (facts_of(root).is_per_build) return {};
  std::string stable;
  const char* from = symbol.data();
  for (const char* mark : Demangler::instance().internal_marks()) {
    if (mark < from) continue;
    stable.append(from, mark);
    from = mark + 1;
  }
  return stable.append(from, symbol.data() + symbol.size());
}

std::string stable_declaration(std::string_view symbol) {
  const Node* root = parse_symbol(without_static_prefix(symbol));
  return root != nullptr ? stable_name(Demangler::instance().print(root)) : std::string(symbol);
}

}  // namespace ptxsig::cxx
