#include <algorithm>
#include <set>

#include "checks/lock/data.hpp"
#include "ptxsig/parallel.hpp"
#include "signature/builds.hpp"
#include "signature/definitions.hpp"
#include "signature/layout.hpp"
#include "signature/state.hpp"
#include "support/folders.hpp"
#include "support/text.hpp"
#include "types/demangle.hpp"
#include "types/judge.hpp"
#include "types/stable_name.hpp"
#include "types/type.hpp"

// Contract::of: keeps what callers depend on, and drops what a compiler may spell as it likes.
namespace ptxsig {
namespace {

// Signs and `.ptr` are annotations that come and go with the compiler.
TypeRef without_annotations(const TypeRef& type) {
  const bool is_annotated_pointer = type->kind == Kind::pointer && !type->element;
  if (!is_annotated_pointer && (type->is_named() || type->sign == Sign::unknown)) return type;
  Type copy = *type;
  copy.sign = Sign::unknown;
  if (is_annotated_pointer)
    copy = {.role = Role::word, .name_is_alias = type->name_is_alias, .size = type->size, .name = type->name};
  return make_type(std::move(copy), type);
}

// JSON holds only UTF-8.
void make_storable(std::string& text) {
  if (!is_plain(text)) text = valid_utf8(text);
}

void keep_what_is_stable(Param& param) {
  if (param.evidence < Evidence::prototype) param.name.clear();
  if (param.evidence == Evidence::ptx) param.type = without_annotations(param.type);
}

std::vector<RecordedLayout> recorded_layouts(const Kernel& kernel) {
  std::vector<RecordedLayout> layouts;
  const Definition& lead = kernel.definitions().front();
  if (lead.image->kind == ImageKind::ptx) {
    if (kernel.signature().hidden_params.empty()) return layouts;
    return {{{}, without_hidden(*lead.entry, offsets_from(0, lead.entry->params))}};
  }
  std::vector<Definition> cubins(kernel.definitions().begin(), kernel.definitions().end());
  std::ranges::stable_sort(cubins, {}, [](const Definition& cubin) { return cubin.image->target; });
  for (const Definition& cubin : cubins) {
    std::vector<std::uint32_t> offsets = offsets_of(cubin, {});
    auto layout = std::ranges::find(layouts, offsets, &RecordedLayout::offsets);
    if (layout == layouts.end()) layout = layouts.insert(layout, {{}, std::move(offsets)});
    const Arch gpu{cubin.image->target.number};
    if (layout->gpus.empty() || layout->gpus.back() != gpu) layout->gpus.push_back(gpu);
  }
  return layouts;
}

// Bounds may differ between architectures; callers can count on the tightest.
LaunchBounds common_bounds(const Kernel& kernel) {
  std::vector<Definition> definitions(kernel.definitions().begin(), kernel.definitions().end());
  std::ranges::stable_sort(definitions, {}, [](const Definition& definition) { return definition.image->target; });
  LaunchBounds common;
  for (const Definition& definition : definitions) {
    const LaunchBounds& bounds = definition.entry->bounds;
    if (bounds.max_threads && (!common.max_threads || volume(*bounds.max_threads) < volume(*common.max_threads))) {
      common.max_threads =
          Dim3(static_cast<std::uint32_t>(std::min<std::uint64_t>(volume(*bounds.max_threads), UINT32_MAX)));
    }
    if (bounds.max_cluster_blocks != 0 &&
        (common.max_cluster_blocks == 0 || bounds.max_cluster_blocks < common.max_cluster_blocks)) {
      common.max_cluster_blocks = bounds.max_cluster_blocks;
    }
    if (bounds.required_threads) common.required_threads = bounds.required_threads;
    if (bounds.cluster) common.cluster = bounds.cluster;
    // A fixed shape makes the directive redundant, and compilers differ in whether they write it.
    common.explicit_cluster |= bounds.explicit_cluster && !bounds.cluster;
    common.blocks_are_clusters |= bounds.blocks_are_clusters;
  }
  return common;
}

KernelContract contract_of(const Kernel& kernel) {
  KernelContract contract;
  contract.name = cxx::stable_name(kernel.name());
  const bool is_made_up =
      kernel.signature().has_tags || (contract.name != kernel.name() && cxx::has_made_up_name(kernel.name()));
  if (!is_made_up) contract.symbol = cxx::stable_symbol(kernel.symbol());
  if (contract.symbol.empty()) contract.declaration = cxx::stable_declaration(kernel.symbol());
  for (std::string* text : {&contract.name, &contract.symbol, &contract.declaration}) make_storable(*text);
  const Definition& lead = kernel.definitions().front();
  const bool is_units_own =
      !kernel.unit().empty() || lead.entry->linkage == Linkage::internal || contract.symbol != kernel.symbol();
  if (is_units_own) contract.unit = valid_utf8(lead.image->unit.name);
  contract.model = kernel.signature().model;
  contract.params = kernel.signature().params;
  std::ranges::for_each(contract.params, keep_what_is_stable);
  contract.bounds = common_bounds(kernel);
  contract.codes = codes_of(kernel.definitions());
  contract.recorded_layouts = recorded_layouts(kernel);
  contract.live = lead;
  return contract;
}

// One for each unit's own variable, and for each size and type that it has on some GPU.
std::vector<VariableContract> variables_of(const Module& module, const Source* source) {
  std::vector<VariableContract> variables;
  const auto key = [](const VariableContract& v) { return std::tie(v.name, v.unit, v.size, v.space, v.is_managed); };
  for (const std::vector<VariableRef>& builds : module_state(module).variables().definitions) {
    const auto& [first_image, first] = builds.front();
    if (is_toolkit_variable(first->symbol)) continue;
    const std::string name = valid_utf8(cxx::stable_name(source_name(first->symbol)));
    const std::string unit = first->linkage == Linkage::internal ? valid_utf8(first_image->unit.name) : "";
    const auto own = std::ssize(variables);
    for (const VariableRef& build : builds) {
      VariableContract variable{name,
                                build.variable->space,
                                build.variable->managed,
                                build.variable->size,
                                unit,
                                source != nullptr ? source->type_of(build) : type_of(build),
                                build};
      const auto is_the_same = [&](const VariableContract& other) {
        const bool has_types = other.type && variable.type;
        return key(other) == key(variable) && !(has_types && Judge().types(*other.type, *variable.type).is_different());
      };
      if (std::none_of(variables.begin() + own, variables.end(), is_the_same)) variables.push_back(std::move(variable));
    }
  }
  std::ranges::stable_sort(variables, {}, key);
  return variables;
}

ModuleContract outline_of(const Module& module, const RelativePaths& paths, const Source* declared) {
  ModuleContract contract;
  const std::string& source = module.source();
  const bool is_file = !source.starts_with('<');
  contract.path = valid_utf8(is_file ? paths.as_written(source) : source);
  if (is_file) contract.resolved_path = valid_utf8(paths.resolved(source));
  for (const Image& image : module.images()) {
    contract.version = std::max(contract.version, image.version);
    contract.address_size = std::max(contract.address_size, image.address_size);
  }
  contract.codes = codes_of(as_definitions(module.images()));
  contract.variables = variables_of(module, declared);
  contract.live = module;
  return contract;
}

std::shared_ptr<ContractData> data_of(std::span<const Module> modules, const std::string& folder,
                                      const Source* source) {
  const RelativePaths paths(folder);
  auto data = std::make_shared<ContractData>();
  data->modules.resize(modules.size());
  parallel_for(modules.size(), [&](std::size_t i, std::size_t /*worker*/) {
    data->modules[i] = outline_of(modules[i], paths, source);
    static_cast<void>(modules[i].kernel_count());  // Builds its table on this thread.
  });

  struct Batch {
    std::size_t module, first, last;
    std::vector<KernelContract> kernels;
  };
  constexpr std::size_t batch_size = 128;
  std::vector<Batch> batches;
  for (std::size_t i = 0; i < modules.size(); ++i) {
    const std::size_t count = modules[i].kernel_count();
    for (std::size_t first = 0; first < count; first += batch_size)
      batches.push_back({i, first, std::min(count, first + batch_size), {}});
    data->modules[i].kernels.reserve(count);
  }
  parallel_for(batches.size(), [&](std::size_t b, std::size_t /*worker*/) {
    Batch& batch = batches[b];
    batch.kernels.reserve(batch.last - batch.first);
    for (std::size_t i = batch.first; i < batch.last; ++i) {
      std::vector<Kernel> kernels = modules[batch.module].describe_kernel_at(i).variants();
      if (source != nullptr) kernels = source->refined_variants(kernels);
      for (const Kernel& kernel : kernels) batch.kernels.push_back(contract_of(kernel));
    }
  });
  for (Batch& batch : batches)
    std::ranges::move(batch.kernels, std::back_inserter(data->modules[batch.module].kernels));

  // A file that was named twice is one module.
  std::ranges::stable_sort(data->modules, {}, &ModuleContract::path);
  std::set<std::string> seen;
  std::erase_if(data->modules, [&](const ModuleContract& module) {
    return !module.resolved_path.empty() && !seen.insert(module.resolved_path).second;
  });
  return data;
}

}  // namespace

bool KernelContract::has_source_evidence() const noexcept {
  return std::ranges::any_of(params, [](const Param& param) { return param.evidence >= Evidence::source; });
}

Contract Contract::of(std::span<const Module> modules, const std::string& folder) {
  return Contract(data_of(with_all_images(modules), folder, nullptr));
}

Contract Contract::of(std::span<const Module> modules, const std::string& folder, const Source& source) {
  return Contract(data_of(with_all_images(modules), folder, &source));
}

}  // namespace ptxsig
