#include "types/builtin_types.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "support/text.hpp"
#include "types/type.hpp"

namespace ptxsig::cxx {
namespace {

using enum Sign;
using enum FloatFormat;

Type integer(const char* name, std::uint32_t size, Sign sign, Role role = Role::plain) {
  return {.kind = Kind::integer, .role = role, .sign = sign, .size = size, .align = size, .name = name};
}

Type real(const char* name, std::uint32_t size, FloatFormat format) {
  return {.kind = Kind::floating, .format = format, .size = size, .align = size, .name = name};
}

class Scalars {
 public:
  Scalars() {
    for (const Type& type : types_) by_name_.emplace(type.name, &type);
  }

  [[nodiscard]] TypeRef find(std::string_view name, DataModel model) const {
    const auto found = by_name_.find(name);
    if (found == by_name_.end()) return nullptr;
    const Type* type = found->second;
    // A narrower form follows the usual one.
    const bool is_long = name == "long" || name == "unsigned long";
    if ((is_long && model.long_size() == 4) || (name == "wchar_t" && model.wchar_size() == 2)) ++type;
    if (model.host == Host::linux_aarch64 && name == "char") type = &arms_char_;
    if (model.host == Host::linux_aarch64 && name == "wchar_t") type = &arms_wide_char_;
    return static_type(*type);
  }

