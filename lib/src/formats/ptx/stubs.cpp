#include "formats/ptx/stubs.hpp"

#include "formats/ptx/bodies.hpp"
#include "formats/ptx/param_names.hpp"

namespace ptxsig::ptx {
namespace {

constexpr std::uint64_t longest_stub = 8192;

bool is_short(const Entry& entry) { return entry.body.size() <= longest_stub; }

bool only_traps(const Bodies& bodies, const Entry& entry) {
  bool traps = false;
  bool branches = contains(bodies.text_of(entry.body), "@");
  bool reads_argument = false;
  const auto reached = bodies.for_each_reached_name(entry, [&](std::string_view name) {
    traps = traps || name == "trap" || name == "brkpt" || name == "__assertfail";
    const bool is_numbered = param_number(name, entry.symbol).has_value();
    reads_argument = reads_argument || is_numbered || std::ranges::count(entry.params, name, &DeclaredParam::name) != 0;
  });
  for (const DeviceFunction* function : reached) branches = branches || contains(bodies.text_of(function->body), "@");
  return traps && (!branches || (!reads_argument && !entry.params.empty()));
}

}  // namespace

std::vector<const Entry*> kernels_that_only_trap(const Image& image) {
  std::vector<const Entry*> stubs;
  if (std::ranges::none_of(image.entries, is_short)) return stubs;
  const Bodies bodies(image);
  for (const Entry& entry : image.entries) {
    if (is_short(entry) && only_traps(bodies, entry)) stubs.push_back(&entry);
  }
  return stubs;
}

}  // namespace ptxsig::ptx
