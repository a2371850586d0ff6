#include "formats/dwarf/tree.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "formats/binary/read.hpp"
#include "ptxsig/limits.hpp"

namespace ptxsig::dwarf {
namespace {

// The values are the standard's.
enum Form : std::uint8_t {
  addr = 0x01,
  block2 = 0x03,
  block4 = 0x04,
  data2 = 0x05,
  data4 = 0x06,
  data8 = 0x07,
  string = 0x08,
  block = 0x09,
  block1 = 0x0a,
  data1 = 0x0b,
  flag = 0x0c,
  sdata = 0x0d,
  strp = 0x0e,
  udata = 0x0f,
  ref_addr = 0x10,
  ref1 = 0x11,
  ref2 = 0x12,
  ref4 = 0x13,
  ref8 = 0x14,
  ref_udata = 0x15,
  sec_offset = 0x17,
  exprloc = 0x18,
  flag_present = 0x19,
  strx = 0x1a,
  addrx = 0x1b,
  data16 = 0x1e,
  line_strp = 0x1f,
  ref_sig8 = 0x20,
  implicit_const = 0x21,
  loclistx = 0x22,
  rnglistx = 0x23,
  strx1 = 0x25,
  strx2 = 0x26,
  strx3 = 0x27,
  strx4 = 0x28,
  addrx1 = 0x29,
  addrx2 = 0x2a,
  addrx3 = 0x2b,
  addrx4 = 0x2c,
};

constexpr std::uint8_t op_plus_uconst = 0x23;

// What follows the header of a unit of DWARF 5, by its kind: a type's signature and offset, or a split file's number.
constexpr std::array<std::uint8_t, 7> more_header_bytes{0, 0, 12, 0, 8, 8, 12};

// An attribute can take no bytes, so without this limit a small file could take very long. Compilers write about ten.
constexpr std::size_t most_attributes = 64;

[[noreturn]] void refuse_size(std::string_view what, std::uint64_t limit) {
  throw Error(ErrorCode::limit, fmt::format("the debug information has more {} than the limit of {}", what, limit));
}

}  // namespace

void refuse_damage(std::string_view problem) {
  throw Error(ErrorCode::syntax, fmt::format("the debug information is damaged: {}", problem));
}

// Checked reads, one after another.
class Tree::Cursor {
 public:
  Cursor(std::string_view bytes, std::uint64_t offset) : bytes_(bytes), offset_(offset) {}

  [[nodiscard]] std::uint64_t offset() const noexcept { return offset_; }
  [[nodiscard]] bool is_at_end() const noexcept { return offset_ >= bytes_.size(); }

  std::string_view bytes(std::uint64_t size) {
    const std::string_view taken = binary::slice(bytes_, offset_, size, "the debug information");
    offset_ += size;
    return taken;
  }

  // `size` is at most 8.
  std::uint64_t fixed(std::size_t size) {
    std::uint64_t number = 0;
    std::memcpy(&number, bytes(size).data(), size);
    return number;
  }

  // LEB128: seven bits to a byte, lowest first, and the top bit set on all but the last.
  std::uint64_t variable(bool is_signed = false) {
    std::uint64_t number = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const std::uint64_t byte = fixed(1);
      number |= (byte & 0x7fU) << shift;
      if ((byte & 0x80U) != 0) continue;
      const bool is_negative = is_signed && (byte & 0x40U) != 0;
      return is_negative ? number | (~std::uint64_t{0x7f} << shift) : number;
    }
    refuse_damage("a number has more than 64 bits");
  }

  std::string_view terminated() {
    const std::string_view rest = bytes_.substr(std::min<std::uint64_t>(offset_, bytes_.size()), limits::symbol_length);
    const std::size_t length = rest.find('\0');
    if (length == std::string_view::npos) refuse_damage("a name is cut off, or too long");
    return bytes(length + 1).substr(0, length);
  }

 private:
  std::string_view bytes_;
  std::uint64_t offset_;
};

struct Tree::Value {
  enum class Kind : std::uint8_t { missing, number, text, shared_text, line_text, indexed_text, block, reference };

  Kind kind = Kind::missing;
  std::uint64_t number = 0;  // For shared text and references, an offset into their section.
  std::string_view bytes{};
};

