#include "signature/definitions.hpp"

#include <algorithm>
#include <functional>
#include <ranges>

#include "formats/debug_info.hpp"
#include "signature/providers.hpp"
#include "signature/state.hpp"
#include "support/text.hpp"
#include "types/judge.hpp"

namespace ptxsig {
namespace {

bool is_spelled_alike(const DeclaredParam& a, const DeclaredParam& b) {
  return a.type.name == b.type.name && a.size == b.size && a.align == b.align && a.hidden == b.hidden;
}

// A type can depend on `__CUDA_ARCH__` and keep its size.
bool have_other_types(const Definition& a, const Definition& b) {
  const DebugKernel* left = b.image->debug ? debug_kernel(*a.image, *a.entry) : nullptr;
  const DebugKernel* right = left != nullptr ? debug_kernel(*b.image, *b.entry) : nullptr;
  if (right == nullptr) return false;
  Judge judge;
  return !std::ranges::equal(left->params, right->params, [&](const Param& one, const Param& other) {
    return !one.type || !other.type || !judge.types(*one.type, *other.type).is_different();
  });
}

std::vector<Code> distinct_with_cubins_first(std::vector<Code> codes) {
  std::ranges::sort(codes, [](Code a, Code b) { return std::tie(b.kind, a.target) < std::tie(a.kind, b.target); });
  codes.erase(std::unique(codes.begin(), codes.end()), codes.end());
  return codes;
}

}  // namespace

const Definition* best_for(std::span<const Definition> definitions, Arch gpu) noexcept {
  const Definition* best = nullptr;
  for (const Definition& definition : definitions) {
    if (definition.image->runs_on(gpu) && (best == nullptr || is_preferred(*definition.image, *best->image))) {
      best = &definition;
    }
  }
  return best;
}

bool take_same_parameters(const Definition& a, const Definition& b) {
  if (have_other_types(a, b)) return false;
  if (std::ranges::equal(a.entry->params, b.entry->params, is_spelled_alike)) return true;
  const auto shown = [](const Definition& definition) {
    return definition.entry->params | std::views::filter(std::not_fn(&DeclaredParam::hidden));
  };
  return std::ranges::equal(shown(a), shown(b), [&](const DeclaredParam& left, const DeclaredParam& right) {
    return !Judge().params(param_from_declaration(a, left), param_from_declaration(b, right)).is_different();
  });
}

std::vector<std::vector<Definition>> group_by_parameters(std::span<const Definition> definitions) {
  std::vector<std::vector<Definition>> groups;

  for (const ImageKind kind : {ImageKind::ptx, ImageKind::cubin}) {
    for (const Definition& definition : definitions) {
      if (definition.image->kind != kind) continue;
      const auto group = std::ranges::find_if(groups, [&](const std::vector<Definition>& members) {
        return take_same_parameters(members.front(), definition);
      });
      if (group != groups.end()) {
        group->push_back(definition);
      } else {
        groups.push_back({definition});
      }
    }
  }
  return groups;
}

std::vector<Code> codes_of(std::span<const Definition> definitions) {
  std::vector<Code> codes;
  for (const Definition& definition : definitions) codes.push_back(code_of(*definition.image));
  return distinct_with_cubins_first(std::move(codes));
}

std::vector<Code> codes_of_unit(std::span<const Image> unit) {
  std::vector<Code> codes;
  for (const Image& image : unit) {
    codes.push_back(code_of(image));
    for (const auto& [kind, target] : image.skipped_builds) codes.push_back({kind, target});
  }
  return distinct_with_cubins_first(std::move(codes));
}

std::vector<Definition> as_definitions(std::span<const Image> images) {
  std::vector<Definition> definitions;
  definitions.reserve(images.size());
  for (const Image& image : images) definitions.push_back({&image, nullptr});
  return definitions;
}

std::optional<Definition> ptx_of(const Kernel& kernel) {
  const Definition& first = kernel.definitions().front();
  if (first.image->kind == ImageKind::ptx) return first;
  for (const Image& image : kernel_state(kernel).module->images) {
    if (image.kind != ImageKind::ptx || image.unit.number != first.image->unit.number ||
        image.target.number != first.image->target.number)
      continue;
    const auto entry = std::ranges::find(image.entries, first.entry->symbol, &Entry::symbol);
    if (entry != image.entries.end()) return Definition{&image, &*entry};
  }
  return std::nullopt;
}

std::string code_names(std::span<const Code> codes) {
  return joined(codes, ", ", [](const Code& code) { return code.name(); });
}

std::vector<std::string> architectures_of(std::span<const Definition> definitions) {
  std::vector<std::string> names;
  for (const Code& code : codes_of(definitions)) names.push_back(code.name());
  return names;
}

}  // namespace ptxsig
