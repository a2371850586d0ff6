#include <algorithm>
#include <array>
#include <charconv>

#include "ptxsig/limits.hpp"
#include "signature/conventions.hpp"
#include "support/text.hpp"
#include "types/builtin_types.hpp"
#include "types/demangle.hpp"
#include "types/name.hpp"
#include "types/stable_name.hpp"
#include "types/type.hpp"

// The provider of what a symbol of Numba's says: f(Array<float, 2, C, mutable, aligned>, UniTuple<short, 2>,
// float32_2a).
namespace ptxsig {
namespace {

// Numba's own names, which it uses where C++ has no letter for a type. Null for one that is not known.
TypeRef scalar_named(std::string_view word) {
  constexpr auto own_names =
      std::to_array<std::pair<std::string_view, std::string_view>>({{"float16", "__half"},
                                                                    {"half", "__half"},
                                                                    {"bfloat16", "__nv_bfloat16"},
                                                                    {"float32", "float"},
                                                                    {"float64", "double"},
                                                                    {"complex64", "float2"},
                                                                    {"complex128", "double2"}});
  const auto* own = std::ranges::find(own_names, word, &std::pair<std::string_view, std::string_view>::first);
  if (own != own_names.end()) return cxx::builtin_type(own->second);
  if (TypeRef builtin = cxx::builtin_type(word)) return builtin;
  return cxx::builtin_or_typedef(fmt::format("{}_t", word));
}

std::uint32_t number_in(const Name& name) {
  std::uint32_t number = 0;
  std::from_chars(name.word.data(), name.word.data() + name.word.size(), number);
  return number;
}

// Goes through the arguments, and gathers a name and a type for each slot.
class SlotReader {
 public:
  struct Slot {
    std::string name;
    TypeRef type;  // Null where it is not known.
  };

  explicit SlotReader(std::size_t most_slots) : most_slots_(most_slots) {}

  Argument read(const Name& type, const std::string& name) {
    const std::vector<NameRef> parts = type.arguments.value_or(std::vector<NameRef>());
    if (type.word == "Array" && parts.size() >= 4) return array(parts, name);
    if (type.word == "Tuple") return tuple(parts, name);
    if (type.word == "UniTuple" && parts.size() == 2)
      return tuple(std::vector(std::min<std::size_t>(number_in(*parts[1]), most_slots_ + 1), parts[0]), name);
    if (type.word == "complex64" || type.word == "complex128") {
      Argument number =
          tuple(std::vector(2, cxx::make_name({.word = type.word == "complex64" ? "float" : "double"})), name);
      number.type = type.word;
      return number;
    }
    constexpr std::string_view escaped_star = "_2a";
    const bool is_pointer = type.word.ends_with(escaped_star);
    TypeRef scalar =
        scalar_named(std::string_view(type.word).substr(0, type.word.size() - (is_pointer ? escaped_star.size() : 0)));
    if (is_pointer) scalar = pointer_to(scalar, false, sizeof(std::uint64_t));
    Argument argument{.first_slot = next_slot(), .type = scalar ? to_string(*scalar) : type.word};
    slots.push_back({name, std::move(scalar)});
    return argument;
  }

  std::vector<Slot> slots;

 private:
  [[nodiscard]] std::uint32_t next_slot() const { return static_cast<std::uint32_t>(slots.size()); }

  Argument array(const std::vector<NameRef>& parts, const std::string& name) {
    const TypeRef element = scalar_named(parts[0]->word);
    const auto rank = static_cast<std::uint32_t>(std::min<std::size_t>(number_in(*parts[1]), most_slots_));
    const char order = parts[2]->word == "C" || parts[2]->word == "F" ? parts[2]->word.front() : 'A';
    std::vector<std::string_view> dimensions(rank, ":");
    if (rank != 0 && order != 'A') dimensions[order == 'C' ? rank - 1 : 0] = "::1";
    Argument argument{Argument::Form::array, next_slot(), rank, order,
                      fmt::format("{}[{}]", element ? to_string(*element) : parts[0]->word, joined(dimensions, ", "))};

    static const TypeRef count = make_type({.kind = Kind::integer, .size = sizeof(std::int64_t)});
    slots.insert(slots.end(),
                 {{name + ".meminfo", nullptr},
                  {name + ".parent", nullptr},
                  {name + ".size", count},
                  {name + ".itemsize", count},
                  {name + ".data", pointer_to(element, parts[3]->word == "readonly", sizeof(std::uint64_t))}});
    for (const char* list : {"shape", "strides"}) {
      for (std::uint32_t i = 0; i < rank; ++i) slots.push_back({fmt::format("{}.{}[{}]", name, list, i), count});
    }
    return argument;
  }

  Argument tuple(const std::vector<NameRef>& parts, const std::string& name) {
    Argument argument{.form = Argument::Form::tuple, .first_slot = next_slot()};
    for (std::size_t i = 0; i < parts.size() && slots.size() <= most_slots_ && ++part_count_ <= limits::parameter_count;
         ++i)
      argument.parts.push_back(read(*parts[i], fmt::format("{}[{}]", name, i)));
    argument.type = '(' + joined(argument.parts, ", ", [](const Argument& part) { return part.type; }) + ')';
    return argument;
  }

  std::size_t most_slots_;
  std::size_t part_count_ = 0;  // Empty tuples take no slots.
};

}  // namespace

void add_numba_convention(Signature& signature) {
  if (!cxx::is_from_numba(signature.name)) return;
  signature.name = cxx::stable_name(signature.name);
  signature.has_tags = true;
  const auto demangled = cxx::demangle(signature.symbol);
  if (!demangled || !demangled->params) return;

  SlotReader reader(signature.params.size());
  std::vector<Argument> arguments;
  for (const TypeRef& type : *demangled->params) {
    if (reader.slots.size() > signature.params.size()) return;
    arguments.push_back(reader.read(type->identity ? *type->identity : Name{.word = type->name},
                                    fmt::format("arg{}", arguments.size() + 1)));
  }
  const auto fits = [](const SlotReader::Slot& slot, const Param& param) {
    return !slot.type || slot.type->size == param.size;
  };
  if (!std::ranges::equal(reader.slots, signature.params, fits)) return;

  signature.convention = Convention::numba;
  signature.arguments = std::move(arguments);
  for (std::size_t i = 0; i < reader.slots.size(); ++i) {
    Param& param = signature.params[i];
    if (param.name.empty() && reader.slots.size() != signature.arguments.size())
      param.name = std::move(reader.slots[i].name);
    if (!reader.slots[i].type) continue;
    param.type = std::move(reader.slots[i].type);
    param.evidence = Evidence::symbol;
  }
}

}  // namespace ptxsig
