#include "checks/linked_functions.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "formats/ptx/bodies.hpp"
#include "support/text.hpp"

namespace ptxsig {
namespace {

bool is_the_drivers(std::string_view function) {
  constexpr auto names = std::to_array<std::string_view>({"vprintf", "malloc", "free", "__assertfail", "__profile"});
  return std::ranges::count(names, function) != 0 || function.starts_with("__cuda_") || function.starts_with("cnp") ||
         function.starts_with("_optix_");
}

}  // namespace

LinkedFunctions functions_of(const Image& image, bool wants_exported) {
  LinkedFunctions found;
  if (image.declared_functions.empty() && (image.functions.empty() || !wants_exported)) return found;
  const ptx::Bodies bodies(image);
  const auto described = [&](const DeviceFunction& function) {
    return LinkedFunction{std::string(bodies.text_of(function.symbol)), function.symbol.begin, function.linkage};
  };
  for (const DeviceFunction& function : image.functions) {
    if (wants_exported && function.linkage != Linkage::internal) found.exported.push_back(described(function));
  }

  std::unordered_map<std::string_view, const DeviceFunction*> undefined;
  for (const DeviceFunction& function : image.declared_functions) {
    const std::string_view symbol = bodies.text_of(function.symbol);
    if (!bodies.defines(symbol) && !is_the_drivers(symbol)) undefined.emplace(symbol, &function);
  }
  if (undefined.empty()) return found;
  if (image.kind == ImageKind::cubin) {
    for (const auto& [symbol, function] : undefined) found.missing.push_back(described(*function));
    return found;
  }

  // PTX may declare what it never calls, and define it as another's alias.
  const std::string_view text = bodies.text_of(image.extent);
  constexpr std::string_view alias = ".alias";
  for (std::size_t at = 0; (at = text.find(alias, at)) != std::string_view::npos;) {
    at = std::min(text.find_first_not_of(" \t", at + alias.size()), text.size());
    undefined.erase(std::string_view(text.begin() + at, std::find_if_not(text.begin() + at, text.end(), is_word_char)));
  }
  const auto note_call = [&](std::string_view name) {
    if (const auto called = undefined.extract(name)) found.missing.push_back(described(*called.mapped()));
  };
  for (const Entry& entry : image.entries) ptx::for_each_name(bodies.text_of(entry.body), note_call);
  for (const DeviceFunction& function : image.functions) ptx::for_each_name(bodies.text_of(function.body), note_call);
  return found;
}

}  // namespace ptxsig
