#include "formats/dwarf/type_reader.hpp"

#include <algorithm>
#include <bit>
#include <ranges>

#include "ptxsig/error.hpp"
#include "ptxsig/limits.hpp"
#include "support/text.hpp"
#include "types/builtin_types.hpp"
#include "types/demangle.hpp"

namespace ptxsig::dwarf {
namespace {

// The standard's values for a base type's encoding.
enum Encoding : std::uint8_t {
  boolean = 2,
  floating = 4,
  signed_integer = 5,
  signed_char = 6,
  unsigned_integer = 7,
  unsigned_char = 8
};

void require_depth(std::size_t depth) {
  if (depth > limits::nesting)
    throw Error(ErrorCode::limit, fmt::format("types nest deeper than the limit of {}", limits::nesting));
}

std::uint64_t size_of(Node type) {
  const std::uint64_t size = type.number(Attribute::byte_size).value_or(0);
  if (size > limits::variable_bytes) refuse_damage(fmt::format("a type has {} bytes", size));
  return size;
}

// The elements of a const array are const, and the other way round.
bool is_const(Node type) {
  for (std::size_t depth = 0; type && depth < limits::nesting; ++depth, type = type.type()) {
    if (type.tag() == Tag::const_type) return true;
    if (type.tag() != Tag::array_type && plain(type).index() == type.index()) break;
  }
  return false;
}

// nvcc does not give an enum's underlying type, so only a value that fits one sign alone shows it.
Sign sign_shown(const Type& enumeration) {
  if (enumeration.size >= sizeof(std::int64_t)) return Sign::unknown;
  for (const Enumerator& enumerator : enumeration.enumerators) {
    if (enumerator.value < 0) return Sign::is_signed;
    if (static_cast<std::uint64_t>(enumerator.value) >> (enumeration.size * 8 - 1) != 0) return Sign::is_unsigned;
  }
  return Sign::unknown;
}

// From the start of the class. DWARF 2 counts from the top of a storage unit, which on a GPU is its last byte.
std::uint64_t bit_position(Node member, std::uint64_t offset, std::uint64_t width) {
  if (const auto position = member.number(Attribute::data_bit_offset)) return *position;
  return (offset + size_of(member)) * 8 - member.number(Attribute::bit_offset).value_or(0) - width;
}

}  // namespace

TypeRef TypeReader::value(Node type) {
  const Type* result = keep(read(type, Reach::by_value, 0));
  while (!unread_.empty()) {
    Record& record = *unread_.back();
    unread_.pop_back();
    read_members(record, 0);
  }
  return graph_.share(result);
}

const Type* TypeReader::keep(TypeRef type) {
  spend(sizeof(TypeRef) + (type->kind == Kind::array ? sizeof(Type) + type->name.size() : 0));
  return graph_.keep(std::move(type));
}

// A few entries can spell a type of any size, as each may use the one before it twice.
void TypeReader::spend(std::uint64_t bytes) {
  spent_bytes_ += bytes;
  if (spent_bytes_ > limits::debug_type_bytes) {
    throw Error(ErrorCode::limit,
                fmt::format("the types take more than the limit of {} bytes", limits::debug_type_bytes));
  }
}

TypeRef TypeReader::read(Node type, Reach reach, std::size_t depth) {
  require_depth(depth);
  const Node bare = plain(type);
  if (!bare) return cxx::builtin_type("void");
  if (is_class(bare)) return record(bare, reach, depth);
  if (bare.tag() == Tag::array_type) return array(bare, reach, depth);

  if (const auto known = known_.find(type.index()); known != known_.end()) return TypeGraph::view(known->second);
  TypeRef result;
  if (is_pointer(bare)) {
    result = indirect(bare.type(), depth);
  } else if (bare.tag() == Tag::subroutine_type) {
    result = function(bare, depth);
  } else if (bare.tag() == Tag::enumeration_type) {
    result = bare.index() == type.index() ? enumeration(bare) : read(bare, reach, depth);
  } else {
    result = scalar(type);
  }
  spend(sizeof(Type) + result->name.size());
  return TypeGraph::view(known_[type.index()] = keep(std::move(result)));
}

TypeRef TypeReader::indirect(Node type, std::size_t depth) {
  return pointer_to(read(type, Reach::behind_pointer, depth + 1), is_const(type), model_.pointer_size);
}

TypeRef TypeReader::function(Node type, std::size_t depth) {
  std::vector<TypeRef> params;
  for (const Node param : type.children()) {
    if (param.tag() == Tag::unspecified_parameters) return alias_type("function");
    params.push_back(read(param.type(), Reach::behind_pointer, depth + 1));
    spend(sizeof(Field) + params.back()->name.size());
  }
  return function_of(read(type.type(), Reach::behind_pointer, depth + 1), std::move(params), evidence_);
}

TypeRef TypeReader::array(Node type, Reach reach, std::size_t depth) {
  const std::vector<Node> dimensions = type.children();
  TypeRef result = read(type.type(), reach, depth + std::max<std::size_t>(dimensions.size(), 1));
  for (const Node dimension : dimensions | std::views::reverse) {
    const auto last = dimension.number(Attribute::upper_bound);
    result = array_of(result, dimension.number(Attribute::count).value_or(last ? *last + 1 : 0));
  }
  return result;
}

TypeRef TypeReader::scalar(Node type) const {
  const Node bare = plain(type);
  const std::uint64_t size = size_of(bare);
  std::string name = valid_utf8(bare.name());
  if (name == "double" && size > sizeof(double)) name = "long double";  // Which nvcc does not call by its name.
  // size_t and CUdeviceptr may be the same integer, and still mean different things.
  for (Node alias = type; alias.index() != bare.index(); alias = alias.type()) {
    if (!name.empty() && cxx::typedef_meaning(alias.name(), model_) == name &&
        cxx::builtin_type(name, model_)->size == size)
      return cxx::builtin_or_typedef(alias.name(), model_);
  }
  if (name == "char" && bare.number(Attribute::encoding) == unsigned_char)
    return cxx::builtin_type(name, {Host::linux_aarch64});
  TypeRef known = cxx::builtin_type(name, model_);
  if (known && known->size == size && known->fields.empty()) return known;

  const std::uint64_t encoding =
      std::has_single_bit(size) && size <= 16 ? bare.number(Attribute::encoding).value_or(0) : 0;
  if (encoding == boolean && size == 1) return cxx::builtin_type("bool");
  if (encoding == floating && (size == sizeof(float) || size == sizeof(double)))
    return cxx::float_type(static_cast<std::uint32_t>(size));
  if (encoding < signed_integer || encoding > unsigned_char)
    return make_type({.name_is_alias = true, .size = size, .name = std::move(name)});
  const Sign sign = encoding >= unsigned_integer ? Sign::is_unsigned : Sign::is_signed;
  return make_type({.kind = Kind::integer, .sign = sign, .size = size, .name = std::move(name)});
}

Type TypeReader::class_or_enum(Node type, Kind kind) const {
  Type result = names_.named(type);
  result.kind = kind;
  result.evidence = evidence_;
  result.size = size_of(type);
  const auto learnt = alignments_.find(type.index());
  const std::uint64_t align =
      learnt != alignments_.end() ? learnt->second : type.number(Attribute::alignment).value_or(0);
  if (std::has_single_bit(align) && align <= result.size && align <= limits::parameter_bytes)
    result.align = static_cast<std::uint32_t>(align);
  return result;
}

TypeRef TypeReader::enumeration(Node type) {
  Type result = class_or_enum(type, Kind::integer);
  if (!std::has_single_bit(result.size) || result.size > 16) return alias_type(std::move(result.name));
  result.role = Role::enumeration;
  result.align = static_cast<std::uint32_t>(result.size);
  result.is_defined = !type.number(Attribute::declaration);
  for (const Node enumerator : result.is_defined ? type.children() : std::vector<Node>()) {
    // In a scope, nvcc mangles the name.
    result.enumerators.push_back({valid_utf8(cxx::base_name(enumerator.name())),
                                  static_cast<std::int64_t>(enumerator.number(Attribute::const_value).value_or(0))});
    spend(sizeof(Enumerator) + result.enumerators.back().name.size());
  }
  result.sign = plain(type.type()).tag() == Tag::base_type ? scalar(type.type())->sign : sign_shown(result);
  return make_type(std::move(result));
}

// Null unless it is one of CUDA's own classes. A program's own `geometry::float3` has the same short name.
TypeRef TypeReader::builtin_like(Node type, const Type& named) const {
  TypeRef builtin = cxx::builtin_type(named.name, model_);
  if (!builtin || named.size == 0) return builtin;
  if (builtin->size != named.size || (named.align != 0 && builtin->align != 0 && named.align != builtin->align))
    return nullptr;
  if (builtin->kind != Kind::vector || named.name.starts_with("__") || named.name.ends_with('>')) return builtin;
  const auto is_its_part = [&](Node member, const Field& part) {
    return member.name() == part.name && plain(member.type()).name() == part.type->name;
  };
  std::vector<Node> members = type.children();
  std::erase_if(members, [](Node child) { return child.tag() != Tag::member; });
  return std::ranges::equal(members, builtin->fields, is_its_part) ? builtin : nullptr;
}

TypeRef TypeReader::record(Node type, Reach reach, std::size_t depth) {
  if (const auto known = known_.find(type.index()); known != known_.end()) return TypeGraph::view(known->second);
  auto found = records_.find(type.index());
  if (found == records_.end()) {
    Type result = class_or_enum(type, Kind::structure);
    spend(sizeof(Type) + result.name.size());
    TypeRef memberless = builtin_like(type, result);
    if (!memberless && result.size == 0)
      memberless = result.is_named() ? named_type(result.name, result.identity, evidence_) : alias_type(result.name);
    if (memberless) return TypeGraph::view(known_[type.index()] = keep(std::move(memberless)));
    if (type.tag() == Tag::union_type) result.role = Role::union_type;
    found = records_.emplace(type.index(), Record{&graph_.add(std::move(result)), type}).first;
    unread_.push_back(&found->second);
  }
  Record& record = found->second;
  if (reach == Reach::by_value) read_members(record, depth);
  return TypeGraph::view(record.type);
}

void TypeReader::read_members(Record& record, std::size_t depth) {
  if (record.state == Record::State::read) return;
  if (record.state == Record::State::being_read) refuse_damage("a class contains itself");
  record.state = Record::State::being_read;
  Members members;
  for (const Node child : record.source.children()) {
    if (child.number(Attribute::virtuality).value_or(0) != 0) members.is_polymorphic = true;
    // Rust's enums with data.
    if (child.tag() == Tag::variant_part) members.is_complete = false;
    const bool is_static = child.number(Attribute::declaration).has_value();
    if ((child.tag() == Tag::member && !is_static) || child.tag() == Tag::inheritance)
      add_member(child, depth, members);
    if (record.source.tag() == Tag::union_type) members.end_of_bits = 0;
  }
  // An empty base holds no data, but may be a tag that says what the data means.
  for (const Node base : bases_[record.source.index()]) {
    const Type& type = *keep(read(base, Reach::by_value, depth + 1));
    if (type.role == Role::empty_class) members.add_base(type);
  }
  if (trimmed_bases_.may_be_misplaced(members.direct_bases)) members.is_complete = false;
  std::size_t height = 0;
  for (const Field& field : members.fields) {
    if (end_of(field) > record.type->size) members.is_complete = false;
    height = std::max(height, heights_[&without_arrays(*field.type)] + 1);
  }
  require_depth(heights_[record.type] = height);
  std::move(members).define(*record.type);
  record.state = Record::State::read;
}

void TypeReader::add_member(Node member, std::size_t depth, Members& members) {
  const std::string_view name = member.name();
  // A pointer to the table of virtual functions, or a virtual base, as nvcc, clang and g++ name them.
  if (name == "__vptr" || name.starts_with("_vptr$") || name.starts_with("_vptr.") || name.starts_with("__v_"))
    members.is_polymorphic = true;
  // Rust and Go have types that take no space.
  if (is_class(plain(member.type())) && plain(member.type()).number(Attribute::byte_size) == 0U && is_host_code_)
    return;
  const Type& type = *keep(read(member.type(), Reach::by_value, depth + 1));
  const std::uint64_t offset = member.number(Attribute::data_member_location).value_or(0);
  const bool is_base = member.tag() == Tag::inheritance || name.starts_with(base_prefix);
  const bool has_no_size = type.size == 0 && (type.kind != Kind::array || type.element->size == 0);
  if (has_no_size || offset > limits::variable_bytes || members.fields.size() > limits::fields_per_type) {
    members.is_complete = false;
    return;
  }

  if (is_base) {
    members.direct_bases.push_back({plain(member.type()), &type, offset});
    add_base(type, offset, members);
    return;
  }

  Field field{valid_utf8(name), &type, offset};
  spend(sizeof(Field) + name.size());
  const bool is_integer = type.kind == Kind::integer || type.kind == Kind::boolean;
  // nvcc takes a bit-field as wide as its type for a plain member, and rounds its place down to a whole byte. In a
  // packed struct, it then seems to overlap the bit-field before it.
  const bool is_misplaced = !is_host_code_ && is_integer && offset * 8 < members.end_of_bits;
  if (const auto stated = member.number(Attribute::bit_size); stated || is_misplaced) {
    const std::uint64_t width = stated.value_or(type.size * 8);
    const std::uint64_t position = stated ? bit_position(member, offset, width) : members.end_of_bits;
    members.end_of_bits = width != 0 ? position + width : 0;
    field.offset = position / 8;
    field.bit_offset = static_cast<std::uint32_t>(position % 8);
    // The bits of a field that is wider than its type are padding.
    field.bit_width = static_cast<std::uint32_t>(std::min(width, type.size * 8));
    if (!is_integer || (width == 0 && !name.empty())) members.is_complete = false;
  }
  if (!name.empty() || !is_integer) members.add_field(std::move(field));  // A bit-field with no name is only padding.
}

// A base's fields become the class's own.
void TypeReader::add_base(const Type& base, std::uint64_t offset, Members& members) {
  spend((members.bases.size() + 1) * (base.bases.size() + 1));
  members.add_base(base);
  if (base.fields.empty() && base.role != Role::empty_class) members.is_complete = false;
  for (const Field& field : base.fields) {
    spend(sizeof(Field) + field.name.size());
    members.fields.emplace_back(field).offset += offset;
  }
}

}  // namespace ptxsig::dwarf
