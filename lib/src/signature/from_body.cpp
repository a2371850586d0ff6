#include <algorithm>

#include "formats/ptx/uses.hpp"
#include "signature/providers.hpp"
#include "types/builtin_types.hpp"
#include "types/type.hpp"

// The provider of what a kernel's instructions show.
namespace ptxsig {
namespace {

using ptx::Meaning;
using ptx::ScalarUse;

TypeRef float_type(FloatFormat format) {
  if (format == FloatFormat::bf16) return cxx::builtin_type("__nv_bfloat16");
  if (format == FloatFormat::f16) return cxx::float_type(2);
  return cxx::float_type(format == FloatFormat::f32 ? 4 : 8);
}

// Null where nothing is proved.
TypeRef type_of(const Meaning& meaning) {
  if (meaning.kind == Meaning::Kind::floating) return float_type(meaning.format);
  if (meaning.kind == Meaning::Kind::integer) return make_type({.kind = Kind::integer, .size = meaning.size});
  return meaning.kind == Meaning::Kind::address ? make_type({.kind = Kind::pointer, .size = meaning.size}) : nullptr;
}

TypeRef type_of(const ScalarUse& use) {
  if (use.own.kind != Meaning::Kind::address) return type_of(use.own);
  // A compiler loads only as much of an integer as it needs, so only neighbouring ones show their width.
  const bool shows_width = use.pointee.kind != Meaning::Kind::integer || use.stride == use.pointee.size;
  const TypeRef pointee = shows_width ? type_of(use.pointee) : nullptr;
  return pointer_to(pointee, pointee && use.written_at == 0 && !use.escapes, use.size);
}

bool has_open_type(const Param& param) {
  return param.evidence == Evidence::ptx && (param.type->kind == Kind::opaque || param.type->kind == Kind::pointer);
}

void describe_scalar(Param& param, const ScalarUse& use) {
  const TypeRef type = type_of(use);
  // A `.u64` holds no double, and a `.ptr` no number.
  const bool is_declared_otherwise = type && ((param.type->role == Role::word && type->kind == Kind::floating) ||
                                              (param.type->kind == Kind::pointer && type->kind != Kind::pointer));
  if (!type || is_declared_otherwise) return;
  param.type = type;
  param.evidence = Evidence::body;
  param.access = {.is_written = use.written_at != 0,
                  .is_updated = use.computes_with_elements && use.stores_results,
                  .align = use.align,
                  .stride = use.stride,
                  .typed_at = type->element != nullptr ? use.pointee.position : use.own.position,
                  .written_at = use.written_at};
}

// It has only the fields that the kernel uses, without names.
void describe_struct(Param& param, std::span<const ScalarUse> uses) {
  const auto parts = std::make_shared<std::vector<TypeRef>>();
  Type type{.kind = Kind::structure, .evidence = Evidence::body, .is_defined = true, .size = param.size};
  std::uint64_t end = 0;
  for (const ScalarUse& use : uses) {
    const bool overlaps = use.offset < end || (&use != &uses.back() && (&use + 1)->offset < use.offset + use.size);
    end = std::max<std::uint64_t>(end, use.offset + use.size);
    const TypeRef field = overlaps || end > param.size ? nullptr : type_of(use);
    if (!field) continue;
    type.fields.push_back({"", parts->emplace_back(field).get(), use.offset});
    if (param.access.typed_at == 0) param.access.typed_at = use.own.position;
  }
  if (type.fields.empty()) return;
  param.type = make_type(std::move(type), parts);
  param.evidence = Evidence::body;
}

}  // namespace

void add_evidence_from_body(const Definition& definition, std::span<Param> params) {
  const auto& [image, entry] = definition;
  if (image->kind != ImageKind::ptx || image->address_size == 0 || std::ranges::none_of(params, has_open_type)) return;
  const Bytes content = image->content();
  auto [is_used, scalars] = ptx::uses_in(*image, *entry, content.view);
  std::ranges::sort(scalars, {}, [](const ScalarUse& use) { return std::pair(use.param, use.offset); });

  auto param = params.begin();
  for (std::uint32_t i = 0; i < entry->params.size(); ++i) {
    if (entry->params[i].hidden) continue;
    const std::span<const ScalarUse> uses = std::ranges::equal_range(scalars, i, {}, &ScalarUse::param);
    if (has_open_type(*param) && !param->ptx.is_scalar()) {
      describe_struct(*param, uses);
    } else if (has_open_type(*param) && uses.size() == 1 && uses.front().size == param->size) {
      describe_scalar(*param, uses.front());
    }
    param++->access.is_unused = !is_used[i];
  }
}

}  // namespace ptxsig
