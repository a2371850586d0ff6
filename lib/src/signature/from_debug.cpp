#include "formats/debug_info.hpp"
#include "ptxsig/module.hpp"
#include "signature/merge.hpp"
#include "signature/providers.hpp"
#include "types/judge.hpp"

// The provider of what an image's debug information shows.
namespace ptxsig {

void add_evidence_from_debug_info(const Definition& definition, std::span<Param> params) {
  const DebugKernel* kernel = debug_kernel(*definition.image, *definition.entry);
  if (kernel == nullptr) return;
  Judge judge;
  for (std::size_t i = 0; i < params.size(); ++i) {
    Param given = kernel->params[i];
    // Only a class that is merely declared may lack its size; anything else is damage.
    if (!given.type || (given.type->size == 0 && given.type->kind != Kind::opaque)) continue;
    // The symbol and the declaration stand where DWARF is less exact, as when it has `int` for a `wchar_t`.
    const Verdict verdict = judge.params(params[i], given);
    if (verdict.is_different() && verdict.error != Rule::param_virtual) given.type = params[i].type;
    merge(params.subspan(i, 1), {&given, 1});
  }
}

TypeRef type_of(const VariableRef& variable) {
  if (!variable.image->debug) return nullptr;
  const DebugInfo& info = variable.image->debug->info(*variable.image);
  const auto found = info.variables.find(variable.variable->symbol);
  return found != info.variables.end() ? found->second.type : nullptr;
}

}  // namespace ptxsig
