#include "checks/lint/lint.hpp"
#include "formats/gpus.hpp"
#include "support/text.hpp"

// What ptxas would refuse, as far as that shows without it.
namespace ptxsig {
namespace {

void lint_target(const Image& image, Findings& findings) {
  const Version first = first_ptx_for(image.target);
  if (!image.version || image.version >= first) return;
  findings.emplace_back(Rule::ptx_invalid, "",
                        fmt::format("PTX {} has no target {}", to_string(image.version), to_string(image.target)),
                        image.locate(image.extent.begin), fmt::format("write .version {} or later", to_string(first)));
}

void lint_constants(const Image& image, Findings& findings) {
  constexpr std::uint64_t bank_size = 65536;
  constexpr Version first_with_one_bank{2, 2};
  std::uint64_t total = 0;
  for (const Variable& variable : image.variables) {
    if (variable.space == Space::constant && variable.linkage != Linkage::external) total += variable.size;
  }
  if (total <= bank_size || image.version < first_with_one_bank) return;
  findings.emplace_back(
      Rule::ptx_invalid, "",
      fmt::format("the module has {} bytes of constant memory, and the limit is {}", total, bank_size),
      image.locate(image.extent.begin), "make the large tables __device__");
}

void lint_static_shared(const Image& image, Findings& findings) {
  // Only code for one GPU may declare more than a block has by default.
  const Gpu* gpu = find_gpu(image.target);
  if (gpu == nullptr && image.target.suffix == 'a') return;
  const std::uint32_t limit = image.target.suffix == 'a' ? gpu->most_shared_kib * 1024 : default_shared_bytes;
  for (const Entry& entry : image.entries) {
    const std::uint32_t size = entry.resources.static_shared.value_or(0);
    if (size <= limit) continue;
    findings.push_back(
        kernel_finding(Rule::ptx_invalid, {&image, &entry},
                       fmt::format("it has {} bytes of static shared memory, and the limit is {}", size, limit),
                       "make the large arrays dynamic"));
  }
}

}  // namespace

void lint_declarations(const Image& image, Findings& findings) {
  lint_target(image, findings);
  lint_constants(image, findings);
  lint_static_shared(image, findings);
}

}  // namespace ptxsig
