#include "types/demangle.hpp"

#include <charconv>
#include <cstdlib>

#include "support/text.hpp"
#include "types/mangled_tree.hpp"
#include "types/type.hpp"

// The one function that LLVM's header leaves to its library. With it here, nothing of LLVM is linked, and the build can
// rename the namespace so that a program's own LLVM does not clash.
// <discriminator> ::= _ <digit> | __ <number> _
const char* llvm::itanium_demangle::parse_discriminator(const char* first, const char* last) {
  const std::string_view text(first, last);
  if (text.size() >= 2 && text[0] == '_' && ptxsig::is_digit(text[1])) return first + 2;
  const std::size_t end = text.starts_with("__") ? text.find_first_not_of("0123456789", 2) : std::string_view::npos;
  return end != std::string_view::npos && text[end] == '_' ? first + end + 1 : first;
}

namespace ptxsig::cxx {
namespace {

// Under -rdc, nvcc prefixes a symbol of internal linkage with `__nv_static_<N>_`, N characters and `_`.
std::string_view without_static_prefix(std::string_view symbol) {
  constexpr std::string_view prefix = "__nv_static_";
  if (!symbol.starts_with(prefix)) return symbol;
  std::size_t length = 0;
  const char* digits_end = std::from_chars(symbol.data() + prefix.size(), symbol.data() + symbol.size(), length).ptr;
  const std::size_t start = static_cast<std::size_t>(digits_end - symbol.data()) + 2;
  return length < symbol.size() && start + length < symbol.size() ? symbol.substr(start + length) : symbol;
}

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

template <class T>
const T* as(const Node* node, Node::Kind kind) {
  return node->getKind() == kind ? static_cast<const T*>(node) : nullptr;
}

template <class T>
const Node* first_child(const Node* node) {
  const Node* child = nullptr;
  static_cast<const T*>(node)->match([&](const Node* first, const auto&...) { child = first; });
  return child;
}

// One for each thread, so that its memory is used again.
class Demangler {
 public:
  Demangler() = default;
  Demangler(const Demangler&) = delete;
  Demangler& operator=(const Demangler&) = delete;
  ~Demangler() { std::free(out_.getBuffer()); }

  static Demangler& instance() {
    thread_local Demangler demangler;
    return demangler;
  }

  // The whole symbol, or null.
  const Node* parse(std::string_view symbol) {
    if (!symbol.starts_with("_Z")) return nullptr;
    parser_.start(symbol);
    const Node* root = parser_.parse();
    return parser_.ASTAllocator.past_limit() ? nullptr : root;
  }

  [[nodiscard]] const std::vector<const char*>& internal_marks() const { return parser_.internal_marks(); }

  std::string print(const Node* node) {
    out_.setCurrentPosition(0);
    node->print(out_);
    std::string text(out_.getBuffer() != nullptr ? out_.getBuffer() : "", out_.getCurrentPosition());
    if (facts_of(node).is_per_build) remove_internal_scopes(text);
    return text;
  }

  std::vector<TypeRef> types_of(itanium::NodeArray params, DataModel model) {
    model_ = model;
    known_.clear();
    std::vector<TypeRef> types;
    types.reserve(params.size());
    for (const Node* param : params) {
      if (const auto* expansion = as<itanium::ParameterPackExpansion>(param, Node::KParameterPackExpansion)) {
        expand(expansion->getChild(), types);
      } else {
        types.push_back(type_of(param));
      }
    }
    return types;
  }

 private:
  static constexpr unsigned no_pack = std::numeric_limits<unsigned>::max();

  // Printing a pattern is how LLVM finds the length of the pack inside it.
  void expand(const Node* pattern, std::vector<TypeRef>& types) {
    print(pattern);
    const unsigned length = out_.CurrentPackMax == no_pack ? 0 : out_.CurrentPackMax;
    for (out_.CurrentPackIndex = 0; out_.CurrentPackIndex < length; ++out_.CurrentPackIndex) {
      known_.clear();
      types.push_back(type_of(pattern));
    }
    known_.clear();
    out_.CurrentPackIndex = out_.CurrentPackMax = no_pack;
  }