Tree::Tree(const Sections& sections) : sections_(sections) {
  if (std::max(sections.info.size(), sections.abbreviations.size()) > limits::unpacked_image_bytes)
    refuse_size("bytes", limits::unpacked_image_bytes);
  std::map<std::uint64_t, Table> tables;
  std::uint64_t table_bytes = 0;
  for (Cursor units(sections.info, 0); !units.is_at_end();) {
    const std::uint64_t start = units.offset();
    units.bytes(units.fixed(4));
    Cursor cursor(sections.info.substr(0, units.offset()), start + 4);
    const std::uint64_t version = cursor.fixed(2);
    if (version < 2 || version > 5) refuse_damage(fmt::format("it has DWARF version {}", version));
    const std::uint64_t kind = version == 5 ? cursor.fixed(1) : 0;
    if (kind >= more_header_bytes.size()) refuse_damage(fmt::format("a unit is of kind {}", kind));
    const std::uint64_t early_address_size = version == 5 ? cursor.fixed(1) : 0;

    const auto [table, is_new] = tables.try_emplace(cursor.fixed(4));
    if (is_new) {
      Cursor abbreviations(sections.abbreviations, table->first);
      table->second = read_table(abbreviations);
      table_bytes += abbreviations.offset() - table->first;
      if (table_bytes > sections.abbreviations.size()) refuse_damage("its tables of abbreviations overlap");
    }
    const auto address_size = static_cast<std::uint8_t>(version == 5 ? early_address_size : cursor.fixed(1));
    cursor.bytes(more_header_bytes.at(kind));
    if (address_size != 4 && address_size != 8) refuse_damage(fmt::format("an address has {} bytes", address_size));
    units_.push_back(
        {static_cast<std::uint32_t>(start), size(), address_size, version == 2 ? address_size : std::uint8_t{4}});
    read_entries(cursor, table->second);
  }
}

Tree::Table Tree::read_table(Cursor& cursor) {
  const auto first = static_cast<std::uint32_t>(abbreviations_.size());
  while (const std::uint64_t code = cursor.is_at_end() ? 0 : cursor.variable()) {
    if (abbreviations_.size() == limits::debug_abbreviations) refuse_size("abbreviations", limits::debug_abbreviations);
    Abbreviation& abbreviation = abbreviations_.emplace_back(Abbreviation{code, static_cast<Tag>(cursor.variable())});
    abbreviation.has_children = cursor.fixed(1) != 0;
    for (;;) {
      Specification next{static_cast<Attribute>(cursor.variable()), cursor.variable()};
      if (next.form == 0) break;
      if (next.form == implicit_const) next.constant = cursor.variable(true);
      if (abbreviation.attributes.size() == most_attributes) refuse_size("attributes in an entry", most_attributes);
      abbreviation.attributes.push_back(next);
    }
  }
  std::ranges::sort(abbreviations_.begin() + first, abbreviations_.end(), {}, &Abbreviation::code);
  return {first, static_cast<std::uint32_t>(abbreviations_.size())};
}

void Tree::read_entries(Cursor& cursor, Table table) {
  const auto last = abbreviations_.begin() + table.last;
  std::vector<std::uint32_t> parents;
  while (!cursor.is_at_end()) {
    const auto offset = static_cast<std::uint32_t>(cursor.offset());
    const std::uint64_t code = cursor.variable();
    if (code == 0) {  // Ends a list of children, or pads the unit.
      if (parents.empty()) continue;
      entries_[parents.back()].end = size();
      parents.pop_back();
      continue;
    }
    const auto found =
        std::ranges::lower_bound(abbreviations_.begin() + table.first, last, code, {}, &Abbreviation::code);
    if (found == last || found->code != code) refuse_damage(fmt::format("there is no abbreviation {}", code));
    if (size() == limits::debug_entries) refuse_size("entries", limits::debug_entries);
    if (found->has_children) parents.push_back(size());
    entries_.push_back({offset, size() + 1, static_cast<std::uint32_t>(found - abbreviations_.begin()),
                        static_cast<std::uint32_t>(units_.size() - 1)});
    for (const Specification& attribute : found->attributes)
      static_cast<void>(read_value(cursor, attribute, units_.back()));
  }
  for (const std::uint32_t parent : parents) entries_[parent].end = size();
}

