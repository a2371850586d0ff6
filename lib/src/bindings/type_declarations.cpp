#include "bindings/type_declarations.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "support/hash.hpp"
#include "support/text.hpp"
#include "types/identifier.hpp"
#include "types/stable_name.hpp"
#include "types/type.hpp"

namespace ptxsig::generated {
namespace {

bool fits_an_integer(const Type& type) { return std::has_single_bit(type.size) && type.size <= sizeof(std::uint64_t); }

Scalar integer_of(std::uint64_t size, bool is_signed) {
  return static_cast<Scalar>(static_cast<int>(is_signed ? Scalar::i8 : Scalar::u8) + std::countr_zero(size));
}

bool has_negative_value(const Type& type) {
  return std::ranges::any_of(type.enumerators, [](const Enumerator& each) { return each.value < 0; });
}

// An enum's sign is often unknown, and its values then fit both. C++ has `int` for the usual one.
bool is_signed(const Type& type) {
  if (type.kind != Kind::integer || type.sign != Sign::unknown) return type.sign == Sign::is_signed;
  return type.role != Role::enumeration || type.size >= sizeof(int) || has_negative_value(type);
}

// An enumerator must come back as it was stored, even where it fills the field's top bit.
bool is_signed_in_bits(const Type& type) {
  return type.role == Role::enumeration && type.sign == Sign::unknown ? has_negative_value(type) : is_signed(type);
}

std::optional<Scalar> scalar_of(const Type& type) {
  if (type.kind == Kind::boolean) return Scalar::boolean;
  if (type.format == FloatFormat::f32 || type.format == FloatFormat::f64)
    return type.size == 4 ? Scalar::f32 : Scalar::f64;
  if (type.kind == Kind::integer && type.name == "char") return Scalar::character;
  const bool is_integer =
      type.role == Role::word || (type.kind == Kind::integer && (type.role != Role::enumeration || !type.is_named()));
  const bool is_short_pointer = type.kind == Kind::pointer && type.size != sizeof(std::uint64_t);
  if ((is_integer || is_short_pointer) && fits_an_integer(type)) return integer_of(type.size, is_signed(type));
  return std::nullopt;
}

bool is_class(const Type& type) {
  return !scalar_of(type) && type.kind != Kind::pointer && type.kind != Kind::array && type.kind != Kind::void_type &&
         type.kind != Kind::function;
}

// CUDA's own get other names than its headers have, so that a program can include both.
std::string wanted_name(const Type& type) {
  std::string name = identifier_for(cxx::stable_name(replaced(type.name, "__nv_", "")));
  const bool is_built_in = type.kind == Kind::vector || type.kind == Kind::floating ||
                           (type.kind == Kind::integer && type.role != Role::enumeration);
  if (is_built_in && name.front() >= 'a') name.front() = static_cast<char>(name.front() - 'a' + 'A');
  return type.name == "CUtensorMap_st" ? "TensorMap" : name;
}

std::uint32_t lowest_bit(std::uint64_t number) {
  return static_cast<std::uint32_t>(std::uint64_t{1} << std::min(std::countr_zero(number), 16));
}

std::string spelled(std::int64_t value, const Type& type) {
  if (is_signed(type)) return std::to_string(value);
  return std::to_string(static_cast<std::uint64_t>(value) & (UINT64_MAX >> (64 - 8 * type.size)));
}

void add_enumerators(const Type& type, Declaration& declaration) {
  declaration.form = Declaration::Form::enumeration;
  declaration.underlying = integer_of(type.size, is_signed(type));
  declaration.align = static_cast<std::uint32_t>(type.size);
  LocalScope scope;
  for (const auto& [name, value] : type.enumerators)
    declaration.enumerators.push_back({scope.take(identifier_for(name)), spelled(value, type)});
}

// Members in the order of their offsets, with padding between.
class MemberList {
 public:
  MemberList(Declaration& declaration, LocalScope& scope) : declaration_(declaration), scope_(scope) {}

  void add(Member member, std::uint64_t size) {
    if (!is_union()) pad_to(member.offset);
    end_ = std::max(end_, member.offset + size);
    declaration_.members.push_back(std::move(member));
    is_in_bytes_ = false;
  }

  // Neighbours share a member. What overlaps a member that is there already needs no more than the rest.
  void add_bytes(std::uint64_t begin, std::uint64_t end, const std::string& for_what) {
    begin = is_union() ? 0 : std::max(begin, end_);
    if (!is_in_bytes_ && begin >= end) return;
    if (!is_in_bytes_ || begin > end_) {
      add({scope_.take(fmt::format("bytes{}", begin)), bytes_of(0), begin, "Holds " + for_what, false, true}, 0);
    } else {
      declaration_.members.back().comment += ", " + for_what;
    }
    Member& bytes = declaration_.members.back();
    bytes.type.count = std::max(bytes.type.count, end - bytes.offset);
    end_ = std::max(end_, end);
    is_in_bytes_ = true;
  }

