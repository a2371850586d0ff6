#pragma once

#include <unordered_map>

#include "formats/dwarf/class_names.hpp"
#include "formats/dwarf/trimmed_bases.hpp"
#include "types/class_members.hpp"
#include "types/type.hpp"

namespace ptxsig::dwarf {

// Turns DWARF's types into host types, with their fields at any depth and behind any pointer.
class TypeReader {
 public:
  TypeReader(const Tree& tree, DataModel model, Evidence evidence, bool is_host_code = false)
      : model_(model), evidence_(evidence), is_host_code_(is_host_code), names_(tree, model), trimmed_bases_(tree) {}

  [[nodiscard]] DataModel model() const noexcept { return model_; }
  [[nodiscard]] Evidence evidence() const noexcept { return evidence_; }

  // What DWARF leaves out and something else shows. It must be learnt before the type is read.
  void learn_name(Node type, const Type& named) { names_.learn(type, named); }
  void learn_alignment(Node type, std::uint32_t align) { alignments_.emplace(plain(type).index(), align); }
  void learn_base(Node type, Node base) { bases_[plain(type).index()].push_back(base); }

  TypeRef value(Node type);

 private:
  // A class behind a pointer gets its fields later, so that neither a cycle nor a long chain deepens the stack.
  enum class Reach : std::uint8_t { by_value, behind_pointer };

  struct Record {
    enum class State : std::uint8_t { unread, being_read, read };

    Type* type;
    Node source;
    State state = State::unread;
  };

  struct Members : ClassMembers {
    std::uint64_t end_of_bits = 0;  // Of a struct's latest bit-field.
    std::vector<TrimmedBases::Base> direct_bases;
  };

  TypeRef read(Node type, Reach reach, std::size_t depth);
  TypeRef indirect(Node type, std::size_t depth);
  TypeRef function(Node type, std::size_t depth);
  TypeRef array(Node type, Reach reach, std::size_t depth);
  TypeRef scalar(Node type) const;
  TypeRef enumeration(Node type);
  TypeRef record(Node type, Reach reach, std::size_t depth);
  TypeRef builtin_like(Node type, const Type& named) const;
  Type class_or_enum(Node type, Kind kind) const;
  void read_members(Record& record, std::size_t depth);
  void add_member(Node member, std::size_t depth, Members& members);
  void add_base(const Type& base, std::uint64_t offset, Members& members);
  const Type* keep(TypeRef type);
  void spend(std::uint64_t bytes);

  DataModel model_;
  Evidence evidence_;
  bool is_host_code_;
  ClassNames names_;
  TrimmedBases trimmed_bases_;
  TypeGraph graph_;
  std::unordered_map<std::uint32_t, std::uint32_t> alignments_;
  std::unordered_map<std::uint32_t, std::vector<Node>> bases_;

  std::unordered_map<std::uint32_t, Record> records_;
  std::unordered_map<std::uint32_t, const Type*> known_;  // All but arrays and `records_`, by their entry's number.
  std::unordered_map<const Type*, std::size_t> heights_;  // How deep a class's members nest.
  std::vector<Record*> unread_;
  std::uint64_t spent_bytes_ = 0;
};

}  // namespace ptxsig::dwarf
