#include <set>

#include "bindings/printing.hpp"
#include "support/hash.hpp"

// A header for C11 and C++11.
namespace ptxsig::generated {
namespace {

constexpr std::string_view reserved =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class compl"
    " concept const consteval constexpr constinit const_cast continue co_await co_return co_yield decltype default "
    "delete"
    " do double dynamic_cast else enum explicit export extern false float for friend goto if inline int long mutable"
    " namespace new noexcept not not_eq nullptr operator or or_eq private protected public register reinterpret_cast"
    " requires restrict return short signed sizeof static static_assert static_cast struct switch template this"
    " thread_local throw true try typedef typeid typename typeof union unsigned using virtual void volatile wchar_t "
    "while"
    " xor xor_eq assert complex errno I linux NULL offsetof stderr stdin stdout unix EOF size_t ptrdiff_t int8_t "
    "int16_t"
    " int32_t int64_t uint8_t uint16_t uint32_t uint64_t  params ";

// These are fine for a member.
constexpr std::string_view reserved_for_types = " args index memcpy memset self std strlen value ";

constexpr std::string_view bit_functions = R"(
#ifndef PTXSIG_BIT_FUNCTIONS
#define PTXSIG_BIT_FUNCTIONS
static inline uint64_t ptxsig_get_bits(const void *from, size_t first, unsigned count, bool is_signed) {
  uint64_t value = 0;
  for (unsigned i = 0; i < (is_signed ? 64 : count); ++i) {
    const size_t at = first + (i < count ? i : count - 1);
    value |= (uint64_t)(((const uint8_t *)from)[at / 8] >> (at % 8) & 1) << i;
  }
  return value;
}

static inline void ptxsig_set_bits(void *to, size_t first, unsigned count, uint64_t value) {
  for (size_t at = first; at < first + count; ++at, value >>= 1) {
    uint8_t *byte = (uint8_t *)to + at / 8;
    *byte = (uint8_t)((*byte & ~(1U << at % 8)) | (value & 1) << at % 8);
  }
}
#endif
)";

std::string type_name(const Declaration& type) {
  return unreserved(unreserved(type.name, reserved), reserved_for_types);
}

std::string_view scalar_type(Scalar scalar) {
  return scalar_name(scalar, {"bool", "char", "int8_t", "int16_t", "int32_t", "int64_t", "uint8_t", "uint16_t",
                              "uint32_t", "uint64_t", "float", "double"});
}

// "const float *name[4]"
std::string declarator(const Use& type, const std::string& name, bool is_const = false) {
  const std::string_view qualifier = is_const ? "const " : "";
  if (type.form == Use::Form::array)
    return declarator(*type.element,
                      fmt::format(fmt::runtime(name.starts_with('*') ? "({})[{}]" : "{}[{}]"), name, type.count),
                      is_const);
  if (type.form == Use::Form::pointer) {
    const std::string pointer = fmt::format("*{}{}", qualifier, name);
    return type.element ? declarator(*type.element, pointer, type.is_const)
                        : fmt::format("{}void {}", type.is_const ? "const " : "", pointer);
  }
  return fmt::format(
      "{}{} {}", qualifier,
      type.form == Use::Form::scalar ? std::string(scalar_type(type.scalar)) : type_name(*type.declaration), name);
}

class CPrinter {
 public:
  explicit CPrinter(const Declarations& declarations) {
    for (const Declaration* type : declarations.types) type_names_.insert(type_name(*type));
    if (declarations.has_bit_fields()) text += bit_functions;
    text += '\n';
    for (const Declaration* type : declarations.types) name_ahead(*type);
    for (const Declaration* type : declarations.types) define(*type);
    for (const KernelDeclaration& kernel : declarations.kernels) declare(kernel);
    for (const VariableDeclaration& variable : declarations.variables) declare(variable);
  }

  std::string text;

 private:
  // In C++, a member may not hide a type that the struct uses.
  [[nodiscard]] std::string member_name(const std::string& name) const {
    const std::string own = unreserved(name, reserved);
    return type_names_.contains(own) ? own + '_' : own;
  }

  static std::string_view keyword(const Declaration& type) {
    return type.form == Declaration::Form::union_type ? "union" : "struct";
  }

  void name_ahead(const Declaration& type) {
    if (type.form == Declaration::Form::enumeration) {
      line(text, "typedef {} {};", scalar_type(type.underlying), type_name(type));
    } else {
      line(text, "typedef {0} {1} {1};", keyword(type), type_name(type));
    }
  }

  void add_member(const Member& member, std::uint32_t align = 0) {
    const std::string aligned = align > alignment_of(member.type) ? fmt::format("alignas({}) ", align) : "";
    line(text, "  {}{};{}", aligned, declarator(member.type, member_name(member.name)),
         member.comment.empty() ? "" : " // " + comment_text(member.comment));
  }

