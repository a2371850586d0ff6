#include <algorithm>
#include <bitset>
#include <map>
#include <set>
#include <utility>

#include "checks/linked_functions.hpp"
#include "checks/lint/lint.hpp"
#include "formats/arch.hpp"
#include "formats/gpus.hpp"
#include "ptxsig/parallel.hpp"
#include "support/text.hpp"

// Device functions that are called and never defined, or defined twice.
namespace ptxsig {
namespace {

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

std::vector<LinkedFunctions> functions_of_each(std::span<const LinkInput> inputs, bool wants_exported) {
  std::vector<LinkedFunctions> all(inputs.size());
  parallel_for(inputs.size(),
               [&](std::size_t i, std::size_t /*worker*/) { all[i] = functions_of(*inputs[i].image, wants_exported); });
  return all;
}

Finding function_finding(Rule rule, const LinkedFunction& function, const Image& image, const std::string& problem,
                         std::string help) {
  const std::string name = source_name(function.symbol);
  Finding finding(rule, name, fmt::format("the function {} {}", backquoted(name), problem),
                  image.locate(function.position), std::move(help));
  finding.cause = "the function " + problem;
  return finding;
}

}  // namespace

void lint_function_links(std::span<const LinkInput> inputs, std::span<const Arch> gpus, Findings& findings) {
  const std::vector<LinkedFunctions> all = functions_of_each(inputs, true);
  std::map<std::string_view, GpuSet> defined_for;
  std::map<std::size_t, GpuSet> unit_runs_on;
  for (const auto& [image, unit] : inputs) unit_runs_on[unit] |= gpus_of(*image);
  GpuSet required;
  for (std::size_t i = 0; i < known_gpus().size(); ++i)
    required[i] = std::ranges::count(gpus, known_gpus()[i].number, &Arch::number) != 0;

  std::set<std::string_view> reported;
  std::map<std::string_view, std::size_t> defining_unit;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    for (const LinkedFunction& function : all[i].exported) {
      defined_for[function.symbol] |= gpus_of(*inputs[i].image);

      if (function.linkage != Linkage::visible) continue;
      std::size_t& unit = defining_unit.try_emplace(function.symbol, inputs[i].unit).first->second;
      if (std::exchange(unit, inputs[i].unit) == inputs[i].unit) continue;
      findings.push_back(function_finding(Rule::link_duplicate, function, *inputs[i].image, "is defined again",
                                          "define it in one file, or make it inline"));
    }
  }
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    for (const LinkedFunction& function : all[i].missing) {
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
  const std::vector<LinkedFunctions> all = functions_of_each(alone, false);
  for (std::size_t i = 0; i < alone.size(); ++i) {
    for (const LinkedFunction& function : all[i].missing) {
      findings.push_back(function_finding(Rule::link_undefined, function, *alone[i].image,
                                          "is called but not defined, so the module cannot be loaded alone",
                                          "define it, or check the module with those that it is linked with"));
      findings.back().setting = Setting::link;
    }
  }
}

}  // namespace ptxsig
