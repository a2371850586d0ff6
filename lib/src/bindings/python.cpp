#include <algorithm>

#include "bindings/printing.hpp"

// A module that needs only the standard library.
namespace ptxsig::generated {
namespace {

constexpr std::string_view keywords =
    " False None True and as assert async await break class continue def del elif else except finally for from global "
    "if"
    " import in is lambda nonlocal not or pass raise return try while with yield ctypes params from_param ";

// What the file itself uses, and what linters refuse.
constexpr std::string_view reserved_types = " False None True ImportError I O ";

constexpr std::uint32_t greatest_align = 8;

constexpr std::string_view prelude = R"(

def _require_layout(record, size, offsets):
    found = {name: getattr(record, name).offset for name in offsets}
    if (ctypes.sizeof(record), found) != (size, offsets):
        raise ImportError(f"{record.__name__} has another layout than on the device")


class _Arguments(ctypes.Structure):
    __slots__ = ()

    def params(self):
        """kernelParams, which keeps these arguments alive."""
        fields = [getattr(type(self), name) for name, _ in self._fields_]
        addresses = [ctypes.addressof(self) + field.offset for field in fields]
        array = (ctypes.c_void_p * (len(fields) + 1))(*addresses)
        array.arguments = self
        return array
)";

constexpr std::string_view accessor_functions = R"(

def _unaligned(kind, offset):
    def get(self):
        box = (kind * 1).from_buffer(self, offset)
        return box[0]

    def put(self, value):
        box = (kind * 1).from_buffer(self, offset)
        box[0] = value

    return property(get, put)


def _bits(first, count, is_signed):
    mask = (1 << count) - 1

    def get(self):
        value = int.from_bytes(self, "little") >> first & mask
        return value - mask - 1 if is_signed and value > mask >> 1 else value

    def put(self, value):
        rest = int.from_bytes(self, "little") & ~(mask << first)
        whole = (rest | (value & mask) << first).to_bytes(ctypes.sizeof(self), "little")
        ctypes.memmove(ctypes.addressof(self), whole, len(whole))

    return property(get, put)
)";

std::string type_name(std::string_view name) { return unreserved(pascal_case(name), reserved_types); }

std::string field_name(std::string_view name) { return unreserved(std::string(name), keywords); }

std::string dtype_name(const Declaration& type) { return upper_case(type.name) + "_DTYPE"; }

bool is_enumeration(const Use& type) {
  return type.form == Use::Form::declared && type.declaration->form == Declaration::Form::enumeration;
}

std::string_view scalar_type(Scalar scalar) {
  return scalar_name(scalar, {"bool", "int8", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64",
                              "float", "double"});
}

std::string ctype_of(const Use& type) {
  if (type.form == Use::Form::array) return fmt::format("{} * {}", ctype_of(*type.element), type.count);
  if (type.form == Use::Form::pointer) return "ctypes.c_void_p";
  if (type.form == Use::Form::declared && !is_enumeration(type)) return type_name(type.declaration->name);
  return fmt::format("ctypes.c_{}", scalar_type(is_enumeration(type) ? type.declaration->underlying : type.scalar));
}

std::string dtype_of(const Use& type) {
  if (type.form == Use::Form::array) {
    std::vector<std::string> lengths;
    const Use* element = &type;
    for (; element->form == Use::Form::array; element = element->element.get())
      lengths.push_back(std::to_string(element->count));
    return fmt::format("({}, ({}{}))", dtype_of(*element), joined(lengths, ", "), lengths.size() == 1 ? "," : "");
  }
  if (type.form == Use::Form::pointer) return "\"<u8\"";
  if (type.form == Use::Form::declared && !is_enumeration(type)) return dtype_name(*type.declaration);
  const Scalar scalar = is_enumeration(type) ? type.declaration->underlying : type.scalar;
  return fmt::format(
      "\"{}\"", scalar_name(scalar, {"?", "i1", "i1", "<i2", "<i4", "<i8", "u1", "<u2", "<u4", "<u8", "<f4", "<f8"}));
}

// What ctypes does not keep: a pointer's pointee, which the host must not follow, and an enum's name.
std::string meaning_of(const Use& type, bool is_whole = true) {
  if (type.form == Use::Form::array)
    return is_whole ? meaning_of(*type.element) : fmt::format("{}[{}]", meaning_of(*type.element, false), type.count);
  if (type.form == Use::Form::pointer)
    return fmt::format("{}{}*", type.element ? meaning_of(*type.element, false) : "void",
                       type.is_const ? " const" : "");
  if (is_whole && !is_enumeration(type)) return "";
  return type.form == Use::Form::scalar ? std::string(scalar_type(type.scalar)) : type_name(type.declaration->name);
}

// A formatter would break a long line in ways that depend on its version.
void add_statement(std::string& text, const std::string& statement) {
  constexpr std::size_t width = 88;
  text +=
      longest_line(statement) > width ? fmt::format("\n\n# fmt: off\n{}# fmt: on\n", statement) : "\n\n" + statement;
}

