#include <algorithm>

#include "signature/source/claims.hpp"
#include "signature/state.hpp"
#include "types/judge.hpp"

// A kernel that casts its pointers contradicts its own source, and PTX does not show a cast. So before a source is
// taken for stale, it is compiled, and its own code is held against it.
namespace ptxsig {
namespace {

// Empty where the instructions raise nothing against the declaration.
std::string accusation(const Param& shown, const Param& declared) {
  if (shown.evidence != Evidence::body) return {};
  const Verdict verdict = Judge().params(shown, declared);
  if (!verdict.is_different() && !verdict.has_warning()) return {};
  return to_string(*shown.type) + ' ' + verdict.detail;
}

}  // namespace

Kernel with_casts_explained(const Kernel& kernel, const Claim& claim) {
  const std::vector<Param>& declared = claim.declaration->prototype.params;
  const auto is_sound = [](const Param& shown, const Param& given) { return accusation(shown, given).empty(); };
  if (!claim.file->compiled || declared.size() != kernel.params().size() ||
      std::ranges::equal(kernel.params(), declared, is_sound))
    return kernel;

  const Kernel* own = claim.file->compiled(claim.declaration->symbol);
  if (own == nullptr || own->params().size() != declared.size()) return kernel;
  const KernelState& state = kernel_state(kernel);
  Signature signature = state.signature;
  for (std::size_t i = 0; i < declared.size(); ++i) {
    Param& param = signature.params[i];
    if (is_sound(param, declared[i]) || accusation(param, declared[i]) != accusation(own->params()[i], declared[i]))
      continue;
    param.type = declared[i].type;
    param.evidence = declared[i].evidence;
  }
  return derived(kernel, {state.module, state.definitions, state.unit, state.gpu, state.host, std::move(signature)});
}

}  // namespace ptxsig
