#pragma once

#include <map>
#include <unordered_map>

#include "bindings/declarations.hpp"
#include "bindings/scope.hpp"

namespace ptxsig::generated {

// Makes one declaration for each class and enum, however many kernels describe it, and however fully.
class TypeDeclarations {
 public:
  TypeDeclarations(const Interface& interface, Declarations& out);

  // `context` names a class that has no name of its own. `align` is the parameter's, if it is one.
  Use use_of(const Type& type, const std::string& context, std::uint32_t align = 0);

  // Declares the classes that have only been pointed to so far, and has all of them named in `scope`.
  void finish(GlobalScope& scope);

  // The same for types of the same layout and names.
  const std::string& layout_key(const Type& type);

 private:
  // The types of one name and layout.
  struct Class {
    const Type* fullest;
    std::uint32_t align = 0;
    Declaration* declaration = nullptr;
    bool is_defined = false;
  };

  Class& class_of(const Type& type);
  Use pointer_to(const Type& pointer, const std::string& context);
  Declaration& declaration_of(Class& own, const std::string& context);
  void define(Class& own);
  void add_fields(const Type& type, Declaration& declaration);

  Declarations& out_;
  std::unordered_map<const Type*, std::string> keys_;
  std::map<std::string, std::map<std::string, Class>> classes_;  // By name, and then by layout.
  std::deque<Type> made_up_;
  std::vector<Class*> declared_;
};

// Whether nothing is known of it but its size, and perhaps its name.
bool is_only_bytes(const Type& type);

}  // namespace ptxsig::generated