std::string fields_of(std::span<const Member> members) {
  std::string text;
  for (const Member& member : members) {
    const std::string meaning = meaning_of(member.type);
    if (!meaning.empty() || !member.comment.empty())
      line(text, "        # {}{}{}", meaning, !meaning.empty() && !member.comment.empty() ? ": " : "",
           comment_text(member.comment));
    line(text, "        (\"{}\", {}),", field_name(member.name), ctype_of(member.type));
  }
  // With no slots, a misspelt field is an error.
  return fmt::format("    __slots__ = ()\n    _fields_ = [{}]\n", text.empty() ? "" : '\n' + text + "    ");
}

template <class Spell>
std::string rows_of(const Declaration& type, Spell spell) {
  std::string text;
  for (const Member& member : type.members) {
    if (!member.is_padding) line(text, "        {},", spell(member));
  }
  return text;
}

void add_record(std::string& text, const Declaration& type, const std::string& comment) {
  const std::string name = type_name(type.name);
  const std::uint32_t align = std::min(type.align, greatest_align);
  const bool is_aligned =
      std::ranges::any_of(type.members, [&](const Member& member) { return alignment_of(member.type) >= align; });
  std::string fields = fields_of(type.members);
  if (!is_aligned)
    fields.insert(fields.rfind("    ]"), fmt::format("        (\"_aligned\", ctypes.c_uint{} * 0),\n", align * 8));
  std::string statement = fmt::format("{}class {}(ctypes.{}):\n{}", comment, name,
                                      type.form == Declaration::Form::union_type ? "Union" : "Structure", fields);
  for (const Accessor& field : type.accessors) {
    if (field.bit_width == 0)
      line(statement, "    {} = _unaligned({}, {})", field_name(field.name), ctype_of(field.type), field.offset);
    if (field.bit_width != 0)
      line(statement, "    {} = _bits({}, {}, {})", field_name(field.name), field.first_bit(), field.bit_width,
           field.is_signed ? "True" : "False");
  }

  const auto quoted = [](const Member& member) { return fmt::format("\"{}\"", field_name(member.name)); };
  line(statement, "\n\n_require_layout(\n    {},\n    {},\n    {{\n{}    }},\n)", name, type.size,
       rows_of(type, [&](const Member& member) { return fmt::format("{}: {}", quoted(member), member.offset); }));
  line(statement, "{} = {{\n    \"names\": [\n{}    ],", dtype_name(type), rows_of(type, quoted));
  line(statement, "    \"formats\": [\n{}    ],",
       rows_of(type, [](const Member& member) { return dtype_of(member.type); }));
  line(statement, "    \"offsets\": [\n{}    ],", rows_of(type, [](const Member& member) { return member.offset; }));
  line(statement, "    \"itemsize\": {},\n}}", type.size);
  add_statement(text, statement);
}

void add_type(std::string& text, const Declaration& type) {
  const std::string comment = fmt::format("# {}.\n", comment_text(type.comment));
  if (type.form == Declaration::Form::incomplete) return;
  if (type.form != Declaration::Form::enumeration) return add_record(text, type, comment);
  std::string statement = fmt::format("{}class {}(enum.IntEnum):\n", comment, type_name(type.name));
  for (const auto& [name, value] : type.enumerators)
    line(statement, "    {} = {}", unreserved(upper_case(name), reserved_types), value);
  add_statement(text, type.enumerators.empty() ? statement + "    pass\n" : statement);
}

std::string symbol_literal(const std::string& symbol) { return 'b' + string_literal(symbol, "\\x{:02x}"); }

void add_kernel(std::string& text, const KernelDeclaration& kernel) {
  std::vector<Member> params = kernel.params;
  std::string constants = fmt::format("    SYMBOL = {}\n", symbol_literal(kernel.symbol));
  for (const auto& [bound, value] : kernel.bounds) line(constants, "    {} = {}", upper_case(bound), value);
  for (Member& param : params) {
    if (contains(constants, fmt::format(" {} =", param.name))) param.name += '_';
  }
  add_statement(text, fmt::format("# {}.\nclass {}(_Arguments):\n{}{}", comment_text(kernel.comment),
                                  type_name(kernel.name + "_args"), constants, fields_of(params)));
}

void add_variable(std::string& text, const VariableDeclaration& variable) {
  add_statement(text,
                fmt::format("# {0}.\n{1} = {2}\n{3}_SYMBOL = {4}\n{3}_SIZE = {5}\n", comment_text(variable.comment),
                            type_name(variable.name + "_type"), ctype_of(variable.type), upper_case(variable.name),
                            symbol_literal(variable.symbol), variable.size));
}

}  // namespace

std::string print_python(const Declarations& declarations, const std::string& /*package*/) {
  const auto any_type = [&](auto has) { return std::ranges::any_of(declarations.types, has); };
  std::string text = fmt::format(
      "# {}\n\"\"\"Kernels' arguments and types. NumPy takes each NAME_DTYPE as a dtype.\"\"\"\n\nimport ctypes\n",
      generated_mark);
  if (any_type([](const Declaration* type) { return type->form == Declaration::Form::enumeration; }))
    text += "import enum\n";
  text += prelude;
  if (any_type([](const Declaration* type) { return !type->accessors.empty(); })) text += accessor_functions;
  for (const Declaration* type : declarations.types) add_type(text, *type);
  for (const KernelDeclaration& kernel : declarations.kernels) add_kernel(text, kernel);
  for (const VariableDeclaration& variable : declarations.variables) add_variable(text, variable);
  return text;
}

}  // namespace ptxsig::generated