  // Passes through packs and qualifiers.
  const Node* unwrapped(const Node* node, bool& is_const) {
    for (;;) {
      if (node->getKind() == Node::KParameterPack) node = node->getSyntaxNode(out_);
      const auto* qualified = as<itanium::QualType>(node, Node::KQualType);
      if (qualified == nullptr) return node;
      is_const = is_const || (qualified->getQuals() & itanium::QualConst) != 0;
      node = qualified->getChild();
    }
  }

  TypeRef pointer_type(const Node* pointee) {
    bool is_const = false;
    pointee = unwrapped(pointee, is_const);
    while (pointee->getKind() == Node::KReferenceType) {
      pointee = unwrapped(first_child<itanium::ReferenceType>(pointee), is_const);
    }
    for (const Node* inner = pointee; inner->getKind() == Node::KArrayType;) {
      inner = unwrapped(first_child<itanium::ArrayType>(inner), is_const);
    }
    return pointer_to(type_of(pointee), is_const, model_.pointer_size);
  }

  TypeRef array_type(const itanium::ArrayType& array) {
    TypeRef type;
    array.match([&](const Node* element, const Node* dimension) {
      const std::string digits = dimension != nullptr ? print(dimension) : "0";
      std::uint64_t count = 0;
      const bool is_number = std::from_chars(digits.data(), digits.data() + digits.size(), count).ec == std::errc();
      type = is_number ? array_of(type_of(element), count) : named_type(print(&array), true);
    });
    return type;
  }

  TypeRef new_type(const Node* node) {
    switch (node->getKind()) {
      case Node::KPointerType:
        return pointer_type(first_child<itanium::PointerType>(node));
      case Node::KReferenceType:
        return pointer_type(first_child<itanium::ReferenceType>(node));
      case Node::KArrayType:
        return array_type(*static_cast<const itanium::ArrayType*>(node));
      case Node::KNameType:
      case Node::KNestedName:
      case Node::KNameWithTemplateArgs:
      case Node::KBinaryFPType:
        break;
      case Node::KLocalName:
      case Node::KAbiTagAttr:
      case Node::KSpecialSubstitution:
        return named_type(print(node), facts_of(node).is_dependent);
      default:
        return named_type(print(node), true);
    }
    std::string name = print(node);
    if (facts_of(node).is_dependent) return named_type(std::move(name), true);
    if (name == "std::nullptr_t") return pointer_to(builtin_type("void"), false, model_.pointer_size);
    TypeRef builtin = builtin_type(name, model_);
    return builtin ? builtin : named_type(std::move(name));
  }

  // LLVM names `int` and its kin by literals, so an address is enough to know one again.
  TypeRef keyword_type(std::string_view name) {
    if (parser_.is_in_symbol(name.data())) return nullptr;
    Keyword& known = keywords_[std::hash<const char*>()(name.data()) % keywords_.size()];
    if (known.name != name.data() || known.model != model_) known = {name.data(), model_, builtin_type(name, model_)};
    return known.type;
  }

  TypeRef type_of(const Node* node) {
    bool is_const = false;
    node = unwrapped(node, is_const);
    if (const auto* plain = as<itanium::NameType>(node, Node::KNameType)) {
      if (TypeRef builtin = keyword_type(plain->getName())) return builtin;
    }
    // A type that recurs in a symbol is one node.
    for (const auto& [seen, type] : known_) {
      if (seen == node) return type;
    }
    TypeRef type = new_type(node);
    constexpr std::size_t most_remembered = 64;
    if (known_.size() < most_remembered) known_.emplace_back(node, type);
    return type;
  }

