#pragma once

#include <array>
#include <limits>

#include "ptxsig/type.hpp"
#include "types/mangled_tree.hpp"

namespace ptxsig::cxx {

// Turns LLVM's tree of a symbol into text, names and types. Each thread has one, so that its memory is used again.
class Demangler {
 public:
  Demangler() = default;
  Demangler(const Demangler&) = delete;
  Demangler& operator=(const Demangler&) = delete;
  ~Demangler() { std::free(out_.getBuffer()); }

  static Demangler& instance();

  // A whole symbol or type, or null. The tree lives until the next call.
  const Node* parse(std::string_view mangled);

  [[nodiscard]] const std::vector<const char*>& internal_marks() const { return parser_.internal_marks(); }

  std::string print(const Node* node) { return std::string(printed(node)); }
  NameRef name_of(const Node* node);
  TypeRef type_of(const Node* node);
  std::vector<TypeRef> types_of(itanium::NodeArray params);
  void use(DataModel model);

 private:
  static constexpr unsigned no_pack = std::numeric_limits<unsigned>::max();

  // Valid until the next call.
  std::string_view printed(const Node* node);

  Name new_name(const Node* node);
  void add_arguments(itanium::NodeArray nodes, std::vector<NameRef>& arguments);

  const Node* unwrapped(const Node* node, bool& is_const);
  void expand(const Node* pattern, std::vector<TypeRef>& types);
  TypeRef pointer_type(const Node* pointee);
  TypeRef array_type(const Node* array);
  TypeRef function_type(const Node* function);
  TypeRef class_or_builtin_type(const Node* node, std::string_view name);

  MangledParser parser_;
  itanium::OutputBuffer out_;
  std::string cleaned_;
  DataModel model_;
  std::vector<NameRef> names_;  // Of this symbol's nodes, which `NodeFacts::name_number` counts from 1.

  // The kernels of a library share most of their types, so the last few are remembered from one symbol to the next.
  struct Remembered {
    std::string spelling;
    TypeRef type;
  };
  std::array<Remembered, 251> types_by_spelling_;
  std::array<TypeRef, 251> pointers_by_pointee_;
};

}  // namespace ptxsig::cxx
