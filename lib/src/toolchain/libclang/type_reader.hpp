#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>

#include "toolchain/libclang/libclang.hpp"
#include "types/builtin_types.hpp"

namespace ptxsig {

// Constant expressions, for what libclang has no function for. One reading collects them, and the next has the values.
using Questions = std::map<std::string, std::optional<std::int64_t>>;

// Turns libclang's types into host types.
class TypeReader {
 public:
  TypeReader(cxx::DataModel model, Questions& questions) : model_(model), questions_(questions) {}

  // As a parameter: arrays and functions decay, and the class that a pointer points to has its fields.
  TypeRef parameter(CXType type);

  TypeRef value(CXType type) { return read(type, true, 0); }

 private:
  struct Members {
    std::vector<Field> fields;
    std::size_t weight = 0;  // Fields at every level.
    bool is_polymorphic = false;
    bool is_complete = true;
  };

  TypeRef read(CXType type, bool with_fields, std::size_t depth);
  TypeRef pointer(CXType pointee, bool with_fields, std::size_t depth);
  TypeRef scalar(CXType type);
  TypeRef record(CXType type, bool with_fields, std::size_t depth);
  void add_fields(CXType record, std::size_t depth, Members& members);
  void add_bases(CXType record, std::size_t depth, Members& members);
  std::optional<std::int64_t> answer(const std::string& expression);

  cxx::DataModel model_;
  Questions& questions_;
  std::unordered_map<const void*, TypeRef> records_;
  std::unordered_map<const Type*, std::size_t> weights_;
};

// A name as source code can write it.
std::string without_anonymous_scopes(std::string_view name);

}  // namespace ptxsig
