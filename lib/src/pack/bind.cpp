#include "ptxsig/bind.hpp"

#include <algorithm>

#include "ptxsig/error.hpp"
#include "support/text.hpp"
#include "types/builtin_types.hpp"
#include "types/demangle.hpp"
#include "types/name.hpp"
#include "types/stable_name.hpp"
#include "types/type.hpp"

// The part of `bind` that is no template.
namespace ptxsig {
namespace {

// GCC ends with "[with T = long unsigned int]", clang with "[T = unsigned long]".
std::string_view spelled_type(std::string_view function) {
  constexpr std::string_view marker = "T = ";
  const std::size_t start = function.find(marker);
  if (start == std::string_view::npos) return {};
  return function.substr(start + marker.size(), function.size() - start - marker.size() - 1);
}

// Host code has one of nvcc's wrappers where device code has an extended lambda.
bool stands_for_lambda(std::string_view name) {
  return contains(name, "__nv_dl_wrapper_t<") || contains(name, "__nv_hdl_wrapper_t<");
}

// The mangled name has every namespace and template argument. The spelling leaves out defaults, and shows enumerators.
TypeRef type_by_name(const detail::TypeName& name) {
  if (const TypeRef pointer = cxx::demangle_type(name.mangled_pointer); pointer && pointer->element != nullptr)
    return element_of(pointer);
  const std::string_view spelling = spelled_type(name.spelling);
  Name parsed = *cxx::parse_name(spelling, false);
  if (TypeRef builtin = cxx::builtin_type(to_string(parsed))) return builtin;
  parsed.is_rooted = true;
  return named_type(std::string(spelling), cxx::make_name(std::move(parsed)), Evidence::prototype);
}

}  // namespace

TypeRef detail::describe_type(const TypeFacts& facts) {
  TypeRef named = type_by_name(facts.name);
  if (facts.kind == Kind::function) return named->kind == Kind::function ? named : nullptr;
  const bool has_its_layout = named->size == facts.size && (named->align == 0 || named->align == facts.align);
  if (named->kind != Kind::opaque && (has_its_layout || facts.size == 0)) return named;
  return make_type(
      {.kind = facts.kind,
       .role = facts.role,
       .sign = facts.sign,
       .evidence = Evidence::prototype,
       .name_is_alias = named->name_is_alias || cxx::cannot_be_spelled(named->name) || stands_for_lambda(named->name),
       .is_defined = facts.role == Role::empty_class,
       .size = facts.size,
       .align = static_cast<std::uint32_t>(facts.align),
       .name = named->name,
       .identity = named->identity});
}

TypeRef detail::describe_pointer(const TypeRef& pointee, bool read_only) {
  return pointer_to(pointee, read_only, sizeof(void*));
}

TypeRef detail::describe_array(const TypeRef& element, std::size_t count) { return array_of(element, count); }

detail::Placement detail::bind(const Kernel& kernel, std::span<const TypeRef> types, std::span<std::uint32_t> offsets,
                               std::uint32_t& size, std::size_t capacity, Findings& findings) {
  Prototype prototype;
  prototype.label = "binding";
  prototype.has_every_slot = true;
  for (const TypeRef& type : types) prototype.params.push_back(caller_param({}, type, Evidence::prototype));
  findings = kernel.check(prototype);
  if (has_errors(findings)) throw Error(ErrorCode::mismatch, std::move(findings));

  const Signature& signature = kernel.signature();
  if (!signature.size) return Placement::unknown;
  if (*signature.size > capacity) return Placement::far_spread;
  const auto offset_of = [](const Param& param) { return param.offset.value_or(0); };
  if (*signature.size == size && std::ranges::equal(signature.params, offsets, {}, offset_of))
    return Placement::natural;
  std::ranges::transform(signature.params, offsets.begin(), offset_of);
  size = *signature.size;
  return Placement::moved;
}

void detail::refuse_buffer(Placement placement) {
  throw Error(ErrorCode::unknown_layout,
              placement == Placement::unknown
                  ? "the kernel's offsets depend on the GPU; bind kernel.on(arch), or launch with params()"
                  : "hidden parameters make the buffer too large to pack in place; launch with params()");
}

}  // namespace ptxsig
