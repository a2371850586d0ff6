#include "driver/trace/planning.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "formats/param_lists.hpp"
#include "formats/ptx/launch_needs.hpp"
#include "formats/ptx/uses.hpp"
#include "signature/definitions.hpp"
#include "signature/state.hpp"

namespace ptxsig::tracing {
namespace {

using CheckKind = ValueCheck::Kind;
using Use = ValueCheck::Use;

// Of one parameter, by offset.
using Checks = std::map<std::uint32_t, ValueCheck>;

std::optional<CheckKind> kind_of(FloatFormat format) {
  if (format == FloatFormat::f32) return CheckKind::f32;
  return format == FloatFormat::f64 ? std::optional(CheckKind::f64) : std::nullopt;
}

std::uint16_t as_alignment(std::uint64_t bytes) {
  constexpr std::uint64_t widest_access = 32;
  return bytes == 0 ? 1 : static_cast<std::uint16_t>(std::gcd(bytes, widest_access));
}

// Unions, and all but an array's first element, are left to the body: callers seldom fill them all.
void add_declared(const Type& type, std::uint32_t offset, Checks& checks) {
  const bool is_word = type.size == 8 && (type.kind == Kind::opaque || type.role == Role::address);
  const bool points_to_code = type.element != nullptr && type.element->kind == Kind::function;
  if (type.kind == Kind::pointer && type.size == 8 && !points_to_code) {
    const Type* pointee = type.element;
    const std::uint16_t align = as_alignment(pointee != nullptr && pointee->fields.empty() ? pointee->align : 0);
    const std::uint16_t widest = as_alignment(pointee != nullptr ? pointee->align : 0);
    checks[offset] = {.offset = offset, .kind = CheckKind::pointer, .align = align, .widest_align = widest};
  } else if (is_word) {
    checks[offset] = {.offset = offset, .kind = CheckKind::word};
  } else if (const std::optional<CheckKind> kind = kind_of(type.format); kind && type.kind == Kind::floating) {
    checks[offset] = {.offset = offset, .kind = *kind};
  } else if (type.kind == Kind::array && type.count != 0) {
    add_declared(*type.element, offset, checks);
  } else if (type.role != Role::union_type && type.kind != Kind::pointer) {
    for (const Field& field : type.fields) {
      if (field.bit_width == 0 && field.offset + field.type->size <= type.size)
        add_declared(*field.type, offset + static_cast<std::uint32_t>(field.offset), checks);
    }
  }
}

void add_use(const ptx::ScalarUse& use, Checks& checks) {
  if (use.own.kind == ptx::Meaning::Kind::address && use.size == 8 && use.align != 0) {
    // An offset in bytes may make up for the pointer, and a kernel that looks at the pointer's bits may choose its
    // loads.
    const std::uint16_t each = as_alignment(std::gcd<std::uint32_t>(use.least_align, use.stride));
    const std::uint16_t widest = use.escapes ? each : as_alignment(std::gcd<std::uint32_t>(use.most_align, use.stride));
    ValueCheck& check = checks[use.offset];
    // Where it was not followed all the way, its type may know of wider accesses.
    check = {0,           use.offset, CheckKind::pointer,
             Use::proved, each,       use.escapes ? std::max(widest, check.widest_align) : widest};
  } else if (const std::optional<CheckKind> kind = kind_of(use.own.format);
             kind && use.own.kind == ptx::Meaning::Kind::floating) {
    checks[use.offset] = {0, use.offset, *kind, Use::proved};
  }
}

// `index` counts hidden parameters too.
void add_body(const ptx::BodyUses& body, std::uint32_t index, const Param& param, Checks& checks) {
  if (!body.is_used[index]) {
    for (auto& [offset, check] : checks) check.use = Use::unused;
  }
  for (const ptx::ScalarUse& use : body.scalars) {
    if (use.param == index && use.offset + use.size <= param.size) add_use(use, checks);
  }
}

}  // namespace

std::optional<Kernel> find_loaded(const FunctionMessage& function, const Module& module) {
  std::vector<std::uint32_t> offsets;
  std::ranges::transform(function.slots, std::back_inserter(offsets), &Slot::offset);
  for (const Kernel& found : module.find(function.symbol)) {
    if (found.symbol() != function.symbol) continue;
    Kernel kernel = found.on(function.gpu);
    if (!function.has_slots && kernel.signature().size) return kernel;
    if (!function.has_slots || !std::ranges::equal(kernel.params(), function.slots, {}, &Param::size, &Slot::size))
      continue;
    return std::ranges::equal(kernel.params(), offsets, {}, &Param::offset) ? kernel : kernel.with_offsets(offsets);
  }
  return std::nullopt;
}

Kernel described_by_driver(const FunctionMessage& function) {
  const auto state = std::make_shared<ModuleState>();
  Image& image = state->images.emplace_back();
  image.kind = ImageKind::cubin;
  image.target = function.gpu;
  image.address_size = 64;
  image.content = [] { return Bytes{}; };
  Entry& entry = image.entries.emplace_back();
  entry.symbol = function.symbol;
  entry.resources.static_shared = 0;
  std::vector<DeclaredParam> params;
  for (const Slot& slot : function.slots) {
    DeclaredParam& param = params.emplace_back();
    param.offset = slot.offset;
    param.size = slot.size;
  }
  entry.params = shared_list_of(params);
  return Module(state).kernel_at(0).on(function.gpu);
}

Plan plan_for(const Kernel& kernel) {
  Plan plan;
  plan.is_checked = true;
  plan.size = kernel.signature().size.value_or(0);
  std::optional<ptx::BodyUses> body;
  std::vector<std::uint32_t> declared_indexes;
  if (const std::optional<Definition> ptx = ptx_of(kernel);
      ptx && take_same_parameters(*ptx, kernel.definitions().front())) {
    const auto& [image, entry] = *ptx;
    body = ptx::uses_in(*image, *entry, image->content().view);
    const ptx::LaunchNeeds needs = ptx::launch_needs(*image, *entry);
    plan.needs_shared = needs.dynamic_shared != nullptr;
    plan.needs_cooperation = needs.synchronises_grid;
    for (std::uint32_t i = 0; i < entry->params.size(); ++i) {
      if (!entry->params[i].hidden) declared_indexes.push_back(i);
    }
  }
  for (const Param& param : kernel.params()) {
    const auto index = static_cast<std::uint32_t>(plan.slots.size());
    plan.slots.push_back({param.offset.value_or(0), param.size});
    Checks checks;
    if (param.type->size == param.size) add_declared(*param.type, 0, checks);
    if (body) add_body(*body, declared_indexes[index], param, checks);
    for (auto& [offset, check] : checks) {
      check.param = index;
      plan.checks.push_back(check);
    }
  }
  return plan;
}

}  // namespace ptxsig::tracing
