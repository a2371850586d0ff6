#include "ptxsig/bind.hpp"

#include <algorithm>

#include "ptxsig/error.hpp"
#include "support/text.hpp"
#include "types/builtin_types.hpp"
#include "types/name.hpp"
#include "types/type.hpp"

namespace ptxsig {
namespace {

// GCC ends with "[with T = long unsigned int]", clang with "[T = unsigned long]".
std::string_view spelled_type(std::string_view function) {
  constexpr std::string_view marker = "T = ";
  const std::size_t start = function.find(marker);
  if (start == std::string_view::npos) return {};
  return function.substr(start + marker.size(), function.size() - start - marker.size() - 1);
}

}  // namespace

TypeRef type_named(std::string_view name) {
  const std::string_view meaning = cxx::typedef_meaning(name);
  return cxx::builtin_type(meaning.empty() ? name : meaning);
}

TypeRef detail::describe_type(const TypeFacts& facts) {
  const std::string_view name = spelled_type(facts.spelling);
  const cxx::Name parsed = cxx::Name::parse(name);
  const bool is_one_word = parsed.path.size() == 1 && !parsed.path[0].has_arguments && parsed.suffix.empty();
  TypeRef builtin = cxx::builtin_type(is_one_word ? parsed.path[0].word : name);
  const bool has_its_layout =
      builtin && builtin->size == facts.size && (builtin->align == 0 || builtin->align == facts.align);
  if (has_its_layout || (builtin && facts.size == 0)) return builtin;
  return make_type({.kind = facts.kind,
                    .role = facts.role,
                    .sign = facts.sign,
                    .name_is_alias = cxx::is_unspeakable(name),
                    .size = facts.size,
                    .align = static_cast<std::uint32_t>(facts.align),
                    .name = std::string(name)});
}

TypeRef detail::describe_pointer(const TypeRef& pointee, bool read_only) {
  return pointer_to(pointee, read_only, sizeof(void*));
}

TypeRef detail::describe_array(const TypeRef& element, std::size_t count) { return array_of(element, count); }

detail::Placement detail::bind(const Kernel& kernel, std::span<const TypeRef> types, std::span<std::uint32_t> offsets,
                               std::uint32_t& size, std::size_t capacity) {
  Prototype prototype;
  prototype.label = "binding";
  for (const TypeRef& type : types) prototype.params.push_back(caller_param({}, type, Evidence::prototype));
  if (Findings findings = kernel.check(prototype); has_errors(findings))
    throw Error(ErrorCode::mismatch, std::move(findings));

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
