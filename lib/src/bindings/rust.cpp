#include <algorithm>

#include "bindings/printing.hpp"

// A module for Rust 1.77 or later, for `mod` or `include!`, with or without the standard library.
namespace ptxsig::generated {
namespace {

constexpr std::string_view keywords =
    " abstract as async await become box break const continue crate do dyn else enum extern false final fn for gen if "
    "impl"
    " in let loop macro match mod move mut override priv pub ref return self static struct super trait true try type"
    " typeof unsafe unsized use virtual where while yield clone default ";

// What the file itself uses.
constexpr std::string_view reserved_types = " Self Clone Copy Debug Default Eq FnOnce Hash PartialEq R ";

constexpr std::string_view bit_functions = R"(
#[allow(dead_code)]
fn get_bits<T>(from: &T, first: usize, count: usize, is_signed: bool) -> u64 {
    let bytes: *const u8 = core::ptr::from_ref(from).cast();
    let mut value = 0;
    for i in 0..if is_signed { 64 } else { count } {
        let at = first + i.min(count - 1);
        value |= u64::from((unsafe { *bytes.add(at / 8) } >> (at % 8)) & 1) << i;
    }
    value
}

#[allow(dead_code)]
fn set_bits<T>(to: &mut T, first: usize, count: usize, value: u64) {
    let bytes: *mut u8 = core::ptr::from_mut(to).cast();
    for i in 0..count {
        let (byte, bit) = (unsafe { &mut *bytes.add((first + i) / 8) }, (first + i) % 8);
        *byte = (*byte & !(1 << bit)) | ((((value >> i) & 1) as u8) << bit);
    }
}
)";

std::string type_name(std::string_view name) { return unreserved(pascal_case(name), reserved_types); }

std::string field_name(const Member& member) { return unreserved(snake_case(member.name), keywords); }

std::string_view scalar_type(Scalar scalar) {
  return scalar_name(scalar,
                     {"bool", "core::ffi::c_char", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "f32", "f64"});
}

std::string spelled(const Use& type) {
  if (type.form == Use::Form::array) return fmt::format("[{}; {}]", spelled(*type.element), type.count);
  if (type.form == Use::Form::pointer)
    return fmt::format("*{} {}", type.is_const ? "const" : "mut",
                       type.element ? spelled(*type.element) : "core::ffi::c_void");
  return type.form == Use::Form::scalar ? std::string(scalar_type(type.scalar)) : type_name(type.declaration->name);
}

// rustfmt would break a long line in ways that depend on its version.
void add_item(std::string& text, const std::string& item, std::string_view comment = {}) {
  constexpr std::size_t width = 100;
  text += '\n';
  if (!comment.empty()) line(text, "/// `{}`", comment_text(comment));
  if (longest_line(item) > width) line(text, "#[rustfmt::skip]");
  text += item;
}

std::string fields_of(std::span<const Member> members) {
  std::string text = members.empty() ? "{" : "{\n";
  for (const Member& member : members) {
    if (!member.comment.empty()) line(text, "    /// {}", comment_text(member.comment));
    line(text, "    pub {}: {},", field_name(member), spelled(member.type));
  }
  return text + "}\n";
}

void add_enumeration(std::string& text, const Declaration& type) {
  // A Rust enum could not hold the other values that a C++ one can.
  const std::string name = type_name(type.name);
  add_item(text,
           fmt::format("#[repr(transparent)]\n#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, "
                       "Hash)]\n#[allow(dead_code, clippy::upper_case_acronyms)]\n"
                       "pub struct {}(pub {});\n",
                       name, scalar_type(type.underlying)),
           type.comment);
  if (type.enumerators.empty()) return;
  std::string item = fmt::format("#[allow(dead_code)]\nimpl {} {{\n", name);
  for (const auto& [enumerator, value] : type.enumerators)
    line(item, "    pub const {}: Self = Self({});", upper_case(enumerator), value);
  add_item(text, item + "}\n");
}

void add_bit_accessors(std::string& item, const Accessor& field) {
  const std::string range = fmt::format("{}, {}", field.first_bit(), field.bit_width);
  const bool is_enum = field.type.form == Use::Form::declared;
  const std::string name = spelled(field.type);
  std::string result = name == "bool" ? "bits != 0" : "bits as _";
  if (is_enum) result = name + "(bits as _)";
  line(item, "    pub fn {}(&self) -> {} {{", unreserved(snake_case(field.name), keywords), name);
  line(item, "        let bits = get_bits(self, {}, {});\n        {}\n    }}", range, field.is_signed, result);
  line(item, "    pub fn set_{}(&mut self, value: {}) {{", snake_case(field.name), name);
  line(item, "        set_bits(self, {}, value{} as _);\n    }}", range, is_enum ? ".0" : "");
}

void add_unaligned_accessors(std::string& item, const Accessor& field) {
  const std::string name = spelled(field.type);
  line(item, "    pub fn {}(&self) -> {} {{\n        let start: *const Self = self;",
       unreserved(snake_case(field.name), keywords), name);
  line(item, "        unsafe {{ core::ptr::read_unaligned(start.byte_add({}).cast()) }}\n    }}", field.offset);
  line(item, "    pub fn set_{}(&mut self, value: {}) {{\n        let start: *mut Self = self;", snake_case(field.name),
       name);
  line(item, "        unsafe {{ core::ptr::write_unaligned(start.byte_add({}).cast(), value) }}\n    }}", field.offset);
}

void add_record(std::string& text, const Declaration& type) {
  const std::string name = type_name(type.name);
  const std::string_view keyword = type.form == Declaration::Form::union_type ? "union" : "struct";
  add_item(text,
           fmt::format("#[repr(C, align({}))]\n#[derive(Clone, Copy)]\n#[allow(dead_code, "
                       "clippy::upper_case_acronyms)]\npub {} {} {}",
                       type.align, keyword, name, fields_of(type.members)),
           type.comment);
  add_item(
      text,
      fmt::format(
          "impl Default for {} {{\n    fn default() -> Self {{\n        unsafe {{ core::mem::zeroed() }}\n    }}\n}}\n",
          name));

  std::string checks = "const _: () = {\n";
  line(checks, "    assert!(core::mem::size_of::<{}>() == {});", name, type.size);
  line(checks, "    assert!(core::mem::align_of::<{}>() == {});", name, type.align);
  for (const Member& member : type.members) {
    if (!member.is_padding)
      line(checks, "    assert!(core::mem::offset_of!({}, {}) == {});", name, field_name(member), member.offset);
  }
  add_item(text, checks + "};\n");

  if (type.accessors.empty()) return;
  std::string item = fmt::format(
      "#[allow(dead_code, clippy::wrong_self_convention)]\n#[allow(clippy::not_unsafe_ptr_arg_deref)]\nimpl {} {{\n",
      name);
  for (const Accessor& field : type.accessors) {
    if (field.bit_width != 0) {
      add_bit_accessors(item, field);
    } else {
      add_unaligned_accessors(item, field);
    }
  }
  add_item(text, item + "}\n");
}

std::string symbol_literal(const std::string& symbol) { return 'c' + string_literal(symbol, "\\x{:02x}"); }

void add_kernel(std::string& text, const KernelDeclaration& kernel) {
  const std::string name = type_name(kernel.name + "_args");
  add_item(text,
           fmt::format("#[derive(Clone, Copy)]\n#[allow(dead_code)]\npub struct {} {}", name, fields_of(kernel.params)),
           kernel.comment);

  std::string item = fmt::format("#[allow(dead_code)]\nimpl {} {{\n", name);
  line(item, "    pub const SYMBOL: &'static core::ffi::CStr = {};", symbol_literal(kernel.symbol));
  for (const auto& [bound, value] : kernel.bounds) line(item, "    pub const {}: u32 = {};", upper_case(bound), value);
  line(item, "\n    /// Calls `launch` with `kernelParams`, which is valid until it returns.");
  line(item, "    pub fn with_params<R>(&mut self, launch: impl FnOnce(*mut *mut core::ffi::c_void) -> R) -> R {{");
  line(item, "        let mut params = [core::ptr::null_mut(); {}];", std::max<std::size_t>(kernel.params.size(), 1));
  for (std::size_t i = 0; i < kernel.params.size(); ++i)
    line(item, "        params[{}] = core::ptr::addr_of_mut!(self.{}).cast();", i, field_name(kernel.params[i]));
  add_item(text, item + "        launch(params.as_mut_ptr())\n    }\n}\n");
}

void add_variable(std::string& text, const VariableDeclaration& variable) {
  const std::string constant = "#[allow(dead_code)]\npub const " + upper_case(variable.name);
  add_item(text,
           fmt::format("#[allow(dead_code)]\npub type {} = {};\n", type_name(variable.name + "_type"),
                       spelled(variable.type)),
           variable.comment);
  add_item(text, fmt::format("{}_SYMBOL: &core::ffi::CStr = {};\n", constant, symbol_literal(variable.symbol)));
  add_item(text, fmt::format("{}_SIZE: usize = {};\n", constant, variable.size));
}

}  // namespace

std::string print_rust(const Declarations& declarations, const std::string& /*package*/) {
  std::string text = fmt::format(
      "// {}\n//\n// Pointers hold the GPU's addresses. Zeros are a value of every type here.\n", generated_mark);
  if (declarations.has_bit_fields()) text += bit_functions;
  for (const Declaration* type : declarations.types) {
    if (type->form == Declaration::Form::enumeration) {
      add_enumeration(text, *type);
    } else if (type->form == Declaration::Form::incomplete) {
      add_item(text,
               fmt::format("#[repr(C)]\n#[allow(dead_code, clippy::upper_case_acronyms)]\npub struct {}([u8; 0]);\n",
                           type_name(type->name)),
               type->comment);
    } else {
      add_record(text, *type);
    }
  }
  for (const KernelDeclaration& kernel : declarations.kernels) add_kernel(text, kernel);
  for (const VariableDeclaration& variable : declarations.variables) add_variable(text, variable);
  return text;
}

}  // namespace ptxsig::generated
