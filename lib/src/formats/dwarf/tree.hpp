#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

// The entries of DWARF 2 to 5, as a tree. It borrows its sections, and decodes an attribute when it is asked for.
namespace ptxsig::dwarf {

struct Sections {
  std::string_view info;
  std::string_view abbreviations;
  std::string_view strings;
  std::string_view line_strings{};
  std::string_view string_offsets{};
};

// The values are the standard's.
enum class Tag : std::uint16_t {  // NOLINT(performance-enum-size): a file may have any tag.
  none = 0x00,
  array_type = 0x01,
  class_type = 0x02,
  enumeration_type = 0x04,
  formal_parameter = 0x05,
  member = 0x0d,
  pointer_type = 0x0f,
  reference_type = 0x10,
  structure_type = 0x13,
  subroutine_type = 0x15,
  typedef_name = 0x16,
  union_type = 0x17,
  unspecified_parameters = 0x18,
  inheritance = 0x1c,
  subrange_type = 0x21,
  base_type = 0x24,
  const_type = 0x26,
  enumerator = 0x28,
  subprogram = 0x2e,
  variant_part = 0x33,
  variable = 0x34,
  volatile_type = 0x35,
  restrict_type = 0x37,
  name_space = 0x39,
  rvalue_reference_type = 0x42,
};

enum class Attribute : std::uint16_t {
  name = 0x03,
  byte_size = 0x0b,
  bit_offset = 0x0c,
  bit_size = 0x0d,
  language = 0x13,
  const_value = 0x1c,
  producer = 0x25,
  upper_bound = 0x2f,
  count = 0x37,
  data_member_location = 0x38,
  decl_file = 0x3a,
  decl_line = 0x3b,
  declaration = 0x3c,
  encoding = 0x3e,
  type = 0x49,
  virtuality = 0x4c,
  data_bit_offset = 0x6b,
  linkage_name = 0x6e,
  string_offsets_base = 0x72,
  alignment = 0x88,
  mips_linkage_name = 0x2007,
};

class Tree;

// One entry, or none. None has no tag, attributes or children.
class Node {
 public:
  Node() = default;
  Node(const Tree& tree, std::uint32_t index) noexcept : tree_(&tree), index_(index) {}

  explicit operator bool() const noexcept { return tree_ != nullptr; }
  [[nodiscard]] std::uint32_t index() const noexcept { return index_; }
  [[nodiscard]] Tag tag() const noexcept;

  // Empty where it is missing.
  [[nodiscard]] std::string_view text(Attribute attribute) const;

  // A constant, in two's complement where it is negative, or the offset that a member's location adds.
  [[nodiscard]] std::optional<std::uint64_t> number(Attribute attribute) const;

  [[nodiscard]] std::string_view name() const { return text(Attribute::name); }
  [[nodiscard]] Node type() const;
  [[nodiscard]] std::vector<Node> children() const;

  // Its own number where it has no children.
  [[nodiscard]] std::uint32_t last_descendant() const noexcept;

  // The entry for its translation unit.
  [[nodiscard]] Node unit() const;

 private:
  const Tree* tree_ = nullptr;
  std::uint32_t index_ = 0;
};

class Tree {
 public:
  // Throws where the sections are damaged, or past a limit.
  explicit Tree(const Sections& sections);
  Tree(const Tree&) = delete;
  Tree& operator=(const Tree&) = delete;
  ~Tree() = default;

  // Entries are numbered in the order in which they stand.
  [[nodiscard]] std::uint32_t size() const noexcept { return static_cast<std::uint32_t>(entries_.size()); }
  [[nodiscard]] Node operator[](std::uint32_t index) const noexcept { return {*this, index}; }

 private:
  friend class Node;
  class Cursor;
  struct Value;

  struct Specification {
    Attribute attribute;
    std::uint64_t form;
    std::uint64_t constant = 0;  // The value, where the form says that it stands here.
  };

  struct Abbreviation {
    std::uint64_t code = 0;
    Tag tag = Tag::none;
    bool has_children = false;
    std::vector<Specification> attributes{};
  };

  struct Unit {
    std::uint32_t offset;
    std::uint32_t first_entry;
    std::uint8_t address_size;
    std::uint8_t reference_size;
  };

  struct Entry {
    std::uint32_t offset;
    std::uint32_t end;  // The number of the entry after its last descendant.
    std::uint32_t abbreviation;
    std::uint32_t unit;
  };

  // Some of `abbreviations_`, by code.
  struct Table {
    std::uint32_t first;
    std::uint32_t last;
  };

  Table read_table(Cursor& cursor);
  void read_entries(Cursor& cursor, Table table);
  [[nodiscard]] Value read_value(Cursor& cursor, const Specification& specification, const Unit& unit) const;
  [[nodiscard]] Value value_of(std::uint32_t index, Attribute attribute) const;

  Sections sections_;
  std::vector<Abbreviation> abbreviations_;
  std::vector<Unit> units_;
  std::vector<Entry> entries_;
};

// Throws `ErrorCode::syntax`.
[[noreturn]] void refuse_damage(std::string_view problem);

}  // namespace ptxsig::dwarf
