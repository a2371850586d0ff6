#include <algorithm>
#include <filesystem>

#include "checks/lock/data.hpp"
#include "ptxsig/parallel.hpp"
#include "signature/definitions.hpp"
#include "signature/layout.hpp"
#include "support/text.hpp"
#include "types/demangle.hpp"
#include "types/type.hpp"

// Contract::of: keeps what callers depend on, and drops what a compiler may spell as it likes.
namespace ptxsig {
namespace {

namespace fs = std::filesystem;

TypeRef without_ordinals(const TypeRef& type) {
  if (type->name.find_first_of("'$") == std::string::npos) return type;
  Type copy = *type;
  copy.name = cxx::stable_name(copy.name);
  if (copy.element) copy.element = without_ordinals(copy.element);
  return make_type(std::move(copy));
}

// Signs and `.ptr` are annotations that come and go with the compiler.
TypeRef without_annotations(const TypeRef& type) {
  const bool is_annotated_pointer = type->kind == Kind::pointer && !type->element;
  if (!is_annotated_pointer && (type->is_named() || type->sign == Sign::unknown)) return type;
  Type copy = *type;
  copy.sign = Sign::unknown;
  if (is_annotated_pointer)
    copy = {.role = Role::word, .name_is_alias = type->name_is_alias, .size = type->size, .name = type->name};
  return make_type(std::move(copy));
}

Param stable_param(Param param) {
  if (param.evidence < Evidence::prototype) param.name.clear();
  param.type = without_ordinals(param.evidence == Evidence::ptx ? without_annotations(param.type) : param.type);
  return param;
}

std::vector<RecordedLayout> recorded_layouts(const Kernel& kernel) {
  std::vector<RecordedLayout> layouts;
  const Definition& lead = kernel.definitions().front();
  if (lead.image->kind == ImageKind::ptx) {
    if (kernel.signature().hidden_params.empty()) return layouts;
    RecordedLayout& layout = layouts.emplace_back();
    std::uint32_t end = 0;
    for (const DeclaredParam& param : lead.entry->params) {
      const std::uint32_t offset = abi::place(end, param.align, 0);
      if (!param.hidden) layout.offsets.push_back(offset);
      end = offset + param.size;
    }
    return layouts;
  }
  std::vector<Definition> cubins(kernel.definitions().begin(), kernel.definitions().end());
  std::ranges::stable_sort(cubins, {}, [](const Definition& cubin) { return cubin.image->target; });
  for (const Definition& cubin : cubins) {
    std::vector<std::uint32_t> offsets = abi::offsets_of(*cubin.image, *cubin.entry, {});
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
  contract.symbol = cxx::stable_symbol(kernel.symbol());
  if (contract.symbol.empty()) contract.declaration = cxx::stable_declaration(kernel.symbol());
  contract.params.reserve(kernel.params().size());
  for (const Param& param : kernel.params()) contract.params.push_back(stable_param(param));
  contract.bounds = common_bounds(kernel);
  contract.codes = codes_of(kernel.definitions());
  contract.layouts = recorded_layouts(kernel);
  contract.live = kernel;
  return contract;
}

std::vector<VariableContract> variables_of(const Module& module) {
  std::vector<VariableContract> variables;
  for (const Image& image : module.images()) {
    for (const Variable& variable : image.variables) {
      if (variable.space == Space::shared || variable.linkage == Linkage::external ||
          cxx::is_compiler_variable(variable.symbol))
        continue;
      variables.push_back(
          {cxx::stable_name(source_name(variable.symbol)), variable.size, variable.space, {&image, &variable}});
    }
  }
  const auto key = [](const VariableContract& variable) { return std::tie(variable.name, variable.size); };
  std::ranges::stable_sort(variables, {}, key);
  variables.erase(std::ranges::unique(variables, {}, key).begin(), variables.end());
  return variables;
}

// Links in the folders are resolved, but not one in the name itself, such as libk.so to libk.so.1.2.
std::string relative_path(const std::string& source, const fs::path& folder) {
  if (source.starts_with('<')) return source;
  const fs::path path = fs::absolute(source);
  return (fs::weakly_canonical(path.parent_path()) / path.filename()).lexically_relative(folder).generic_string();
}

ModuleContract outline_of(const Module& module, const fs::path& folder) {
  ModuleContract contract;
  contract.path = valid_utf8(relative_path(module.source(), folder));
  for (const Image& image : module.images()) {
    contract.version = std::max(contract.version, image.version);
    contract.address_size = std::max(contract.address_size, image.address_size);
  }
  contract.codes = codes_of(module.images());
  contract.variables = variables_of(module);
  contract.live = module;
  return contract;
}

}  // namespace

bool has_source_evidence(const KernelContract& kernel) {
  return std::ranges::find(kernel.params, Evidence::source, &Param::evidence) != kernel.params.end();
}

Contract Contract::of(std::span<const Module> modules, const std::string& folder, const Refiner& refine) {
  const fs::path base = fs::weakly_canonical(fs::absolute(folder.empty() ? "." : folder));
  auto data = std::make_shared<ContractData>();
  data->modules.resize(modules.size());
  parallel_for(modules.size(), [&](std::size_t i, std::size_t /*worker*/) {
    data->modules[i] = outline_of(modules[i], base);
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
      const Kernel whole = modules[batch.module].kernel_at(i);
      const auto groups = group_by_signature(whole.definitions());
      for (const std::vector<Definition>& group : groups) {
        const Kernel kernel = groups.size() == 1 ? whole : whole.restricted_to(group);
        batch.kernels.push_back(contract_of(refine ? refine(kernel) : kernel));
      }
    }
  });
  for (Batch& batch : batches)
    std::ranges::move(batch.kernels, std::back_inserter(data->modules[batch.module].kernels));

  // A file that was named twice is one module.
  std::ranges::stable_sort(data->modules, {}, &ModuleContract::path);
  const auto same_file = [](const ModuleContract& a, const ModuleContract& b) {
    return a.path == b.path && !a.path.starts_with('<');
  };
  data->modules.erase(std::ranges::unique(data->modules, same_file).begin(), data->modules.end());
  return Contract(std::move(data));
}

}  // namespace ptxsig
