#include <algorithm>

#include "bindings/printing.hpp"

// A file for Go 1.21 or later. It needs no cgo.
namespace ptxsig::generated {
namespace {

// Exported names are no keywords, so only the file's own need avoiding.
constexpr std::string_view reserved = " Pointer ConstPointer WithParams ";

constexpr std::uint32_t greatest_align = 8;

constexpr std::string_view pointers = R"(
// Pointer is an address on the GPU, where a kernel may write a T.
type Pointer[T any] uint64

// ConstPointer is an address on the GPU, where a kernel only reads a T.
type ConstPointer[T any] uint64
)";

constexpr std::string_view with_pinned = R"(
func withPinned[T any](args *T, params []unsafe.Pointer, launch func(*unsafe.Pointer)) {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	pinner.Pin(args)
	launch(unsafe.SliceData(params))
}
)";

constexpr std::string_view byte_functions = R"(
func bytesOf[T any](value *T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(value)), unsafe.Sizeof(*value))
}
)";

constexpr std::string_view bit_functions = R"(
func getBits(bytes []byte, first, count int, isSigned bool) (value uint64) {
	for i := 0; i < count || (isSigned && i < 64); i++ {
		at := first + min(i, count-1)
		value |= uint64(bytes[at/8]>>(at%8)&1) << i
	}
	return value
}

func setBits(bytes []byte, first, count int, value []byte) {
	for i := 0; i < count; i++ {
		at := first + i
		bytes[at/8] = bytes[at/8]&^(1<<(at%8)) | value[i/8]>>(i%8)&1<<(at%8)
	}
}
)";

std::string exported(std::string_view name) { return unreserved(pascal_case(name), reserved); }

std::string_view scalar_type(Scalar scalar) {
  return scalar_name(scalar, {"bool", "byte", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64",
                              "float32", "float64"});
}

std::string spelled(const Use& type) {
  if (type.form == Use::Form::array) return fmt::format("[{}]{}", type.count, spelled(*type.element));
  if (type.form == Use::Form::pointer)
    return fmt::format("{}Pointer[{}]", type.is_const ? "Const" : "", type.element ? spelled(*type.element) : "any");
  return type.form == Use::Form::scalar ? std::string(scalar_type(type.scalar)) : exported(type.declaration->name);
}

struct Row {
  std::string name, rest, comment{};
};

// In columns, as gofmt has them: a comment starts them anew.
void add_rows(std::string& text, const std::vector<Row>& rows) {
  for (auto first = rows.begin(); first != rows.end();) {
    const std::span block(first,
                          std::find_if(first + 1, rows.end(), [](const Row& row) { return !row.comment.empty(); }));
    std::size_t width = 0;
    for (const Row& row : block) width = std::max(width, row.name.size());
    if (!first->comment.empty()) line(text, "\t// {}.", comment_text(first->comment));
    for (const Row& row : block) line(text, "\t{:<{}} {}", row.name, width, row.rest);
    first += std::ssize(block);
  }
}

void add_struct(std::string& text, const std::string& name, std::span<const Member> members,
                std::vector<Row> rows = {}) {
  for (const Member& member : members)
    rows.push_back({member.is_padding ? "_" : exported(member.name), spelled(member.type), member.comment});
  line(text, "type {} struct{}", name, rows.empty() ? "{}" : " {");
  add_rows(text, rows);
  if (!rows.empty()) line(text, "}}");
}

void add_constants(std::string& text, const std::vector<Row>& rows) {
  if (rows.empty()) return;
  line(text, "\nconst (");
  add_rows(text, rows);
  line(text, ")");
}

void add_accessor(std::string& text, const std::string& owner, const Accessor& field) {
  const std::string name = pascal_case(field.name);
  const std::string type = spelled(field.type);
  const std::uint64_t first = field.first_bit();
  line(text, "\nfunc (v *{}) {}() (value {}) {{", owner, exported(name), type);
  if (field.bit_width != 0) {
    line(text, "\tbits := getBits(bytesOf(v), {}, {}, {})\n\tcopy(bytesOf(&value), bytesOf(&bits))", first,
         field.bit_width, field.is_signed);
  } else {
    line(text, "\tcopy(bytesOf(&value), bytesOf(v)[{}:])", field.offset);
  }
  line(text, "\treturn value\n}}\n\nfunc (v *{}) Set{}(value {}) {{", owner, name, type);
  if (field.bit_width != 0) {
    line(text, "\tsetBits(bytesOf(v), {}, {}, bytesOf(&value))\n}}", first, field.bit_width);
  } else {
    line(text, "\tcopy(bytesOf(v)[{}:], bytesOf(&value))\n}}", field.offset);
  }
}

