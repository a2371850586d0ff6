#pragma once

#include <unordered_map>

#include "ptxsig/name.hpp"
#include "toolchain/libclang/libclang.hpp"

namespace ptxsig {

// The type as clang prints it, without qualifiers and tags. Empty for one with no name, whose spelling holds a path.
std::string spelling_of(CXType canonical);

// Gives the names of libclang's types and functions in parts, with every scope and template argument.
class NameReader {
 public:
  // C has no namespaces, so its names may stand for those in any.
  explicit NameReader(bool is_c) : is_complete_(!is_c) {}

  NameRef of_type(CXType canonical);
  NameRef of_declaration(CXCursor function_or_variable);

 private:
  Name new_name(CXType canonical);
  NameRef scope_of(CXCursor declaration);
  NameRef argument_of(CXType type, unsigned index);

  bool is_complete_;
  std::unordered_map<const void*, NameRef> by_type_;
};

}  // namespace ptxsig
