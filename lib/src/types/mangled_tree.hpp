#pragma once

// In a namespace of our own, so that a program can have another LLVM.
#define llvm ptxsig_llvm
#include <llvm/Demangle/ItaniumDemangle.h>
#undef llvm

#include <algorithm>
#include <cctype>
#include <charconv>
#include <memory_resource>
#include <string>
#include <vector>

#include "ptxsig/limits.hpp"

// LLVM's parser of Itanium names, made safe for hostile input, with a few facts that its tree does not keep.
namespace ptxsig::cxx {

namespace itanium = ptxsig_llvm::itanium_demangle;
using itanium::Node;

// Stored just before each node, and summed up from its children as it is made.
struct alignas(std::max_align_t) NodeFacts {
  std::uint32_t printed_size = 0;  // An upper bound; substitutions let it grow exponentially.
  std::uint32_t name_number = 0;   // For the demangler, which makes a name for each node only once.
  std::uint16_t depth = 0;
  std::uint16_t pack_size = 0;
  bool mentions_parameter = false;  // Some part was written as a template parameter.
  bool is_dependent = false;        // It is, or has a part like, `typename T::type`: not the real type's name.
  bool is_per_build = false;        // It has a hash or an ordinal that changes from one build to the next.
};

inline NodeFacts& facts_of(const Node* node) {
  return const_cast<NodeFacts*>(reinterpret_cast<const NodeFacts*>(node))[-1];
}

template <class T>
const T* node_as(const Node* node) {
  return node->getKind() == itanium::NodeKind<T>::Kind ? static_cast<const T*>(node) : nullptr;
}

class NodeArena {
 public:
  void reset() {
    memory_.release();
    past_limit_ = false;
  }

  [[nodiscard]] bool past_limit() const noexcept { return past_limit_; }

  // LLVM calls these two by name.
  void* allocateNodeArray(std::size_t count) { return memory_.allocate(count * sizeof(void*) + 1); }

  template <class T, class... Arguments>
  T* makeNode(Arguments&&... arguments) {
    constexpr std::uint64_t punctuation = 16;
    Sum sum;
    (sum.add(arguments), ...);
    if constexpr (std::is_same_v<T, itanium::ParameterPack>) sum.pack_size = std::max(sum.pack_size, sum.elements);
    if constexpr (std::is_same_v<T, itanium::ParameterPackExpansion> || std::is_same_v<T, itanium::FoldExpr> ||
                  std::is_same_v<T, itanium::SizeofParamPackExpr>) {
      sum.printed_size *= std::max<std::uint64_t>(sum.pack_size, 1);
    }
    // A pack prints one element at a time.
    if constexpr (std::is_same_v<T, itanium::ParameterPack>) sum.printed_size = sum.largest;
    sum.printed_size += punctuation;
    // A forward reference could close a cycle. Only conversion operators have them.
    past_limit_ = past_limit_ || std::is_same_v<T, itanium::ForwardTemplateReference> ||
                  sum.printed_size > limits::demangled_length || sum.depth >= limits::nesting ||
                  sum.pack_size > limits::parameter_count;

    auto* facts = new (memory_.allocate(sizeof(NodeFacts) + sizeof(T))) NodeFacts{
        .printed_size = static_cast<std::uint32_t>(std::min<std::uint64_t>(sum.printed_size, limits::demangled_length)),
        .depth = static_cast<std::uint16_t>(sum.depth + 1),
        .pack_size = static_cast<std::uint16_t>(sum.pack_size),
        .mentions_parameter = sum.mentions_parameter,
        .is_dependent = sum.is_dependent || (sum.mentions_parameter && !keeps_type_known<T>),
        .is_per_build = sum.is_per_build || std::is_same_v<T, itanium::ClosureTypeName> ||
                        std::is_same_v<T, itanium::UnnamedTypeName>,
    };
    return new (facts + 1) T(std::forward<Arguments>(arguments)...);
  }

 private:
  template <class T, class... Ts>
  static constexpr bool is_any_of = (std::is_same_v<T, Ts> || ...);

  template <class T>
  static constexpr bool keeps_type_known =
      is_any_of<T, itanium::PointerType, itanium::ReferenceType, itanium::QualType, itanium::ArrayType,
                itanium::TemplateArgs, itanium::NameWithTemplateArgs, itanium::ParameterPack,
                itanium::TemplateArgumentPack, itanium::ParameterPackExpansion, itanium::FunctionType>;

  struct Sum {
    std::uint64_t printed_size = 0, largest = 0, depth = 0, pack_size = 0, elements = 0;
    bool mentions_parameter = false, is_dependent = false, is_per_build = false;

    template <class T>
    void add(const T& argument) {
      if constexpr (std::is_convertible_v<T, const Node*>) {
        add_node(argument);
      } else if constexpr (std::is_same_v<T, itanium::NodeArray>) {
        elements = argument.size();
        for (const Node* element : argument) add_node(element);
      } else if constexpr (std::is_convertible_v<T, std::string_view>) {
        printed_size += std::string_view(argument).size();
      }
    }

    void add_node(const Node* node) {
      if (node == nullptr) return;
      const NodeFacts& facts = facts_of(node);
      printed_size += facts.printed_size;
      largest = std::max<std::uint64_t>(largest, facts.printed_size);
      depth = std::max<std::uint64_t>(depth, facts.depth);
      pack_size = std::max<std::uint64_t>(pack_size, facts.pack_size);
      mentions_parameter |= facts.mentions_parameter;
      is_dependent |= facts.is_dependent;
      is_per_build |= facts.is_per_build;
    }
  };