// Go has no unions, so theirs are bytes, and each member has accessors.
Declaration without_union(Declaration type) {
  if (type.form != Declaration::Form::union_type) return type;
  for (const Member& member : type.members) {
    if (!member.is_padding && !member.holds_accessors) type.accessors.push_back({member.name, member.type});
  }
  type.members = {{"", bytes_of(type.size), 0, "", true}};
  return type;
}

void add_record(std::string& text, const Declaration& type) {
  const std::string name = exported(type.name);
  const std::uint32_t align = std::min(type.align, greatest_align);
  if (align != type.align)
    line(text, "// On the GPU it is aligned to {} bytes. An argument need not be, as the driver copies it.",
         type.align);
  const bool is_aligned =
      std::ranges::any_of(type.members, [&](const Member& member) { return alignment_of(member.type) >= align; });
  add_struct(text, name, type.members,
             is_aligned ? std::vector<Row>() : std::vector<Row>{{"_", fmt::format("[0]uint{}", align * 8)}});

  line(text, "\n// This compiles only where the layout is the device's.\nfunc _(v *{}) {{", name);
  line(text, "\t_ = [{}]byte([unsafe.Sizeof(*v)]byte{{}})", type.size);
  line(text, "\t_ = [{}]byte([unsafe.Alignof(*v)]byte{{}})", align);
  for (const Member& member : type.members) {
    if (!member.is_padding)
      line(text, "\t_ = [{}]byte([unsafe.Offsetof(v.{})]byte{{}})", member.offset, exported(member.name));
  }
  line(text, "}}");
  for (const Accessor& field : type.accessors) add_accessor(text, name, field);
}

void add_type(std::string& text, const Declaration& type) {
  const std::string name = exported(type.name);
  line(text, "\n// {} is {}.", name, comment_text(type.comment));
  if (type.form == Declaration::Form::incomplete) return add_struct(text, name, {});
  if (type.form != Declaration::Form::enumeration) return add_record(text, without_union(type));
  line(text, "type {} {}", name, scalar_type(type.underlying));
  std::vector<Row> rows;
  rows.reserve(type.enumerators.size());
  for (const auto& [enumerator, value] : type.enumerators)
    rows.push_back({exported(type.name + '_' + enumerator), fmt::format("{} = {}", name, value)});
  add_constants(text, rows);
}

Row symbol_row(const std::string& name, const std::string& symbol) {
  return {exported(name + "_symbol"), "= " + string_literal(symbol, "\\x{:02x}")};
}

void add_kernel(std::string& text, const KernelDeclaration& kernel) {
  const std::string name = exported(kernel.name + "_args");
  line(text, "\n// {} are the arguments of {}.", name, comment_text(kernel.comment));
  add_struct(text, name, kernel.params);
  std::vector<Row> rows{symbol_row(kernel.name, kernel.symbol)};
  for (const auto& [bound, value] : kernel.bounds) rows.push_back({exported(kernel.name + '_' + bound), "= " + value});
  add_constants(text, rows);
  line(text, "\n// WithParams calls launch with kernelParams, which is valid until it returns.");
  line(text, "func (a {}) WithParams(launch func(params *unsafe.Pointer)) {{\n\twithPinned(&a, []unsafe.Pointer{{",
       name);
  for (const Member& param : kernel.params) line(text, "\t\tunsafe.Pointer(&a.{}),", exported(param.name));
  line(text, "\t\tnil,\n\t}}, launch)\n}}");
}

void add_variable(std::string& text, const VariableDeclaration& variable) {
  line(text, "\n// {0} is that of {1}.\ntype {0} = {2}", exported(variable.name + "_type"),
       comment_text(variable.comment), spelled(variable.type));
  add_constants(text, {symbol_row(variable.name, variable.symbol),
                       {exported(variable.name + "_size"), fmt::format("= {}", variable.size)}});
}

}  // namespace

std::string print_go(const Declarations& declarations, const std::string& package) {
  std::string text = fmt::format("// {}\n\npackage {}\n\nimport (\n\t\"runtime\"\n\t\"unsafe\"\n)\n{}{}",
                                 generated_mark, package, pointers, with_pinned);
  const auto has_accessors = [](const Declaration* type) {
    return !type->accessors.empty() || type->form == Declaration::Form::union_type;
  };
  if (std::ranges::any_of(declarations.types, has_accessors)) text += byte_functions;
  if (declarations.has_bit_fields()) text += bit_functions;
  for (const Declaration* type : declarations.types) add_type(text, *type);
  for (const KernelDeclaration& kernel : declarations.kernels) add_kernel(text, kernel);
  for (const VariableDeclaration& variable : declarations.variables) add_variable(text, variable);
  return text;
}

}  // namespace ptxsig::generated
