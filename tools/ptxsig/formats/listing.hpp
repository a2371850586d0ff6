#pragma once

#include <optional>
#include <span>
#include <vector>

#include "options.hpp"

namespace ptxsig::command {

// A module as `inspect` shows it.
struct Listed {
  const Module* module;
  const Source* source;
  std::optional<std::vector<Kernel>> kernels;  // Empty for all of them, as the module has them.

  [[nodiscard]] TypeRef type_of(const VariableRef& variable) const {
    return source != nullptr ? source->type_of(variable) : ptxsig::type_of(variable);
  }
};

void print_listing_text(std::span<const Listed> listing, const Options& options);
void print_listing_json(std::span<const Listed> listing, const Options& options);
void print_resources(std::span<const Listed> listing, const Options& options);
void print_summary(std::span<const Module> modules, const Options& options);

}  // namespace ptxsig::command