  void define(const Declaration& type) {
    const std::string name = type_name(type);
    line(text, "\n// {}.", comment_text(type.comment));
    for (const auto& [enumerator, value] : type.enumerators) {
      // The least 64-bit integer has no literal.
      const std::string literal =
          value == std::to_string(INT64_MIN) ? "INT64_MIN" : value + (type.underlying == Scalar::u64 ? "U" : "");
      line(text, "#define {}_{} (({}){})", type.name, enumerator, name, literal);
    }
    if (type.members.empty()) return;
    line(text, "{} {} {{", keyword(type), name);
    for (const Member& member : type.members) add_member(member, &member == type.members.data() ? type.align : 0);
    line(text, "}};");
    line(text, "static_assert(sizeof({0}) == {1} && alignof({0}) == {2}, \"the device's layout\");", name, type.size,
         type.align);
    for (const Member& member : type.members) {
      if (!member.is_padding)
        line(text, "static_assert(offsetof({}, {}) == {}, \"the device's layout\");", name, member_name(member.name),
             member.offset);
    }
    for (const Accessor& accessor : type.accessors) add_accessor(type, accessor);
  }

  void add_accessor(const Declaration& type, const Accessor& field) {
    const std::string get = fmt::format("{}_get_{}(const {} *self", type.name, field.name, type_name(type));
    const std::string set = fmt::format("{}_set_{}({} *self", type.name, field.name, type_name(type));
    if (field.bit_width != 0) {
      const std::uint64_t first = field.first_bit();
      line(text, "static inline {}) {{ return ({})ptxsig_get_bits(self, {}, {}, {}); }}", declarator(field.type, get),
           trimmed(declarator(field.type, "")), first, field.bit_width, field.is_signed);
      line(text, "static inline void {}, {}) {{ ptxsig_set_bits(self, {}, {}, (uint64_t)value); }}", set,
           declarator(field.type, "value"), first, field.bit_width);
      return;
    }
    line(text, "static inline void {}, {}) {{ memcpy(value, (const char *)self + {}, sizeof *value); }}", get,
         declarator(field.type, "*value"), field.offset);
    // Before C23, a pointer to an array does not convert to one to a const array.
    line(text, "static inline void {}, {}) {{ memcpy((char *)self + {}, value, sizeof *value); }}", set,
         declarator(field.type, "*value", field.type.form != Use::Form::array), field.offset);
  }

  void declare(const KernelDeclaration& kernel) {
    const std::string macro = upper_case(kernel.name);
    line(text, "\n// __global__ void {};", comment_text(kernel.comment));
    line(text, "#define {}_SYMBOL {}", macro, string_literal(kernel.symbol, "\\{:03o}"));
    line(text, "#define {}_PROTOTYPE {}", macro, string_literal(kernel.prototype, "\\{:03o}"));
    for (const auto& [name, value] : kernel.bounds) line(text, "#define {}_{} {}", macro, upper_case(name), value);
    line(text, "typedef struct {}_args {{", kernel.name);
    for (const Member& param : kernel.params) add_member(param);
    line(text, "  void *params[{}];\n}} {}_args;", std::max<std::size_t>(kernel.params.size(), 1), kernel.name);
    line(text, "static inline void **{0}_params({0}_args *args) {{", kernel.name);
    for (std::size_t i = 0; i < kernel.params.size(); ++i)
      line(text, "  args->params[{}] = (void *)&args->{};", i, member_name(kernel.params[i].name));
    line(text, "  return args->params;\n}}");
  }

  void declare(const VariableDeclaration& variable) {
    line(text, "\n// {}.", comment_text(variable.comment));
    line(text, "#define {}_SYMBOL {}", upper_case(variable.name), string_literal(variable.symbol, "\\{:03o}"));
    line(text, "#define {}_SIZE {}", upper_case(variable.name), variable.size);
    line(text, "typedef {};", declarator(variable.type, variable.name + "_type"));
  }

  std::set<std::string> type_names_;
};

}  // namespace

std::string print_c(const Declarations& declarations, const std::string& /*package*/) {
  std::string names = joined(declarations.kernels, " ", [](const KernelDeclaration& kernel) { return kernel.name; });
  for (const VariableDeclaration& variable : declarations.variables) names += variable.name;
  return fmt::format(R"(// {0}
//
// Fill in a kernel's NAME_args, and give cuLaunchKernel NAME_params(&args), which lives as long as the arguments do.
// NAME_PROTOTYPE is for MATLAB's CUDAKernel.
// clang-format off
#ifndef PTXSIG_BINDINGS_{1}
#define PTXSIG_BINDINGS_{1}

#include <assert.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#ifndef __cplusplus
#include <stdalign.h>
#include <stdbool.h>
#endif
{2}
#endif
)",
                     generated_mark, hash_of(names).substr(0, 8), CPrinter(declarations).text);
}

}  // namespace ptxsig::generated