  std::vector<std::byte> first_block_ = std::vector<std::byte>(std::size_t{32} << 10);
  std::pmr::monotonic_buffer_resource memory_{first_block_.data(), first_block_.size()};
  bool past_limit_ = false;
};

// NOLINTBEGIN(readability-identifier-naming,misc-no-recursion): LLVM finds these methods by name.
class MangledParser : public itanium::AbstractManglingParser<MangledParser, NodeArena> {
  using Base = AbstractManglingParser;

 public:
  MangledParser() : Base(nullptr, nullptr) {}

  void start(std::string_view symbol) {
    reset(symbol.data(), symbol.data() + symbol.size());
    ForwardTemplateRefs.clear();
    OuterTemplateParams.clear();
    internal_marks_.clear();
    inner_types_.clear();
    rereadings_ = 0;
    has_own_name_ = false;
  }

  // Where the symbol has an `L` for internal linkage, which clang writes and nvcc does not.
  [[nodiscard]] const std::vector<const char*>& internal_marks() const noexcept { return internal_marks_; }

  // Every recursion of the grammar passes through one of these, or of the three after them.
// NOLINTBEGIN(bugprone-macro-parentheses): it defines a method.
#define PTXSIG_BOUNDED(method)                                  \
  template <class... Arguments>                                 \
  Node* method(Arguments... arguments) {                        \
    return bounded([&] { return Base::method(arguments...); }); \
  }
  PTXSIG_BOUNDED(parseQualifiedType)
  PTXSIG_BOUNDED(parseExpr)
  PTXSIG_BOUNDED(parseBracedExpr)

  PTXSIG_BOUNDED(parseTemplateArg)
  PTXSIG_BOUNDED(parseTemplateParamDecl)
#undef PTXSIG_BOUNDED
  // NOLINTEND(bugprone-macro-parentheses)

  template <class... Arguments>
  Node* parseEncoding(Arguments... arguments) {
    const itanium::ScopedOverride nested(encodings_, encodings_ + 1);
    return bounded([&] { return Base::parseEncoding(arguments...); });
  }

  Node* parseName(NameState* state = nullptr) {
    Node* name = bounded([&] { return Base::parseName(state); });
    has_own_name_ = has_own_name_ || depth_ == 1;
    return name;
  }

  Node* parseType() {
    const char* const start = First;
    const std::size_t known = Subs.size();
    Node* type = bounded([&] { return Base::parseType(); });
    if (encodings_ > 1 && type != nullptr && Subs.size() > known && facts_of(type).mentions_parameter) {
      inner_types_.push_back({Subs.size() - 1, {start, First}});
    }
    return type;
  }

  // In k<A, &f<B>>(T*), where f takes its own T, the kernel's T is written as a substitution for f's. LLVM would give
  // B, so the type is read again, now that T is A.
  Node* parseSubstitution() {
    const char* const start = First;
    Node* type = Base::parseSubstitution();
    if (type == nullptr || !has_own_name_ || encodings_ != 1 || inner_types_.empty()) return type;
    std::size_t index = 0;
    constexpr int base = 36;
    if (start[1] != '_' &&
        (std::islower(start[1]) != 0 || std::from_chars(start + 1, First, index, base).ec != std::errc()))
      return type;
    const auto inner = std::ranges::find(inner_types_, start[1] == '_' ? 0 : index + 1, &InnerType::substitution);
    if (inner == inner_types_.end() || rereadings_++ >= limits::nesting) return type;

    const std::string_view text = inner->text;
    const std::size_t known = Subs.size();
    const itanium::ScopedOverride first(First, text.data());
    const itanium::ScopedOverride last(Last, text.data() + text.size());
    Node* own = parseType();
    Subs.shrinkToSize(known);
    return own != nullptr ? own : type;
  }

  Node* parseTemplateParam() {
    Node* argument = Base::parseTemplateParam();
    if (argument != nullptr) facts_of(argument).mentions_parameter = true;
    return argument;
  }

  template <class... Arguments>
  Node* parseUnqualifiedName(Arguments... arguments) {
    if (look() == 'L') internal_marks_.push_back(First);
    return Base::parseUnqualifiedName(arguments...);
  }

  Node* parseSourceName(NameState* /*unused*/) {
    const char* const start = First;
    Node* name = Base::parseSourceName(nullptr);
    if (name == nullptr) return nullptr;
    std::string_view word(start, First);
    word.remove_prefix(std::min(word.find_first_not_of("0123456789"), word.size()));
    if (word.starts_with("_GLOBAL__N") || word.starts_with("_INTERNAL_")) facts_of(name).is_per_build = true;
    return name;
  }

 private:
  // A type that was written with a template parameter of another function than the kernel.
  struct InnerType {
    std::size_t substitution;
    std::string_view text;
  };

  template <class Parse>
  Node* bounded(Parse parse) {
    if (depth_ >= 2 * limits::nesting || ASTAllocator.past_limit()) return nullptr;
    const itanium::ScopedOverride deeper(depth_, depth_ + 1);
    return parse();
  }

  std::size_t depth_ = 0;
  std::size_t encodings_ = 0;
  std::size_t rereadings_ = 0;
  bool has_own_name_ = false;
  std::vector<InnerType> inner_types_;
  std::vector<const char*> internal_marks_;
};
// NOLINTEND(readability-identifier-naming,misc-no-recursion)

}  // namespace ptxsig::cxx
