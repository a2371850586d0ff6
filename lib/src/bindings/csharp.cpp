#include <algorithm>
#include <set>

#include "bindings/printing.hpp"

// A file for .NET 8 or later, with unsafe code allowed.
namespace ptxsig::generated {
namespace {

// Keywords start with a small letter, so only what the file itself uses needs avoiding.
constexpr std::string_view reserved =
    " Bits ConstPointer Equals FieldOffset Finalize Func GetHashCode GetType Layouts LayoutKind MemberwiseClone "
    "Pointer ReferenceEquals"
    " StructLayout System TResult ToString Unsafe WithParams ";

// The constants of a kernel.
constexpr std::string_view reserved_for_params =
    " Symbol MaxThreads BlockX BlockY BlockZ ClusterX ClusterY ClusterZ SharedBytes ";

constexpr std::string_view pointers = R"(
// An address on the GPU, where a kernel may write a T.
public readonly record struct Pointer<T>(ulong Address)
{
    public static implicit operator ConstPointer<T>(Pointer<T> pointer) => new(pointer.Address);
}

// An address on the GPU, where a kernel only reads a T.
public readonly record struct ConstPointer<T>(ulong Address);
)";

constexpr std::string_view bit_functions = R"(
file static class Bits
{
    public static unsafe TValue Get<TWhole, TValue>(TWhole whole, int first, int count, bool isSigned)
        where TWhole : unmanaged
        where TValue : unmanaged
    {
        ulong value = 0;
        for (int i = 0; i < (isSigned ? 64 : count); ++i)
        {
            int at = first + System.Math.Min(i, count - 1);
            value |= (ulong)(((byte*)&whole)[at / 8] >> (at % 8) & 1) << i;
        }
        return *(TValue*)&value;
    }

    public static unsafe void Set<TWhole, TValue>(ref TWhole whole, int first, int count, TValue value)
        where TValue : unmanaged
    {
        for (int i = 0, at = first; i < count; ++i, ++at)
        {
            ref byte target = ref Unsafe.Add(ref Unsafe.As<TWhole, byte>(ref whole), at / 8);
            target = (byte)(target & ~(1 << at % 8) | (((byte*)&value)[i / 8] >> (i % 8) & 1) << at % 8);
        }
    }
}
)";

std::string type_name(std::string_view name) { return unreserved(pascal_case(name), reserved); }

std::string member_name(std::string_view name, const std::string& owner) {
  const std::string own = type_name(name);
  return own == owner ? own + '_' : own;
}

std::string_view scalar_type(Scalar scalar) {
  return scalar_name(
      scalar, {"bool", "byte", "sbyte", "short", "int", "long", "byte", "ushort", "uint", "ulong", "float", "double"});
}

class CSharpPrinter {
 public:
  explicit CSharpPrinter(const Declarations& declarations) {
    text += pointers;
    if (declarations.has_bit_fields()) text += bit_functions;
    for (const Declaration* type : declarations.types) add_type(*type);
    for (const KernelDeclaration& kernel : declarations.kernels) add_kernel(kernel);
    for (const VariableDeclaration& variable : declarations.variables) add_variable(variable);
    for (const std::uint64_t length : array_lengths_)
      line(text, "\n[InlineArray({0})]\npublic struct Array{0}<T>\n{{\n    private T _element;\n}}", length);
    add_checks(declarations);
  }

  std::string text;

 private:
  std::string spelled(const Use& type) {
    if (type.form == Use::Form::array) {
      array_lengths_.insert(type.count);
      return fmt::format("Array{}<{}>", type.count, spelled(*type.element));
    }
    if (type.form == Use::Form::pointer)
      return fmt::format("{}Pointer<{}>", type.is_const ? "Const" : "",
                         type.element ? spelled(*type.element) : "object");
    return type.form == Use::Form::scalar ? std::string(scalar_type(type.scalar)) : type_name(type.declaration->name);
  }

  void add_comment(const Member& member) {
    if (!member.comment.empty()) line(text, "    // {}.", comment_text(member.comment));
  }

  void add_type(const Declaration& type) {
    const std::string name = type_name(type.name);
    line(text, "\n// {}.", comment_text(type.comment));
    if (type.form == Declaration::Form::incomplete) return line(text, "public struct {}\n{{\n}}", name);
    if (type.form == Declaration::Form::enumeration) {
      line(text, "public enum {} : {}\n{{", name, scalar_type(type.underlying));
      for (const auto& [enumerator, value] : type.enumerators)
        line(text, "    {} = {},", pascal_case(enumerator), value);
      return line(text, "}}");
    }
    if (type.align > sizeof(std::uint64_t))
      line(text, "// On the GPU it is aligned to {} bytes. An argument need not be, as the driver copies it.",
           type.align);
    line(text, "[StructLayout(LayoutKind.Explicit, Size = {})]\npublic struct {}\n{{", type.size, name);
    for (const Member& member : type.members) {
      add_comment(member);
      line(text, "    [FieldOffset({})] {} {} {};", member.offset, member.is_padding ? "private readonly" : "public",
           spelled(member.type), member_name(member.name, name));
    }
    for (const Accessor& field : type.accessors) add_accessor(field, name);
    line(text, "}}");
  }

