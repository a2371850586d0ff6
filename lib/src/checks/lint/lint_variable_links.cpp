#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "checks/lint/lint.hpp"
#include "support/text.hpp"

// What the linker would refuse in the variables of several modules.
namespace ptxsig {
namespace {

struct Uses {
  std::vector<VariableRef> definitions;
  std::vector<VariableRef> declarations;
};

// One use for each unit, however many architectures it is built for.
std::map<std::string_view, Uses> uses_by_symbol(std::span<const LinkInput> inputs) {
  std::map<std::string_view, Uses> all;
  std::set<std::tuple<std::string_view, std::size_t, bool>> seen;
  for (const auto& [image, unit] : inputs) {
    for (const Variable& variable : image->variables) {
      // Each object with Tile kernels has its own table for the driver.
      if (variable.space == Space::shared || variable.linkage == Linkage::internal ||
          variable.symbol.starts_with("___NV_TILE_"))
        continue;
      const bool is_declared = variable.linkage == Linkage::external;
      if (!seen.emplace(variable.symbol, unit, is_declared).second) continue;
      Uses& uses = all[variable.symbol];
      (is_declared ? uses.declarations : uses.definitions).push_back({image, &variable});
    }
  }
  return all;
}

Excerpt excerpt_of(const VariableRef& use) {
  const Variable& variable = *use.variable;
  return {.label = {},
          .location = use.image->locate(variable.position),
          .text = fmt::format("{} .{}, {}{}", variable.linkage == Linkage::external ? "declared" : "defined",
                              to_string(variable.space), counted(variable.size, "byte"),
                              use.image->member.empty() ? "" : ", in " + use.image->member)};
}

void report(Findings& findings, Rule rule, std::string_view problem, std::span<const VariableRef> uses,
            std::string help) {
  const std::string name = source_name(uses.front().variable->symbol);
  Finding& finding = findings.emplace_back(rule, name, fmt::format("{} {}", backquoted(name), problem),
                                           excerpt_of(uses.back()).location, std::move(help));
  for (const VariableRef& use : uses.first(std::min<std::size_t>(uses.size(), 8)))
    finding.excerpts.push_back(excerpt_of(use));
}

}  // namespace

void lint_variable_links(std::span<const LinkInput> inputs, Findings& findings) {
  for (const auto& [symbol, uses] : uses_by_symbol(inputs)) {
    const VariableRef& any = (uses.definitions.empty() ? uses.declarations : uses.definitions).front();
    const char* const qualifier = any.variable->space == Space::constant ? "__constant__" : "__device__";
    if (uses.definitions.empty()) {
      // The device runtime and the linker define their own.
      if (symbol.starts_with("__nv_") || symbol.starts_with("__cuda") || symbol.starts_with("_ZTV")) continue;
      report(findings, Rule::link_undefined, "is declared but never defined", uses.declarations,
             fmt::format("define it {} in one file, without `extern`", qualifier));
      continue;
    }
    std::vector<VariableRef> strong;
    std::ranges::copy_if(uses.definitions, std::back_inserter(strong),
                         [](const VariableRef& use) { return use.variable->linkage == Linkage::visible; });
    if (strong.size() > 1) {
      report(findings, Rule::link_duplicate, fmt::format("is defined {} times", strong.size()), strong,
             fmt::format("define it in one file, and declare it `extern {}` in the others", qualifier));
      continue;
    }
    for (const VariableRef& declaration : uses.declarations) {
      const bool other_size = declaration.variable->size != 0 && declaration.variable->size != any.variable->size;
      if (other_size || declaration.variable->space != any.variable->space) {
        report(findings, Rule::link_size,
               other_size ? "is declared with another size than its definition"
                          : "is declared in another space than its definition",
               std::array{any, declaration}, "keep one `extern` declaration in a header that every file includes");
      }
    }
  }
}

}  // namespace ptxsig