  void pad_to(std::uint64_t offset) {
    if (offset <= end_) return;
    const std::uint64_t begin = is_union() ? 0 : end_;
    declaration_.members.push_back(
        {scope_.take(fmt::format("pad{}", begin)), bytes_of(offset - begin), begin, "", true});
  }

  [[nodiscard]] bool can_start_at(std::uint64_t offset) const { return is_union() ? offset == 0 : offset >= end_; }

 private:
  [[nodiscard]] bool is_union() const { return declaration_.form == Declaration::Form::union_type; }

  Declaration& declaration_;
  LocalScope& scope_;
  std::uint64_t end_ = 0;
  bool is_in_bytes_ = false;
};

}  // namespace

bool is_only_bytes(const Type& type) {
  if (type.kind == Kind::opaque) return type.role != Role::word;
  return type.kind == Kind::structure && (type.is_partial() || (type.fields.empty() && type.role != Role::empty_class));
}

Use bytes_of(std::uint64_t count) {
  return {.form = Use::Form::array, .element = std::make_shared<const Use>(), .count = count};
}

std::uint32_t alignment_of(const Use& type) {
  constexpr std::array<std::uint32_t, 12> scalar_sizes{1, 1, 1, 2, 4, 8, 1, 2, 4, 8, 4, 8};
  if (type.form == Use::Form::array) return alignment_of(*type.element);
  if (type.form == Use::Form::declared) return type.declaration->align;
  return type.form == Use::Form::pointer ? sizeof(std::uint64_t)
                                         : scalar_sizes.at(static_cast<std::size_t>(type.scalar));
}

TypeDeclarations::TypeDeclarations(const Interface& interface, Declarations& out) : out_(out) {
  std::vector<const Type*> types = reachable_types(interface.outermost_types());
  // What is known only by name or size then finds the fuller description that another kernel has.
  std::ranges::stable_sort(types, std::greater(), [](const Type* type) {
    return std::pair(!is_only_bytes(*type) && type->is_defined, type->size != 0);
  });
  for (const Type* type : types) {
    if (!is_class(*type) || !type->is_named()) continue;
    Class& own = class_of(*type);
    own.align = std::max(own.align, type->align);
  }
  for (const Kernel& kernel : interface.kernels) {
    for (const Param& param : kernel.params()) {
      if (!is_class(*param.type) || !param.type->is_named()) continue;
      Class& own = class_of(*param.type);
      own.align = std::max(own.align, param.align);
    }
  }
}

const std::string& TypeDeclarations::layout_key(const Type& type) {
  if (const auto known = keys_.find(&type); known != keys_.end()) return known->second;
  std::string key = fmt::format("{} {} {}", to_string(type), type.size, to_string(type.role));
  if (type.kind == Kind::array) key += layout_key(*type.element);
  const std::size_t shown = is_only_bytes(type) ? 0 : type.fields.size();
  for (const Field& field : std::span(type.fields).first(shown))
    key += fmt::format(";{} {} {} {} {}", field.name, field.offset, field.bit_offset, narrowed_width(field),
                       layout_key(*field.type));
  for (const auto& [name, value] : type.enumerators) key += fmt::format(";{}={}", name, value);
  return keys_[&type] = hash_of(key);
}

TypeDeclarations::Class& TypeDeclarations::class_of(const Type& type) {
  std::map<std::string, Class>& layouts = classes_[type.is_named() ? type.name : ""];
  if (type.is_named() && (is_only_bytes(type) || (type.role == Role::enumeration && !type.is_defined))) {
    const auto fits = [&](const auto& layout) {
      const Type& fuller = *layout.second.fullest;
      const bool is_same_kind = type.kind == Kind::opaque || fuller.kind == Kind::opaque || type.kind == fuller.kind;
      return is_same_kind && (type.size == 0 || fuller.size == type.size);
    };
    if (std::ranges::count_if(layouts, fits) == 1) return std::ranges::find_if(layouts, fits)->second;
  }
  return layouts.try_emplace(layout_key(type), Class{&type}).first->second;
}

Use TypeDeclarations::use_of(const Type& type, const std::string& context, std::uint32_t align) {
  if (const std::optional<Scalar> scalar = scalar_of(type)) return {.scalar = *scalar};
  if (type.kind == Kind::pointer) return pointer_to(type, context);
  if (type.kind == Kind::array)
    return {.form = Use::Form::array,
            .element = std::make_shared<const Use>(use_of(*type.element, context)),
            .count = type.count};

  const Type* described = &type;
  if (!type.is_named() && is_only_bytes(type)) {
    constexpr std::uint32_t usual_align = 8;
    align = std::max(align, type.align);
    align = std::min(align != 0 ? align : usual_align, lowest_bit(type.size));
    described =
        &made_up_.emplace_back(Type{.size = type.size, .name = fmt::format("Bytes{}_align{}", type.size, align)});
  }
  Class& own = class_of(*described);
  if (!own.is_defined) own.align = std::max({own.align, align, type.align});
  const Declaration& declaration = declaration_of(own, context);
  define(own);
  return {.form = Use::Form::declared, .declaration = &declaration};
}

// What it points to is defined later, so that neither a cycle nor a long chain deepens the stack.
Use TypeDeclarations::pointer_to(const Type& pointer, const std::string& context) {
  Use use{.form = Use::Form::pointer, .is_const = pointer.read_only};
  if (pointer.element == nullptr) return use;
  const Type& inner = without_arrays(*pointer.element);
  const bool is_unknown =
      inner.kind == Kind::void_type || inner.kind == Kind::function || (is_only_bytes(inner) && !inner.is_named());
  if (is_unknown) return use;
  // C cannot point to an array of a struct that is not complete yet, and no language to one of unknown length.
  if (is_class(inner)) {
    use.element = std::make_shared<const Use>(
        Use{.form = Use::Form::declared, .declaration = &declaration_of(class_of(inner), context)});
  } else {
    use.element = std::make_shared<const Use>(use_of(pointer.element->size != 0 ? *pointer.element : inner, context));
  }
  return use;
}

Declaration& TypeDeclarations::declaration_of(Class& own, const std::string& context) {
  if (own.declaration != nullptr) return *own.declaration;
  const Type& type = *own.fullest;
  own.declaration = &out_.owned.emplace_back(
      Declaration{.name = type.is_named() ? wanted_name(type) : identifier_for(context), .size = type.size});
  declared_.push_back(&own);
  return *own.declaration;
}

void TypeDeclarations::define(Class& own) {
  if (std::exchange(own.is_defined, true)) return;
  const Type& type = *own.fullest;
  Declaration& declaration = *own.declaration;
  declaration.align = own.align != 0 ? std::min(own.align, lowest_bit(type.size)) : 0;
  declaration.comment = type.is_named() ? cxx::stable_name(type.name) : "A class with no name";
  if (type.size == 0) {
    declaration.form = Declaration::Form::incomplete;
    declaration.comment += ": only its name is known";
  } else if (type.role == Role::enumeration && fits_an_integer(type)) {
    add_enumerators(type, declaration);
  } else if (type.kind == Kind::floating) {
    declaration.members.push_back({"bits", {.scalar = integer_of(type.size, false)}});
  } else if (type.fields.empty() || is_only_bytes(type)) {
    declaration.members.push_back({"bytes", bytes_of(type.size)});
    if (is_only_bytes(type)) declaration.comment += ": only its size is known";
  } else {
    add_fields(type, declaration);
  }
  declaration.align = std::max(declaration.align, 1U);
  if (type.tail != nullptr) declaration.comment += fmt::format(", which an array of {} follows", to_string(*type.tail));
  out_.types.push_back(&declaration);
}

void TypeDeclarations::add_fields(const Type& type, Declaration& declaration) {
  if (type.role == Role::union_type) declaration.form = Declaration::Form::union_type;
  std::vector<Field> fields = type.fields;
  std::ranges::stable_sort(fields, {}, [](const Field& field) { return std::pair(field.offset, field.bit_offset); });
  LocalScope scope;
  std::vector<Member> members;
  std::uint32_t natural = 1;
  for (const Field& field : fields) {
    const std::string name =
        scope.take(field.name.empty() ? fmt::format("f{}", members.size()) : identifier_for(field.name), "set");
    const Use& use =
        members
            .emplace_back(Member{name, use_of(*field.type, fmt::format("{}_{}", declaration.name, name)), field.offset})
            .type;
    if (field.offset % alignment_of(use) == 0 && type.size % alignment_of(use) == 0)
      natural = std::max(natural, alignment_of(use));
  }
  // Debug information has no alignments, so that of a class that no kernel takes by value may be greater.
  if (declaration.align == 0) declaration.align = natural;

  MemberList list(declaration, scope);
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const Field& field = fields[i];
    Member& member = members[i];
    const std::uint32_t align = alignment_of(member.type);
    const std::uint32_t bits = std::min(narrowed_width(field), 64U);
    if (bits == 0 && align <= declaration.align && field.offset % align == 0 && list.can_start_at(field.offset)) {
      list.add(std::move(member), field.type->size);
      continue;
    }
    if (bits != 0 && !fits_an_integer(*field.type))
      member.type = {.scalar = integer_of(sizeof(std::uint64_t), is_signed(*field.type))};
    list.add_bytes(field.offset, end_of(field), member.name);
    declaration.accessors.push_back(
        {member.name, member.type, field.offset, field.bit_offset, bits, is_signed_in_bits(*field.type)});
  }
  list.pad_to(type.size);
}

void TypeDeclarations::finish(GlobalScope& scope) {
  for (std::size_t next = 0; next < declared_.size();) define(*declared_[next++]);
  for (const Class* own : declared_) {
    std::vector<std::string> endings{"", "_dtype"};
    for (const Constant& enumerator : own->declaration->enumerators) endings.push_back('_' + enumerator.name);
    scope.want(own->declaration->name, layout_key(*own->fullest), std::move(endings));
  }
}

}  // namespace ptxsig::generated