 private:
  std::vector<Type> types_{
      {.kind = Kind::void_type, .name = "void"},
      {.kind = Kind::boolean, .size = 1, .align = 1, .name = "bool"},
      integer("signed char", 1, is_signed),
      integer("unsigned char", 1, is_unsigned),
      integer("char", 1, unknown),  // Signed on x86, unsigned on Arm.
      integer("short", 2, is_signed),
      integer("unsigned short", 2, is_unsigned),
      integer("int", 4, is_signed),
      integer("unsigned int", 4, is_unsigned),
      integer("long", 8, is_signed),
      integer("long", 4, is_signed),
      integer("unsigned long", 8, is_unsigned),
      integer("unsigned long", 4, is_unsigned),
      integer("long long", 8, is_signed),
      integer("unsigned long long", 8, is_unsigned, Role::address),
      integer("__int128", 16, is_signed),
      integer("unsigned __int128", 16, is_unsigned),
      integer("char8_t", 1, is_unsigned),
      integer("char16_t", 2, is_unsigned),
      integer("char32_t", 4, is_unsigned),
      integer("wchar_t", 4, unknown),
      integer("wchar_t", 2, is_unsigned),
      real("float", 4, f32),
      real("double", 8, f64),
      real("long double", 8, f64),  // As device code has it.
      real("__half", 2, f16),
      real("__half_raw", 2, f16),
      real("_Float16", 2, f16),
      real("__nv_bfloat16", 2, bf16),
      real("__nv_bfloat16_raw", 2, bf16),
      real("__bf16", 2, bf16),
      real("__nv_fp8_e4m3", 1, e4m3),
      real("__nv_fp8_e5m2", 1, e5m2),
      // Its alignment is 64 up to CUDA 12 and 128 from 13 on, so only the kernel can say.
      {.kind = Kind::structure, .is_defined = true, .size = 128, .name = "CUtensorMap_st"},
  };
  Type arms_char_ = integer("char", 1, is_unsigned);
  Type arms_wide_char_ = integer("wchar_t", 4, is_unsigned);
  std::unordered_map<std::string_view, const Type*> by_name_;
};

const Scalars& scalars() {
  static const Scalars* const table = new Scalars;  // Never destroyed: static references point into it.
  return *table;
}

using Pair = std::pair<std::string_view, std::string_view>;

template <std::size_t N>
std::string_view look_up(const std::array<Pair, N>& table, std::string_view key) {
  const auto found = std::ranges::find(table, key, &Pair::first);
  return found != table.end() ? found->second : std::string_view();
}

TypeRef vector_of(const Type& element, std::uint32_t count, std::uint32_t align, std::string_view name,
                  std::array<const char*, 4> members = {"x", "y", "z", "w"}) {
  Type type{.kind = Kind::vector,
            .size = element.size * count,
            .align = align,
            .count = count,
            .name = std::string(name),
            .element = &element};
  type.fields.reserve(count);
  for (std::uint32_t i = 0; i < count; ++i) type.fields.push_back({members.at(i), &element, i * element.size});
  return make_type(std::move(type));
}

// float4, ulonglong2, double4_32a
TypeRef numbered_vector(std::string_view name, DataModel model) {
  constexpr auto elements = std::to_array<Pair>({
      {"float", "float"},
      {"double", "double"},
      {"int", "int"},
      {"uint", "unsigned int"},
      {"char", "signed char"},
      {"uchar", "unsigned char"},
      {"short", "short"},
      {"ushort", "unsigned short"},
      {"long", "long"},
      {"ulong", "unsigned long"},
      {"longlong", "long long"},
      {"ulonglong", "unsigned long long"},
  });
  std::string_view stem = name;
  std::uint32_t stated_align = 0;
  if (name.ends_with("4_16a") || name.ends_with("4_32a")) {
    stated_align = name.ends_with("16a") ? 16 : 32;
    stem.remove_suffix(4);
  }
  if (stem.empty() || stem.back() < '1' || stem.back() > '4') return nullptr;
  const auto count = static_cast<std::uint32_t>(stem.back() - '0');
  const TypeRef element = scalars().find(look_up(elements, stem.substr(0, stem.size() - 1)), model);
  if (!element) return nullptr;
  const std::uint32_t natural_align = count == 3 ? element->align : std::min(element->align * count, 16U);
  return vector_of(*element, count, stated_align != 0 ? stated_align : natural_align, name);
}

TypeRef packed_vector(std::string_view name) {
  struct Packed {
    std::string_view name, element;
    std::uint32_t count, align;
  };
  constexpr auto table = std::to_array<Packed>({
      {"__half2", "__half", 2, 4},
      {"__half2_raw", "__half", 2, 4},
      {"__nv_bfloat162", "__nv_bfloat16", 2, 4},
      {"__nv_bfloat162_raw", "__nv_bfloat16", 2, 4},
      {"__nv_fp8x2_e4m3", "__nv_fp8_e4m3", 2, 2},
      {"__nv_fp8x4_e4m3", "__nv_fp8_e4m3", 4, 4},
      {"__nv_fp8x2_e5m2", "__nv_fp8_e5m2", 2, 2},
      {"__nv_fp8x4_e5m2", "__nv_fp8_e5m2", 4, 4},
      {"dim3", "unsigned int", 3, 4},
  });
  const auto* found = std::ranges::find(table, name, &Packed::name);
  if (found == table.end()) return nullptr;
  return vector_of(*scalars().find(found->element, {}), found->count, found->align, name);
}

// std::complex<T> and the forms in libcu++ and Thrust, which are aligned to their size.
TypeRef complex_type(std::string_view name) {
  constexpr std::string_view tag = "::complex<";
  const bool is_standard = name.starts_with("std::");
  if (!is_standard && !name.starts_with("cuda::std::") && !name.starts_with("thrust::")) return nullptr;
  const std::size_t open = name.find('<');
  if (!name.ends_with('>') || !name.substr(0, open + 1).ends_with(tag)) return nullptr;
  const TypeRef part = scalars().find(trimmed(name.substr(open + 1, name.size() - open - 2)), {});
  if (!part || part->kind != Kind::floating) return nullptr;
  return vector_of(*part, 2, is_standard ? part->align : 2 * part->align, name, {"real", "imag"});
}

std::string_view without_std(std::string_view name) {
  for (const std::string_view prefix : {"::", "cuda::", "std::"}) {
    if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
  }
  return name;
}

}  // namespace

TypeRef builtin_type(std::string_view name, DataModel model) {
  if (TypeRef scalar = scalars().find(name, model)) return scalar;
  if (name.ends_with('>')) return complex_type(name);
  if (TypeRef vector = numbered_vector(name, model)) return vector;
  return packed_vector(name);
}

std::string_view typedef_meaning(std::string_view name, DataModel model) {
  // "64" and "ptr" stand for whichever integer has that width on the platform.
  constexpr auto table = std::to_array<Pair>({
      {"int8_t", "signed char"},
      {"uint8_t", "unsigned char"},
      {"int16_t", "short"},
      {"uint16_t", "unsigned short"},
      {"int32_t", "int"},
      {"uint32_t", "unsigned int"},
      {"int64_t", "64"},
      {"uint64_t", "u64"},
      {"int_least8_t", "signed char"},
      {"uint_least8_t", "unsigned char"},
      {"int_least16_t", "short"},
      {"uint_least16_t", "unsigned short"},
      {"int_least32_t", "int"},
      {"uint_least32_t", "unsigned int"},
      {"int_least64_t", "64"},
      {"uint_least64_t", "u64"},
      {"int_fast8_t", "signed char"},
      {"uint_fast8_t", "unsigned char"},
      {"int_fast16_t", "long"},
      {"uint_fast16_t", "unsigned long"},
      {"int_fast32_t", "long"},
      {"uint_fast32_t", "unsigned long"},
      {"int_fast64_t", "64"},
      {"uint_fast64_t", "u64"},
      {"intmax_t", "64"},
      {"uintmax_t", "u64"},
      {"size_t", "uptr"},
      {"ssize_t", "ptr"},
      {"ptrdiff_t", "ptr"},
      {"intptr_t", "ptr"},
      {"uintptr_t", "uptr"},
      {"uchar", "unsigned char"},
      {"ushort", "unsigned short"},
      {"uint", "unsigned int"},
      {"ulong", "unsigned long"},
      {"_Bool", "bool"},
      {"__int128_t", "__int128"},
      {"__uint128_t", "unsigned __int128"},
      {"cuuint32_t", "unsigned int"},
      {"cuuint64_t", "u64"},
      {"half", "__half"},
      {"half2", "__half2"},
      {"__nv_half", "__half"},
      {"__nv_half2", "__half2"},
      {"nv_half", "__half"},
      {"nv_half2", "__half2"},
      {"nv_bfloat16", "__nv_bfloat16"},
      {"nv_bfloat162", "__nv_bfloat162"},
      {"cuComplex", "float2"},
      {"cuFloatComplex", "float2"},
      {"cuDoubleComplex", "double2"},
      {"cufftComplex", "float2"},
      {"cufftDoubleComplex", "double2"},
      {"cufftReal", "float"},
      {"cufftDoubleReal", "double"},
      {"CUtensorMap", "CUtensorMap_st"},
      {"CUdeviceptr", "unsigned long long"},
      {"cudaTextureObject_t", "unsigned long long"},
      {"cudaSurfaceObject_t", "unsigned long long"},
      {"CUtexObject", "unsigned long long"},
      {"CUsurfObject", "unsigned long long"},
  });
  std::string_view meaning = look_up(table, without_std(name));
  if (name == "CUdeviceptr" && model.pointer_size == 4) return "unsigned int";
  if (meaning == "ptr") meaning = model.pointer_size == 4 ? "int" : "64";
  if (meaning == "uptr") meaning = model.pointer_size == 4 ? "unsigned int" : "u64";
  if (meaning == "64") return model.long_size() == 8 ? "long" : "long long";
  if (meaning == "u64") return model.long_size() == 8 ? "unsigned long" : "unsigned long long";
  return meaning;
}

TypeRef builtin_or_typedef(std::string_view name, DataModel model) {
  if (name.starts_with("::")) name.remove_prefix(2);
  const std::string_view meaning = typedef_meaning(name, model);
  if (meaning.empty()) return builtin_type(name, model);
  TypeRef type = builtin_type(meaning, model);
  if (type->kind != Kind::integer) return type;
  // The typedef says what the integer is for: size_t and texture objects hold no address, whatever their width.
  Type labelled = *type;
  labelled.name = name;
  labelled.role = name == "CUdeviceptr" ? Role::address : Role::plain;
  return make_type(std::move(labelled));
}

bool is_type_keyword(std::string_view word) {
  constexpr std::array<std::string_view, 10> keywords{"int",  "unsigned", "signed", "long",     "short",
                                                      "char", "double",   "float",  "__int128", "__int64"};
  return std::ranges::find(keywords, word) != keywords.end();
}

std::string_view keyword_type_name(std::span<const std::string_view> keywords) {
  // Keys are the keywords in alphabetical order.
  constexpr auto table = std::to_array<Pair>({
      {"char", "char"},
      {"char signed", "signed char"},
      {"char unsigned", "unsigned char"},
      {"short", "short"},
      {"int short", "short"},
      {"short signed", "short"},
      {"int short signed", "short"},
      {"short unsigned", "unsigned short"},
      {"int short unsigned", "unsigned short"},
      {"int", "int"},
      {"signed", "int"},
      {"int signed", "int"},
      {"unsigned", "unsigned int"},
      {"int unsigned", "unsigned int"},
      {"long", "long"},
      {"int long", "long"},
      {"long signed", "long"},
      {"int long signed", "long"},
      {"long unsigned", "unsigned long"},
      {"int long unsigned", "unsigned long"},
      {"long long", "long long"},
      {"int long long", "long long"},
      {"long long signed", "long long"},
      {"int long long signed", "long long"},
      {"__int64", "long long"},
      {"__int64 signed", "long long"},
      {"long long unsigned", "unsigned long long"},
      {"int long long unsigned", "unsigned long long"},
      {"__int64 unsigned", "unsigned long long"},
      {"__int128", "__int128"},
      {"__int128 signed", "__int128"},
      {"__int128 unsigned", "unsigned __int128"},
      {"float", "float"},
      {"double", "double"},
      {"double long", "long double"},
  });
  if (keywords.size() == 1) return look_up(table, keywords.front());
  std::vector<std::string_view> sorted(keywords.begin(), keywords.end());
  std::ranges::sort(sorted);
  return look_up(table, joined(sorted, " "));
}

TypeRef float_type(std::uint32_t size) {
  static const std::array<TypeRef, 3> by_size{builtin_type("__half"), builtin_type("float"), builtin_type("double")};
  return by_size.at(size / 4);
}

}  // namespace ptxsig::cxx

ptxsig::TypeRef ptxsig::type_named(std::string_view name) {
  const std::string_view meaning = cxx::typedef_meaning(name);
  return cxx::builtin_type(meaning.empty() ? name : meaning);
}
