#include "formats/ptx/launch_needs.hpp"

#include <unordered_map>

#include "formats/ptx/bodies.hpp"
#include "support/text.hpp"

namespace ptxsig::ptx {

LaunchNeeds launch_needs(const Image& image, const Entry& entry) {
  std::unordered_map<std::string_view, const Variable*> arrays;
  for (const Variable& variable : image.variables) {
    if (variable.space == Space::shared && variable.linkage == Linkage::external && variable.size == 0) {
      arrays.emplace(variable.symbol, &variable);
    }
  }

  const Bodies bodies(image);
  if (arrays.empty() && !contains(bodies.text_of(image.functions.empty() ? entry.body : image.extent), "%envreg"))
    return {};

  LaunchNeeds needs;
  bool reads_workspace = false;
  bool traps = false;
  bodies.for_each_reached_name(entry, [&](std::string_view name) {
    if (const auto array = arrays.find(name); array != arrays.end()) needs.dynamic_shared = array->second;
    reads_workspace = reads_workspace || name == "%envreg1" || name == "%envreg2";
    traps = traps || name == "trap";
  });
  // A cooperative launch puts the address of the grid's barrier there, and `grid.sync()` traps without one.
  needs.synchronises_grid = reads_workspace && traps;
  return needs;
}

}  // namespace ptxsig::ptx