  struct Keyword {
    const char* name = nullptr;
    DataModel model;
    TypeRef type;
  };

  std::array<Keyword, 67> keywords_;
  MangledParser parser_;
  itanium::OutputBuffer out_;
  DataModel model_;
  std::vector<std::pair<const Node*, TypeRef>> known_;
};

const itanium::FunctionEncoding* function_of(const Node* root) {
  return as<itanium::FunctionEncoding>(root, Node::KFunctionEncoding);
}

const Node* name_of(const Node* root) { return function_of(root) != nullptr ? function_of(root)->getName() : root; }

}  // namespace

std::optional<Demangled> demangle(std::string_view symbol, DataModel model) {
  Demangler& demangler = Demangler::instance();
  const Node* root = demangler.parse(without_static_prefix(symbol));
  if (root == nullptr) return std::nullopt;
  Demangled result{demangler.print(name_of(root)), std::nullopt};
  if (const auto* function = function_of(root)) result.params = demangler.types_of(function->getParams(), model);
  return result;
}

std::string demangled_name(std::string_view symbol) {
  symbol = without_static_prefix(symbol);
  const Node* root = Demangler::instance().parse(symbol);
  return root != nullptr ? Demangler::instance().print(name_of(root)) : std::string(symbol);
}

std::string_view base_name(std::string_view symbol) {
  symbol = without_static_prefix(symbol);
  const Node* root = Demangler::instance().parse(symbol);
  if (root == nullptr) return symbol;
  const Node* name = name_of(root);
  while (const auto* local = as<itanium::LocalName>(name, Node::KLocalName)) name = name_of(local->Entity);
  return name->getBaseName();
}

std::string stable_symbol(std::string_view symbol) {
  symbol = without_static_prefix(symbol);
  const Node* root = Demangler::instance().parse(symbol);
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
  const Node* root = Demangler::instance().parse(without_static_prefix(symbol));
  return root != nullptr ? stable_name(Demangler::instance().print(root)) : std::string(symbol);
}

std::string stable_name(std::string_view name) {
  std::string stable(name);
  // LLVM prints 'lambda0'() and 'unnamed0'; clang names some closures $_0.
  for (const std::string_view stem : {"'lambda", "'unnamed", "$_"}) {
    for (std::size_t at = 0; (at = stable.find(stem, at)) != std::string::npos;) {
      at += stem.size();
      stable.erase(at, stable.find_first_not_of("0123456789", at) - at);
    }
  }
  return stable;
}

bool is_compiler_variable(std::string_view symbol) {
  symbol = without_static_prefix(symbol);
  constexpr auto prefixes = std::to_array<std::string_view>({
      "$",        "%",          ".",       "_$_",           "_ZZ",   "_ZT",  "_ZG",          "__cuda",
      "__nv",     "__unnamed_", "__const", "__T2",          "__T3",  "__T0", "__FUNCTION__", "__PRETTY_FUNCTION__",
      "__func__", "__UDT",      "__UFT",   "__local_depot", "llvm_",
  });
  if (std::ranges::any_of(prefixes, [&](std::string_view prefix) { return symbol.starts_with(prefix); })) return true;
  if (contains(symbol, "_$_")) return true;  // LLVM's spelling of a dot, in names that it made up.
  // clang emits these for debug builds.
  if (symbol == "threadIdx" || symbol == "blockIdx" || symbol == "blockDim" || symbol == "gridDim") return true;
  // Including a toolkit header leaves function objects and tags in these namespaces.
  const std::string name = demangled_name(symbol);
  constexpr auto scopes = std::to_array<std::string_view>(
      {"cuda::std::", "cuda::ptx::", "cuda::__", "__cccl", "thrust::", "cub::", "cooperative_groups::", "std::"});
  return std::ranges::any_of(scopes, [&](std::string_view scope) { return name.starts_with(scope); });
}

}  // namespace ptxsig::cxx