Tree::Value Tree::read_value(Cursor& cursor, const Specification& specification, const Unit& unit) const {
  using Kind = Value::Kind;
  const std::uint64_t form = specification.form;
  switch (form) {
      // clang-format off
    case flag_present:     return {Kind::number, 1};
    case data1: case flag: return {Kind::number, cursor.fixed(1)};
    case data2:            return {Kind::number, cursor.fixed(2)};
    case data4:
    case sec_offset:       return {Kind::number, cursor.fixed(4)};
    case data8:            return {Kind::number, cursor.fixed(8)};
    case addr:             return {Kind::number, cursor.fixed(unit.address_size)};
    case udata:            return {Kind::number, cursor.variable()};
    case sdata:            return {Kind::number, cursor.variable(true)};
    case string:           return {Kind::text, 0, cursor.terminated()};
    case strp:             return {Kind::shared_text, cursor.fixed(4)};
    case block1:           return {Kind::block, 0, cursor.bytes(cursor.fixed(1))};
    case block2:           return {Kind::block, 0, cursor.bytes(cursor.fixed(2))};
    case block4:           return {Kind::block, 0, cursor.bytes(cursor.fixed(4))};
    case block:
    case exprloc:          return {Kind::block, 0, cursor.bytes(cursor.variable())};
    case ref1:             return {Kind::reference, unit.offset + cursor.fixed(1)};
    case ref2:             return {Kind::reference, unit.offset + cursor.fixed(2)};
    case ref4:             return {Kind::reference, unit.offset + cursor.fixed(4)};
    case ref8:             return {Kind::reference, unit.offset + cursor.fixed(8)};
    case ref_udata:        return {Kind::reference, unit.offset + cursor.variable()};
    case ref_addr:         return {Kind::reference, cursor.fixed(unit.reference_size)};
    case implicit_const:   return {Kind::number, specification.constant};
    case line_strp:        return {Kind::line_text, cursor.fixed(4)};
    case strx:             return {Kind::indexed_text, cursor.variable()};
    case strx1: case strx2: case strx3:
    case strx4:            return {Kind::indexed_text, cursor.fixed(form - strx1 + 1)};
    case addrx1: case addrx2: case addrx3:
    case addrx4:           return {Kind::number, cursor.fixed(form - addrx1 + 1)};
    case addrx: case loclistx:
    case rnglistx:         return {Kind::number, cursor.variable()};
    case data16:           return {Kind::block, 0, cursor.bytes(16)};
    case ref_sig8:         return {Kind::block, 0, cursor.bytes(8)};
    default:               refuse_damage(fmt::format("an attribute has the form {:#x}", form));
      // clang-format on
  }
}

Tree::Value Tree::value_of(std::uint32_t index, Attribute attribute) const {
  const Entry& entry = entries_[index];
  Cursor cursor(sections_.info, entry.offset);
  cursor.variable();  // The abbreviation's code.
  for (const Specification& next : abbreviations_[entry.abbreviation].attributes) {
    const Value value = read_value(cursor, next, units_[entry.unit]);
    if (next.attribute == attribute) return value;
  }
  return {};
}

Tag Node::tag() const noexcept {
  return tree_ != nullptr ? tree_->abbreviations_[tree_->entries_[index_].abbreviation].tag : Tag::none;
}

std::string_view Node::text(Attribute attribute) const {
  if (tree_ == nullptr) return {};
  const Tree::Value value = tree_->value_of(index_, attribute);
  if (value.kind == Tree::Value::Kind::shared_text)
    return Tree::Cursor(tree_->sections_.strings, value.number).terminated();
  if (value.kind == Tree::Value::Kind::line_text)
    return Tree::Cursor(tree_->sections_.line_strings, value.number).terminated();
  if (value.kind == Tree::Value::Kind::indexed_text) {
    const std::uint64_t place = unit().number(Attribute::string_offsets_base).value_or(0) + value.number * 4;
    return Tree::Cursor(tree_->sections_.strings, Tree::Cursor(tree_->sections_.string_offsets, place).fixed(4))
        .terminated();
  }
  return value.kind == Tree::Value::Kind::text ? value.bytes : "";
}

std::optional<std::uint64_t> Node::number(Attribute attribute) const {
  if (tree_ == nullptr) return std::nullopt;
  const Tree::Value value = tree_->value_of(index_, attribute);
  if (value.kind == Tree::Value::Kind::number) return value.number;
  if (value.kind != Tree::Value::Kind::block || !value.bytes.starts_with(op_plus_uconst)) return std::nullopt;
  Tree::Cursor expression(value.bytes, 1);
  const std::uint64_t offset = expression.variable();
  return expression.is_at_end() ? std::optional(offset) : std::nullopt;
}

Node Node::type() const {
  if (tree_ == nullptr) return {};
  const Tree::Value value = tree_->value_of(index_, Attribute::type);
  if (value.kind == Tree::Value::Kind::missing) return {};
  const std::vector<Tree::Entry>& entries = tree_->entries_;
  const auto found = std::ranges::lower_bound(entries, value.number, {}, &Tree::Entry::offset);
  if (value.kind != Tree::Value::Kind::reference || found == entries.end() || found->offset != value.number)
    refuse_damage("a type is referred to that is not there");
  return (*tree_)[static_cast<std::uint32_t>(found - entries.begin())];
}

std::vector<Node> Node::children() const {
  std::vector<Node> children;
  if (tree_ == nullptr) return children;
  for (std::uint32_t child = index_ + 1; child < tree_->entries_[index_].end; child = tree_->entries_[child].end)
    children.push_back((*tree_)[child]);
  return children;
}

std::uint32_t Node::last_descendant() const noexcept { return tree_->entries_[index_].end - 1; }

Node Node::unit() const { return (*tree_)[tree_->units_[tree_->entries_[index_].unit].first_entry]; }

}  // namespace ptxsig::dwarf
