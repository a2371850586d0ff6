#pragma once

#include <span>
#include <string>
#include <vector>

#include "ptxsig/source.hpp"

namespace ptxsig {

struct Declaration {
  Prototype prototype;  // Named in full, without anonymous namespaces.
  bool is_global = false;
  bool is_required = false;  // A __global__ function that the file itself declares or defines.
};

struct Declarations {
  std::vector<Declaration> functions;  // Not templates; only those with a kernel's name, or __global__.
  std::vector<std::pair<std::size_t, Prototype>> instances;  // Of templates, with the index of the kernel.
  TypeTable types;
};

Declarations read_declarations(const std::string& path, std::span<const Kernel> kernels, const SourceOptions& options);

inline bool is_template(const Kernel& kernel) { return kernel.name().ends_with('>'); }

}  // namespace ptxsig
