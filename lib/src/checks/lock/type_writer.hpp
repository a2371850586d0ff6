#pragma once

#include <unordered_map>

#include "checks/lock/data.hpp"
#include "ptxsig/json_writer.hpp"

namespace ptxsig {

// Writes the types of a lock file. Scalars, vectors, and the classes and enums whose members are known stand once, in a
// table. Pointers, arrays, functions and what is known only by name stand where they are used.
class TypeWriter {
 public:
  explicit TypeWriter(const ContractData& contract);

  void write_table(JsonWriter& json) const;

  // Into an open object. `context` is the evidence of the parameter or class that has the type.
  void write_use(JsonWriter& json, const Type& type, Evidence context) const;

 private:
  struct Entry {
    const Type* type;
    std::string label;        // Its name. Different types may have the same.
    std::size_t ordinal = 0;  // Tells those apart.
    std::string key{};
    std::string text{};
  };

  void find_entries(const Type& root);
  void find_entries_inside(const Type& type);
  void tell_apart();
  void write_part(JsonWriter& json, const Type& type, Evidence context) const;
  void write_definition(JsonWriter& json, const Type& type, Evidence context) const;

  std::unordered_map<const Type*, Entry> entries_;
  std::vector<Entry*> in_order_;
};

}  // namespace ptxsig
