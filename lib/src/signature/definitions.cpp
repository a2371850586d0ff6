#include "signature/definitions.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace ptxsig {
namespace {

// Hidden parameters aside.
template <class Same>
bool all_params_alike(const Entry& a, const Entry& b, Same same) {
  auto left = a.params.begin();
  auto right = b.params.begin();
  for (;; ++left, ++right) {
    while (left != a.params.end() && left->hidden) ++left;
    while (right != b.params.end() && right->hidden) ++right;
    if (left == a.params.end() || right == b.params.end()) return left == a.params.end() && right == b.params.end();
    if (!same(*left, *right)) return false;
  }
}

bool is_alike(const DeclaredParam& a, const DeclaredParam& b) {
  const auto is_typed = [](const DeclaredParam& param) { return param.type.type_class > PtxClass::bits; };
  const auto is_float = [](const DeclaredParam& param) { return param.type.type_class == PtxClass::floating; };
  return a.size == b.size && (a.align == 0 || b.align == 0 || a.align == b.align) &&
         (!is_typed(a) || !is_typed(b) || is_float(a) == is_float(b));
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

bool takes_same_sizes(const Entry& a, const Entry& b) noexcept {
  return all_params_alike(a, b, [](const DeclaredParam& x, const DeclaredParam& y) { return x.size == y.size; });
}

std::vector<std::vector<Definition>> group_by_signature(std::span<const Definition> definitions) {
  std::vector<std::vector<Definition>> groups;
  // PTX goes first, so that each group is led by the member that records the most.
  for (const ImageKind kind : {ImageKind::ptx, ImageKind::cubin}) {
    for (const Definition& definition : definitions) {
      if (definition.image->kind != kind) continue;
      const auto group = std::ranges::find_if(groups, [&](const std::vector<Definition>& members) {
        return all_params_alike(*members.front().entry, *definition.entry, is_alike);
      });
      (group != groups.end() ? *group : groups.emplace_back()).push_back(definition);
    }
  }
  return groups;
}

std::vector<Code> codes_of(std::span<const Definition> definitions) {
  std::vector<Code> codes;
  for (const Definition& definition : definitions) codes.push_back(code_of(*definition.image));
  std::ranges::sort(codes, [](Code a, Code b) { return std::tie(b.kind, a.target) < std::tie(a.kind, b.target); });
  codes.erase(std::unique(codes.begin(), codes.end()), codes.end());
  return codes;
}

std::vector<Code> codes_of(std::span<const Image> images) { return codes_of(as_definitions(images)); }

std::vector<Definition> as_definitions(std::span<const Image> images) {
  std::vector<Definition> definitions;
  definitions.reserve(images.size());
  for (const Image& image : images) definitions.push_back({&image, nullptr});
  return definitions;
}

std::string code_names(std::span<const Code> codes) {
  return joined(codes, ", ", [](const Code& code) { return code.name(); });
}

void keep_caller_evidence(Signature& signature, const Signature& from) {
  for (std::size_t i = 0; i < signature.params.size(); ++i) {
    const Param& known = from.params[i];
    if (known.evidence < Evidence::prototype) continue;
    signature.params[i].name = known.name;
    signature.params[i].type = known.type;
    signature.params[i].evidence = known.evidence;
  }
}

}  // namespace ptxsig
