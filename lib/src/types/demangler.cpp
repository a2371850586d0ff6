#include "types/demangler.hpp"

#include <charconv>

#include "support/text.hpp"
#include "types/builtin_types.hpp"
#include "types/name.hpp"
#include "types/type.hpp"

// The one function that LLVM's header leaves to its library. With it here, nothing of LLVM is linked, and the build can
// rename the namespace so that a program's own LLVM does not clash.
// <discriminator> ::= _ <digit> | __ <number> _
const char* ptxsig_llvm::itanium_demangle::parse_discriminator(const char* first, const char* last) {
  const std::string_view text(first, last);
  if (text.size() >= 2 && text[0] == '_' && ptxsig::is_digit(text[1])) return first + 2;
  const std::size_t end = text.starts_with("__") ? text.find_first_not_of("0123456789", 2) : std::string_view::npos;
  return end != std::string_view::npos && text[end] == '_' ? first + end + 1 : first;
}

namespace ptxsig::cxx {
namespace {

// nvcc puts entities of internal linkage in a namespace `_INTERNAL_<hash>` that the source does not have.
void remove_internal_scopes(std::string& name) {
  for (std::size_t at = 0; (at = name.find("_INTERNAL_", at)) != std::string::npos;) {
    std::size_t end = at;
    while (end < name.size() && is_word_char(name[end])) ++end;
    if ((at == 0 || !is_word_char(name[at - 1])) && name.compare(end, 2, "::") == 0) {
      name.erase(at, end + 2 - at);
    } else {
      at = end;
    }
  }
}

// LLVM keeps most members private, and shows them only all together.
template <class Wanted, class T>
Wanted part_of(const Node* node, bool takes_first) {
  std::optional<Wanted> found;
  const auto consider = [&](const auto& part) {
    if constexpr (std::is_convertible_v<decltype(part), Wanted>) {
      if (!found || !takes_first) found = part;
    }
  };
  static_cast<const T*>(node)->match([&](const auto&... parts) { (consider(parts), ...); });
  return *found;
}

template <class T>
const Node* child_of(const Node* node) {
  return part_of<const Node*, T>(node, true);
}

template <class T>
itanium::NodeArray list_of(const Node* node) {
  return part_of<itanium::NodeArray, T>(node, true);
}

Name number_name(std::string_view mangled) {
  const bool is_negative = mangled.starts_with('n');
  return {.kind = Name::Kind::number,
          .word = is_negative ? '-' + std::string(mangled.substr(1)) : std::string(mangled)};
}

}  // namespace

Demangler& Demangler::instance() {
  thread_local Demangler demangler;
  return demangler;
}

const Node* Demangler::parse(std::string_view mangled) {
  names_.clear();
  parser_.start(mangled);
  const Node* root = parser_.parse();
  return parser_.ASTAllocator.past_limit() ? nullptr : root;
}

void Demangler::use(DataModel model) {
  if (std::exchange(model_, model) == model) return;
  types_by_spelling_ = {};
  pointers_by_pointee_ = {};
}

std::string_view Demangler::printed(const Node* node) {
  if (const auto* word = node_as<itanium::NameType>(node); word != nullptr && !facts_of(node).is_per_build) {
    return word->getName();
  }
  out_.setCurrentPosition(0);
  node->print(out_);
  const std::string_view text(out_.getBuffer() != nullptr ? out_.getBuffer() : "", out_.getCurrentPosition());
  if (!facts_of(node).is_per_build) return text;
  remove_internal_scopes(cleaned_ = text);
  return cleaned_;
}

NameRef Demangler::name_of(const Node* node) {
  // What a pack stands for depends on the element that is being expanded.
  if (facts_of(node).pack_size != 0) return parse_name(printed(node), true);
  if (facts_of(node).name_number == 0) {
    NameRef name = make_name(new_name(node));
    names_.push_back(std::move(name));
    facts_of(node).name_number = static_cast<std::uint32_t>(names_.size());
  }
  return names_[facts_of(node).name_number - 1];
}

Name Demangler::new_name(const Node* node) {
  Name name;
  switch (node->getKind()) {
    case Node::KNameType:
      return {.word = std::string(node->getBaseName())};
    case Node::KAbiTagAttr:
      return new_name(child_of<itanium::AbiTagAttr>(node));
    case Node::KNestedName:
      name = new_name(node_as<itanium::NestedName>(node)->Name);
      name.scope = as_scope(name_of(node_as<itanium::NestedName>(node)->Qual));
      return name;
    case Node::KNameWithTemplateArgs: {
      const auto* instance = node_as<itanium::NameWithTemplateArgs>(node);
      name = new_name(instance->Name);
      add_arguments(list_of<itanium::TemplateArgs>(instance->TemplateArgs), name.arguments.emplace());
      return name;
    }
    case Node::KPointerType:
      if (node->hasRHSComponent(out_)) break;
      name = *name_of(child_of<itanium::PointerType>(node));
      name.suffix += '*';
      return name;
    case Node::KQualType:
      if (node->hasRHSComponent(out_) || node_as<itanium::QualType>(node)->getQuals() != itanium::QualConst) break;
      name = *name_of(child_of<itanium::QualType>(node));
      name.suffix += "const";
      return name;
    case Node::KIntegerLiteral:
      return number_name(part_of<std::string_view, itanium::IntegerLiteral>(node, false));
    case Node::KEnumLiteral:
      return number_name(part_of<std::string_view, itanium::EnumLiteral>(node, false));
    default:
      break;
  }
  // Arrays, functions, lambdas and expressions are kept as they are spelled.
  return *parse_name(printed(node), true);
}

void Demangler::add_arguments(itanium::NodeArray nodes, std::vector<NameRef>& arguments) {
  for (const Node* node : nodes) {
    if (node->getKind() == Node::KTemplateArgumentPack) {
      add_arguments(list_of<itanium::TemplateArgumentPack>(node), arguments);
    } else if (node->getKind() != Node::KParameterPackExpansion) {  // Only an empty pack's gets here.
      arguments.push_back(name_of(node));
    }
  }
}

std::vector<TypeRef> Demangler::types_of(itanium::NodeArray params) {
  std::vector<TypeRef> types;
  types.reserve(params.size());
  for (const Node* param : params) {
    if (const auto* expansion = node_as<itanium::ParameterPackExpansion>(param)) {
      expand(expansion->getChild(), types);
    } else {
      types.push_back(type_of(param));
    }
  }
  return types;
}

// Printing a pattern is how LLVM finds the length of the pack inside it.
void Demangler::expand(const Node* pattern, std::vector<TypeRef>& types) {
  const itanium::ScopedOverride outer_index(out_.CurrentPackIndex, no_pack);
  const itanium::ScopedOverride outer_length(out_.CurrentPackMax, no_pack);
  printed(pattern);
  const unsigned length = out_.CurrentPackMax == no_pack ? 0 : out_.CurrentPackMax;
  for (out_.CurrentPackIndex = 0; out_.CurrentPackIndex < length; ++out_.CurrentPackIndex) {
    types.push_back(type_of(pattern));
  }
}

// Passes through packs and qualifiers.
const Node* Demangler::unwrapped(const Node* node, bool& is_const) {
  for (;;) {
    if (node->getKind() == Node::KParameterPack) node = node->getSyntaxNode(out_);
    const auto* qualified = node_as<itanium::QualType>(node);
    if (qualified == nullptr) return node;
    is_const = is_const || (qualified->getQuals() & itanium::QualConst) != 0;
    node = qualified->getChild();
  }
}

TypeRef Demangler::pointer_type(const Node* pointee) {
  bool is_const = false;
  pointee = unwrapped(pointee, is_const);
  while (pointee->getKind() == Node::KReferenceType) {
    pointee = unwrapped(child_of<itanium::ReferenceType>(pointee), is_const);
  }
  for (const Node* inner = pointee; inner->getKind() == Node::KArrayType;) {
    inner = unwrapped(child_of<itanium::ArrayType>(inner), is_const);
  }
  const TypeRef type = type_of(pointee);
  TypeRef& pointer =
      pointers_by_pointee_[(std::hash<TypeRef>()(type) + (is_const ? 1 : 0)) % pointers_by_pointee_.size()];
  if (!pointer || pointer->element != type.get() || pointer->read_only != is_const) {
    pointer = pointer_to(type, is_const, model_.pointer_size);
  }
  return pointer;
}

TypeRef Demangler::array_type(const Node* array) {
  TypeRef type;
  node_as<itanium::ArrayType>(array)->match([&](const Node* element, const Node* dimension) {
    const std::string digits = dimension != nullptr ? print(dimension) : "0";
    std::uint64_t count = 0;
    const bool is_number = std::from_chars(digits.data(), digits.data() + digits.size(), count).ec == std::errc();
    type = is_number ? array_of(type_of(element), count) : alias_type(print(array));
  });
  return type;
}

TypeRef Demangler::function_type(const Node* function) {
  const TypeRef result = type_of(child_of<itanium::FunctionType>(function));
  return function_of(result, types_of(list_of<itanium::FunctionType>(function)), Evidence::symbol);
}

TypeRef Demangler::class_or_builtin_type(const Node* node, std::string_view name) {
  Remembered& known = types_by_spelling_[std::hash<std::string_view>()(name) % types_by_spelling_.size()];
  if (known.type && known.spelling == name) return known.type;
  known = {std::string(name), builtin_type(name, model_)};
  if (name == "std::nullptr_t") known.type = pointer_to(builtin_type("void"), false, model_.pointer_size);
  if (!known.type) known.type = named_type(known.spelling, name_of(node), Evidence::symbol);
  return known.type;
}

TypeRef Demangler::type_of(const Node* node) {
  bool is_const = false;
  node = unwrapped(node, is_const);
  switch (node->getKind()) {
    case Node::KPointerType:
      return pointer_type(child_of<itanium::PointerType>(node));
    case Node::KReferenceType:
      return pointer_type(child_of<itanium::ReferenceType>(node));
    case Node::KArrayType:
      return array_type(node);
    case Node::KFunctionType:
      return function_type(node);
    case Node::KNameType:
    case Node::KNestedName:
    case Node::KNameWithTemplateArgs:
    case Node::KBinaryFPType:
    case Node::KLocalName:
    case Node::KAbiTagAttr:
    case Node::KSpecialSubstitution:
      if (!facts_of(node).is_dependent) return class_or_builtin_type(node, printed(node));
      [[fallthrough]];
    default:
      return alias_type(print(node));
  }
}

}  // namespace ptxsig::cxx
