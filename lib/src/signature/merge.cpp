#include "signature/merge.hpp"

#include "signature/conventions.hpp"
#include "signature/layout.hpp"
#include "signature/providers.hpp"
#include "support/text.hpp"
#include "types/demangle.hpp"
#include "types/judge.hpp"
#include "types/type.hpp"

namespace ptxsig {
namespace {

// What is known stands, and `given` fills its gaps.
TypeRef merged(const TypeRef& known, const TypeRef& given) {
  if (given->kind == Kind::opaque || given->kind == Kind::void_type) return known;
  if (known->kind == Kind::pointer && given->kind != Kind::pointer) return known;
  if (!known->is_named() || known->kind == Kind::opaque) return given;
  if (known->kind != given->kind) return known;

  if ((known->kind == Kind::pointer || known->kind == Kind::array) && given->element != nullptr) {
    const TypeRef element = merged(element_of(known), element_of(given));
    if (element.get() == known->element) return known;
    if (known->kind == Kind::array) return array_of(element, known->count);
    return pointer_to(element, known->read_only, static_cast<std::uint32_t>(known->size));
  }
  const bool is_class_or_enum = known->kind == Kind::structure || known->role == Role::enumeration;
  // A file's own debug information lacks whatever its code does not need, such as a class behind a pointer.
  const bool knows_less =
      !known->is_defined || (known->evidence == Evidence::debug && given->evidence == Evidence::source);
  const bool defines_it = is_class_or_enum && (given->is_defined || given->role == Role::polymorphic) && knows_less;
  return defines_it || (known->kind == Kind::function && given->evidence >= Evidence::source) ? given : known;
}

}  // namespace

Signature describe(const Definition& definition, Arch gpu, Host host) {
  const auto& [image, entry] = definition;
  Signature signature;
  signature.symbol = entry->symbol;
  signature.bounds = entry->bounds;
  signature.params.reserve(entry->params.size());
  for (const DeclaredParam& declared : entry->params) {
    std::vector<Param>& list = declared.hidden ? signature.hidden_params : signature.params;
    list.push_back(param_from_declaration(definition, declared));
  }

  const DataModel stated{host, static_cast<std::uint8_t>(image->address_size / 8)};
  SymbolEvidence symbol = evidence_from_symbol(entry->symbol, signature.params, stated);
  signature.name = std::move(symbol.name);
  signature.mangled = symbol.is_mangled;
  signature.model = symbol.model;
  for (std::size_t i = 0; i < symbol.types.size(); ++i) {
    Param& param = signature.params[i];
    param.type = std::move(symbol.types[i]);
    if (param.type->kind == Kind::pointer || !param.type->name_is_alias) param.evidence = Evidence::symbol;
  }

  add_evidence_from_debug_info(definition, signature.params);
  if (symbol.types.empty()) add_evidence_from_body(definition, signature.params);
  add_numba_convention(signature);
  add_triton_convention(definition, signature);
  apply_offsets(signature, definition, offsets_of(definition, gpu));
  return signature;
}

void merge(std::span<Param> known, std::span<const Param> given) {
  for (std::size_t i = 0; i < known.size(); ++i) {
    Param& param = known[i];
    // A body shows what is done with the bytes, and a declaration what they are.
    const bool is_declared_now = param.evidence == Evidence::body && given[i].type->kind != Kind::opaque;
    const TypeRef type = is_declared_now ? given[i].type : merged(param.type, given[i].type);
    const bool adds_name = !given[i].name.empty() && (param.name.empty() || param.evidence < Evidence::source ||
                                                      given[i].evidence < Evidence::source);
    const bool rests_on_body = param.evidence == Evidence::body && !is_declared_now;
    if (!rests_on_body && (adds_name || type != param.type || given[i].evidence >= Evidence::source)) {
      param.evidence = std::max(param.evidence, given[i].evidence);
    }
    if (adds_name) param.name = given[i].name;
    param.type = type;
  }
}

void carry_over(Signature& signature, const Signature& from) {
  if (!std::ranges::equal(signature.params, from.params, {}, &Param::size, &Param::size)) return;
  for (std::size_t i = 0; i < signature.params.size(); ++i) {
    const Param& known = from.params[i];
    if (known.evidence < Evidence::prototype) continue;
    // Each build's debug information is its own.
    if (signature.params[i].evidence == Evidence::debug && Judge().params(signature.params[i], known).is_different())
      continue;
    signature.params[i].name = known.name;
    signature.params[i].type = known.type;
    signature.params[i].evidence = known.evidence;
  }
}

std::string source_name(std::string_view symbol) { return cxx::demangled_name(symbol); }

std::string to_string(const Signature& signature) {
  const auto spell = [](const Param& param) { return to_string(param); };
  return fmt::format("{}({})", signature.name, joined(signature.params, ", ", spell));
}

}  // namespace ptxsig
