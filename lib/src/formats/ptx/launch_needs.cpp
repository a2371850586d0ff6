#include "formats/ptx/launch_needs.hpp"

#include <algorithm>
#include <unordered_map>

#include "formats/ptx/scan.hpp"
#include "support/text.hpp"

namespace ptxsig::ptx {
namespace {

// Calls visit(name) for each name outside comments and strings. `.modifiers` are not names.
template <class Visit>
void for_each_name(std::string_view body, Visit visit) {
  const char* const last = body.data() + body.size();
  for (const char* at = body.data(); at != last;) {
    const char* end = nullptr;
    for (const auto scan : {scan_line_comment, scan_block_comment, scan_string}) {
      if (end == nullptr && (*at == '/' || *at == '"')) end = scan(at, last);
    }
    if (end == nullptr && (is_word_char(*at) || *at == '.' || *at == '%')) {
      end = std::find_if_not(at + 1, last, is_word_char);
      if (*at != '.') visit(std::string_view(at, end));
    }
    at = end != nullptr ? end : at + 1;
  }
}

}  // namespace

LaunchNeeds launch_needs(const Image& image, const Entry& entry) {
  std::unordered_map<std::string_view, const Variable*> arrays;
  for (const Variable& variable : image.variables) {
    if (variable.space == Space::shared && variable.linkage == Linkage::external && variable.size == 0) {
      arrays.emplace(variable.symbol, &variable);
    }
  }

  const Bytes content = image.content();
  const auto text_of = [&](Extent extent) { return content.view.substr(extent.begin, extent.end - extent.begin); };
  if (arrays.empty() && !contains(text_of(image.functions.empty() ? entry.body : image.extent), "%envreg")) return {};

  std::unordered_map<std::string_view, Extent> unvisited;
  for (const DeviceFunction& function : image.functions) unvisited.emplace(text_of(function.symbol), function.body);

  LaunchNeeds needs;
  bool reads_workspace = false;
  bool traps = false;
  for (std::vector<Extent> pending{entry.body}; !pending.empty();) {
    const Extent body = pending.back();
    pending.pop_back();
    for_each_name(text_of(body), [&](std::string_view name) {
      if (const auto array = arrays.find(name); array != arrays.end()) needs.dynamic_shared = array->second;
      reads_workspace = reads_workspace || name == "%envreg1" || name == "%envreg2";
      traps = traps || name == "trap";
      if (const auto callee = unvisited.extract(name)) pending.push_back(callee.mapped());
    });
  }
  // A cooperative launch puts the address of the grid's barrier there, and `grid.sync()` traps without one.
  needs.synchronises_grid = reads_workspace && traps;
  return needs;
}

}  // namespace ptxsig::ptx
