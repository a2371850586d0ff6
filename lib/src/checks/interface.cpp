#include "checks/interface.hpp"

#include "ptxsig/parallel.hpp"
#include "signature/state.hpp"
#include "support/text.hpp"

namespace ptxsig {
namespace {

std::vector<Kernel> variants_of(const Kernel& whole, const std::optional<Source>& source, Arch gpu) {
  std::vector<Kernel> kernels = whole.on(gpu).variants();
  return source ? source->refined_variants(kernels) : kernels;
}

}  // namespace

std::vector<TypeRef> Interface::outermost_types() const {
  std::vector<TypeRef> types;
  for (const Kernel& kernel : kernels) {
    for (const Param& param : kernel.params()) types.push_back(param.type);
  }
  for (const TypedVariable& variable : variables) types.push_back(variable.type);
  return types;
}

Interface interface_of(const Inputs& inputs, const Request& request, const Selection& selects) {
  const std::optional<Source> source = read_sources(inputs.modules, request);
  Interface all;
  for (const Module& module : inputs.modules) {
    const auto is_wanted = [&](const std::string& symbol) { return !selects || selects(module, symbol); };
    std::vector<std::vector<Kernel>> kernels(module.kernel_count());
    parallel_for(kernels.size(), [&](std::size_t i, std::size_t /*worker*/) {
      if (is_wanted(module.definitions_at(i).front().entry->symbol))
        kernels[i] = variants_of(module.kernel_at(i), source, request.gpu);
    });
    for (std::vector<Kernel>& variants : kernels) std::ranges::move(variants, std::back_inserter(all.kernels));

    for (const std::vector<VariableRef>& builds : module_state(module).variables().definitions) {
      const std::string& symbol = builds.front().variable->symbol;
      if (is_toolkit_variable(symbol) || !is_wanted(symbol)) continue;
      for (const VariableRef& build : builds) {
        if (!request.gpu || build.image->runs_on(request.gpu))
          all.variables.push_back({build.variable, source ? source->type_of(build) : type_of(build)});
      }
    }
  }
  all.gaps = gaps_in(inputs);
  if (source) append(all.gaps, source->coverage());
  return all;
}

}  // namespace ptxsig