  void add_accessor(const Accessor& field, const std::string& owner) {
    const std::string type = spelled(field.type);
    const std::string name = member_name(field.name, owner);
    // An explicit layout can put a field anywhere.
    if (field.bit_width == 0) return line(text, "    [FieldOffset({})] public {} {};", field.offset, type, name);
    const std::uint64_t first = field.first_bit();
    line(text, "    public {} {}\n    {{", type, name);
    line(text, "        readonly get => Bits.Get<{}, {}>(this, {}, {}, {});", owner, type, first, field.bit_width,
         field.is_signed);
    line(text, "        set => Bits.Set(ref this, {}, {}, value);\n    }}", first, field.bit_width);
  }

  void add_symbol(const std::string& symbol) {
    line(text, "    public const string Symbol = {};", string_literal(symbol, "\\u{:04x}"));
  }

  void add_kernel(const KernelDeclaration& kernel) {
    const std::string name = type_name(kernel.name + "_args");
    const auto param_name = [&](const Member& param) {
      return unreserved(member_name(param.name, name), reserved_for_params);
    };
    line(text, "\n// {}.\npublic struct {}\n{{", comment_text(kernel.comment), name);
    add_symbol(kernel.symbol);
    for (const auto& [bound, value] : kernel.bounds)
      line(text, "    public const uint {} = {};", pascal_case(bound), value);
    for (const Member& param : kernel.params) {
      add_comment(param);
      line(text, "    public required {} {};", spelled(param.type), param_name(param));
    }
    line(text, "\n    // Calls launch with kernelParams, which is valid until it returns.");
    line(text, "    public readonly unsafe TResult WithParams<TResult>(System.Func<nint, TResult> launch)\n    {{");
    if (!kernel.params.empty()) line(text, "        var copy = this;");
    line(text, "        void** pointers = stackalloc void*[{}];", kernel.params.size() + 1);
    for (std::size_t i = 0; i < kernel.params.size(); ++i)
      line(text, "        pointers[{}] = &copy.{};", i, param_name(kernel.params[i]));
    line(text, "        return launch((nint)pointers);\n    }}\n}}");
  }

  void add_variable(const VariableDeclaration& variable) {
    line(text, "\n// {}.\npublic static class {}\n{{", comment_text(variable.comment),
         type_name(variable.name + "_variable"));
    add_symbol(variable.symbol);
    line(text, "    public const long Size = {};\n}}", variable.size);
  }

  void add_checks(const Declarations& declarations) {
    std::uint64_t largest = 1;
    for (const Declaration* type : declarations.types) largest = std::max(largest, type->size);
    line(text, R"(
file static class Layouts
{{
    private static void Require(long found, long expected, string what)
    {{
        if (found != expected)
        {{
            throw new System.TypeLoadException($"{{what}} is {{found}} here, and {{expected}} on the device");
        }}
    }}

    [ModuleInitializer]
    internal static unsafe void Check()
    {{
        byte* start = (byte*)System.Runtime.InteropServices.NativeMemory.Alloc({});)",
         largest);
    for (const Declaration* type : declarations.types) {
      const std::string name = type_name(type->name);
      if (!type->members.empty())
        line(text, "        Require(sizeof({0}), {1}, \"the size of {0}\");", name, type->size);
      for (const Member& member : type->members) {
        if (!member.is_padding)
          line(text, "        Require((byte*)&(({0}*)start)->{1} - start, {2}, \"the offset of {0}.{1}\");", name,
               member_name(member.name, name), member.offset);
      }
    }
    line(text, "        System.Runtime.InteropServices.NativeMemory.Free(start);\n    }}\n}}");
  }

  std::set<std::uint64_t> array_lengths_;
};

}  // namespace

std::string print_csharp(const Declarations& declarations, const std::string& package) {
  return fmt::format(
      "// <auto-generated>{}</auto-generated>\n#pragma warning disable CA2255, CS1591\nusing "
      "System.Runtime.CompilerServices;\n"
      "using System.Runtime.InteropServices;\n\nnamespace {};\n{}",
      generated_mark, package, CSharpPrinter(declarations).text);
}

}  // namespace ptxsig::generated
