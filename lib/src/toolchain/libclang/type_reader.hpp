#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>

#include "toolchain/libclang/name_reader.hpp"
#include "types/class_members.hpp"
#include "types/type.hpp"

namespace ptxsig {

// Constant expressions, for what libclang has no function for. One reading collects them, and the next has the values.
using Questions = std::map<std::string, std::optional<std::int64_t>>;

// Turns libclang's types into host types, with their fields at any depth and behind any pointer.
class TypeReader {
 public:
  TypeReader(DataModel model, NameReader& names, Questions& questions)
      : model_(model), names_(names), questions_(questions) {}

  // As a parameter, where arrays and functions decay.
  TypeRef parameter(CXType type) { return finished(decayed(type, Reach::by_value, 0)); }
  TypeRef value(CXType type) { return finished(read(type, Reach::by_value, 0)); }

 private:
  // A class behind a pointer gets its fields later, so that neither a cycle nor a long chain deepens the stack.
  enum class Reach : std::uint8_t { by_value, behind_pointer };

  struct Record {
    Type* type;
    CXType source;
    bool has_been_read = false;
  };

  struct Members : ClassMembers {
    std::uint64_t nested_count = 0;  // Of the fields inside its fields.
  };

  TypeRef finished(const TypeRef& type);
  TypeRef decayed(CXType type, Reach reach, std::size_t depth);
  TypeRef read(CXType type, Reach reach, std::size_t depth);
  TypeRef pointer(CXType pointee, std::size_t depth);
  TypeRef function(CXType type, std::size_t depth);
  TypeRef scalar(CXType type);
  TypeRef enumeration(CXType type);
  TypeRef record(CXType type, Reach reach, std::size_t depth);
  Type class_or_enum(CXType type, Kind kind);
  void read_members(Record& record, std::size_t depth);
  void add_fields(CXType record, std::size_t depth, Members& members);
  std::optional<std::int64_t> bit_offset(CXType record, CXCursor field, const Members& members, std::size_t own_count);
  void add_bases(CXType record, std::size_t depth, Members& members);
  std::optional<std::int64_t> answer(const std::string& expression) { return questions_[expression]; }

  DataModel model_;
  NameReader& names_;
  Questions& questions_;
  TypeGraph graph_;
  // By declaration: nameless records of one parent can have the same USR and spelling.
  std::unordered_map<const void*, Record> records_;
  std::unordered_map<const void*, const Type*> enums_;
  std::unordered_map<const Type*, std::uint64_t> nested_counts_;  // Of a class's fields, and theirs, and so on.
  std::vector<Record*> unread_;
};

}  // namespace ptxsig
