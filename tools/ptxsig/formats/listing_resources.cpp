#include <algorithm>

#include "formats/listing.hpp"
#include "formats/table.hpp"
#include "ptxsig/parallel.hpp"
#include "ptxsig/resources.hpp"
#include "ptxsig/text.hpp"
#include "terminal.hpp"

// inspect --resources: a row for each build of each kernel.
namespace ptxsig::command {
namespace {

struct Row {
  std::string name;
  const Image* image;
  Resources resources;
  std::optional<std::uint32_t> block;
};

// With a GPU, the one that serves it. Otherwise the cubins, and PTX where there are none.
std::vector<Definition> builds_to_show(std::span<const Definition> definitions, Arch gpu) {
  if (gpu) {
    const Definition* best = best_for(definitions, gpu);
    return best != nullptr ? std::vector{*best} : std::vector<Definition>();
  }
  std::vector<Definition> builds(definitions.begin(), definitions.end());
  const auto is_superseded = [](const Definition& definition) { return definition.image->is_superseded; };
  if (!std::ranges::all_of(builds, is_superseded)) std::erase_if(builds, is_superseded);
  const auto is_ptx = [](const Definition& definition) { return definition.image->kind == ImageKind::ptx; };
  if (!std::ranges::all_of(builds, is_ptx)) std::erase_if(builds, is_ptx);
  std::ranges::stable_sort(builds, {}, [](const Definition& definition) { return definition.image->target; });
  return builds;
}

// The most demanding comes first, and what is unknown last.
std::uint64_t rank_of(const Row& row, SortKey key) {
  if (key == SortKey::block) return row.block.value_or(UINT32_MAX);
  std::optional<std::uint32_t> amount = row.resources.registers;
  if (key == SortKey::shared) amount = row.resources.static_shared;
  if (key == SortKey::local) amount = row.resources.local;
  if (key == SortKey::stack) amount = row.resources.stack;
  return amount ? UINT32_MAX - *amount : UINT64_MAX;
}

}  // namespace

void print_resources(std::span<const Listed> listing, const Options& options) {
  const Arch gpu = options.request.gpu;
  std::vector<Row> rows;
  std::size_t unserved = 0;
  for (const Listed& listed : listing) {
    std::vector<std::vector<Row>> by_kernel(listed.kernels ? listed.kernels->size() : listed.module->kernel_count());
    parallel_for(by_kernel.size(), [&](std::size_t i, std::size_t /*worker*/) {
      const std::span<const Definition> definitions =
          listed.kernels ? (*listed.kernels)[i].definitions() : listed.module->definitions_at(i);
      const std::string name = source_name(definitions.front().entry->symbol);
      for (const Definition& build : builds_to_show(definitions, gpu))
        by_kernel[i].push_back({name, build.image, build.entry->resources, largest_block(build, gpu)});
    });
    for (std::vector<Row>& own : by_kernel) {
      if (own.empty()) ++unserved;
      std::ranges::move(own, std::back_inserter(rows));
    }
  }
  if (options.sort == SortKey::name) {
    std::ranges::stable_sort(rows, {}, &Row::name);
  } else if (options.sort) {
    std::ranges::stable_sort(rows, {}, [&](const Row& row) { return rank_of(row, *options.sort); });
  }

  Table table{">registers", ">shared", ">local", ">stack", ">block", "code", "file", "kernel"};
  for (const auto& [name, image, resources, block] : rows) {
    for (const auto& amount : {resources.registers, resources.static_shared, resources.local, resources.stack, block})
      table.number_or(amount, "?");
    table << image->code_name()
          << (listing.size() > 1 && image->unit.zip_member.empty() ? image->source : image->unit.zip_member) << name;
  }
  std::string text;
  if (!rows.empty()) table.append_to(text, options.wide ? 0 : terminal_width());
  print(text);
  if (unserved != 0) print_remark(counted(unserved, "kernel") + " left out: no build runs on " + to_string(gpu));
}

}  // namespace ptxsig::command
