#include <algorithm>
#include <array>
#include <bitset>
#include <map>
#include <set>
#include <utility>

#include "checks/lint/lint.hpp"
#include "formats/arch.hpp"
#include "formats/gpus.hpp"
#include "formats/ptx/bodies.hpp"
#include "ptxsig/parallel.hpp"
#include "support/text.hpp"

// Device functions that are called and never defined, or defined twice.
namespace ptxsig {
namespace {

bool is_the_drivers(std::string_view function) {
  constexpr auto names = std::to_array<std::string_view>({"vprintf", "malloc", "free", "__assertfail", "__profile"});
  return std::ranges::count(names, function) != 0 || function.starts_with("__cuda_") || function.starts_with("cnp") ||
         function.starts_with("_optix_");
}

// nvcc adds that library whenever it links.
bool is_the_device_runtimes(std::string_view function) {
  return (function.starts_with("cuda") && function.size() > 4 && function[4] >= 'A' && function[4] <= 'Z') ||
         function.starts_with("__cuda");
}

// By their places among the known ones.
using GpuSet = std::bitset<128>;

GpuSet gpus_of(const Image& image) {
  GpuSet set;
  for (std::size_t i = 0; i < known_gpus().size(); ++i) set[i] = code_of(image).runs_on({known_gpus()[i].number});
  return set;
}

struct Function {
  std::string symbol;
  std::uint64_t position;
  Linkage linkage;
};

struct Functions {
  std::vector<Function> exported;
  std::vector<Function> missing;
};

Functions functions_of(const Image& image, bool wants_exported) {
  Functions found;
  if (image.declared_functions.empty() && (image.functions.empty() || !wants_exported)) return found;
  const ptx::Bodies bodies(image);
  const auto described = [&](const DeviceFunction& function) {
    return Function{std::string(bodies.text_of(function.symbol)), function.symbol.begin, function.linkage};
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

std::vector<Functions> functions_of(std::span<const LinkInput> inputs, bool wants_exported) {
  std::vector<Functions> all(inputs.size());
  parallel_for(inputs.size(),
               [&](std::size_t i, std::size_t /*worker*/) { all[i] = functions_of(*inputs[i].image, wants_exported); });
  return all;
}

Finding function_finding(Rule rule, const Function& function, const Image& image, const std::string& problem,
                         std::string help) {
  const std::string name = source_name(function.symbol);
  Finding finding(rule, name, fmt::format("the function {} {}", backquoted(name), problem),
                  image.locate(function.position), std::move(help));
  finding.cause = "the function " + problem;
  return finding;
}

}  // namespace

void lint_function_links(std::span<const LinkInput> inputs, std::span<const Arch> gpus, Findings& findings) {
  const std::vector<Functions> all = functions_of(inputs, true);
  std::map<std::string_view, GpuSet> defined_for;
  std::map<std::size_t, GpuSet> unit_runs_on;
  for (const auto& [image, unit] : inputs) unit_runs_on[unit] |= gpus_of(*image);
  GpuSet required;
  for (std::size_t i = 0; i < known_gpus().size(); ++i)
    required[i] = std::ranges::count(gpus, known_gpus()[i].number, &Arch::number) != 0;

  std::set<std::string_view> reported;
  std::map<std::string_view, std::size_t> defining_unit;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    for (const Function& function : all[i].exported) {
      defined_for[function.symbol] |= gpus_of(*inputs[i].image);

      if (function.linkage != Linkage::visible) continue;
      std::size_t& unit = defining_unit.try_emplace(function.symbol, inputs[i].unit).first->second;
      if (std::exchange(unit, inputs[i].unit) == inputs[i].unit) continue;
      findings.push_back(function_finding(Rule::link_duplicate, function, *inputs[i].image, "is defined again",
                                          "define it in one file, or make it inline"));
    }
  }
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    for (const Function& function : all[i].missing) {
      const auto defined = defined_for.find(function.symbol);
      const GpuSet callers = unit_runs_on.at(inputs[i].unit);
      const bool is_found = defined != defined_for.end() && ((callers & defined->second).any() || callers.none()) &&
                            (callers & required & ~defined->second).none();
      if (is_found || is_the_device_runtimes(function.symbol) || !reported.insert(function.symbol).second) continue;
      findings.push_back(defined == defined_for.end()
                             ? function_finding(Rule::link_undefined, function, *inputs[i].image,
                                                "is called but never defined", "give the file that defines it too")
                             : function_finding(Rule::link_undefined, function, *inputs[i].image,
                                                "is defined, but not for the GPUs of its caller",
                                                "compile both for the same GPUs"));
    }
  }
}

void lint_unlinked_calls(std::span<const Module> modules, Findings& findings) {
  std::vector<LinkInput> alone;
  for (const Module& module : modules) {
    for (const Image& image : module.images()) {
      // What nvcc put into a host object without -rdc has been through ptxas.
      const bool is_unproven = image.member.empty() || image.unit.is_loose || image.lines;
      if (is_unproven && !image.unit.is_relocatable) alone.push_back({&image, 0});
    }
  }
  const std::vector<Functions> all = functions_of(alone, false);
  for (std::size_t i = 0; i < alone.size(); ++i) {
    for (const Function& function : all[i].missing) {
      findings.push_back(function_finding(Rule::link_undefined, function, *alone[i].image,
                                          "is called but not defined, so the module cannot be loaded alone",
                                          "define it, or check the module with those that it is linked with"));
      findings.back().setting = Setting::link;
    }
  }
}

}  // namespace ptxsig
