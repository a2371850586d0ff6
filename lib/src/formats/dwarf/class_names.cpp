#include "formats/dwarf/class_names.hpp"

#include "ptxsig/limits.hpp"
#include "support/text.hpp"
#include "types/builtin_types.hpp"
#include "types/demangle.hpp"
#include "types/name.hpp"
#include "types/stable_name.hpp"
#include "types/type.hpp"

namespace ptxsig::dwarf {
namespace {

bool is_alias(Tag tag) {
  return tag == Tag::typedef_name || tag == Tag::const_type || tag == Tag::volatile_type || tag == Tag::restrict_type;
}

// Any word but a built-in type's may be a typedef, and so proves nothing.
NameRef short_identity(std::string_view text, DataModel model) {
  Name name = *cxx::parse_name(text, false, model);
  if (!name.arguments) return cxx::make_name(std::move(name));
  for (NameRef& argument : *name.arguments) {
    const bool is_plain_word = !argument->scope && !argument->arguments;
    const bool is_certain =
        argument->kind == Name::Kind::number || (is_plain_word && cxx::builtin_type(argument->word, model));
    if (!is_certain) argument = cxx::make_name({.kind = Name::Kind::unknown});
  }
  return cxx::make_name(std::move(name));
}

// A lambda's name changes with its place in the file, so it is only for people.
Type with_full_name(const std::string& name, const NameRef& identity) {
  if (cxx::cannot_be_spelled(name)) return {.name_is_alias = true, .name = cxx::stable_name(name)};
  return {.name = name, .identity = identity};
}

}  // namespace

bool is_class(Node type) noexcept {
  return type.tag() == Tag::structure_type || type.tag() == Tag::class_type || type.tag() == Tag::union_type;
}

bool is_pointer(Node type) noexcept {
  return type.tag() == Tag::pointer_type || type.tag() == Tag::reference_type ||
         type.tag() == Tag::rvalue_reference_type;
}

Node plain(Node type) {
  for (std::size_t depth = 0; is_alias(type.tag()); type = type.type()) {
    if (++depth > limits::nesting) refuse_damage("a typedef stands for itself");
  }
  return type;
}

ClassNames::ClassNames(const Tree& tree, DataModel model) : model_(model) {
  for (std::uint32_t i = 0; i < tree.size(); ++i) {
    const std::string_view name = tree[i].tag() == Tag::member ? tree[i].name() : "";
    if (name.starts_with(base_prefix)) mangled_.emplace(plain(tree[i].type()).index(), name.substr(base_prefix.size()));
  }
}

void ClassNames::learn(Node type, const Type& named) {
  type = plain(type);
  if (named.kind == Kind::pointer && is_pointer(type) && named.element != nullptr) {
    learn(type.type(), *named.element);
  } else if (named.kind == Kind::array && type.tag() == Tag::array_type) {
    learn(type.type(), without_arrays(named));
  } else if ((is_class(type) || type.tag() == Tag::enumeration_type) && named.is_named()) {
    learnt_.try_emplace(type.index(), named.name, named.identity);
  }
}

Type ClassNames::named(Node type) const {
  if (const auto learnt = learnt_.find(type.index()); learnt != learnt_.end())
    return with_full_name(learnt->second.first, learnt->second.second);

  // Enums in a scope, and classes with no name of their own, have a mangled one in its place.
  const std::string own = valid_utf8(type.name());
  std::string mangled = own.starts_with("_Z") ? own.substr(2) : "";
  if (const auto as_base = mangled_.find(type.index()); as_base != mangled_.end())
    mangled = valid_utf8(as_base->second);
  if (const TypeRef demangled = mangled.empty() ? nullptr : cxx::demangle_type(mangled, model_))
    return contains(demangled->name, "'unnamed") ? Type{} : with_full_name(demangled->name, demangled->identity);

  // nvcc numbers some anonymous unions, and spells a lambda among template arguments by its line.
  const bool is_numbered = own.starts_with("__C") && own.size() > 3 && is_digit(own[3]);
  if (own.empty() || is_numbered || contains(own, " type at line ")) return {};
  return {.name = own, .identity = short_identity(own, model_)};
}

}  // namespace ptxsig::dwarf
