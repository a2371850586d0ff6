#pragma once

#include <unordered_map>
#include <unordered_set>

#include "ptxsig/module.hpp"
#include "toolchain/libclang/declarations.hpp"

// Pairs declarations with kernels: by qualified name, then by translation unit, then by parameters.
namespace ptxsig {

struct Claim {
  const Declarations* file;
  const Declaration* declaration;
};

struct Claims {
  // For each definition of a kernel, its declaration in each file that has one. The file that defines it is first.
  std::unordered_map<const Entry*, std::vector<Claim>> by_entry;
  std::unordered_set<const Declaration*> placed;  // Those that are some kernel's.
  std::unordered_set<const Entry*>
      disputed;  // Several files define it differently, and nothing shows which is its own.

  [[nodiscard]] std::span<const Claim> on(const Kernel& kernel) const {
    const auto found = by_entry.find(kernel.definitions().front().entry);
    return found != by_entry.end() ? std::span(found->second) : std::span<const Claim>();
  }
};

Claims pair_declarations(std::span<const Declarations> files, std::span<const Kernel> kernels);

// A warning for each function of the file that is no kernel's declaration, but has nearly the name of a kernel.
Findings near_misses(const Declarations& file, std::span<const Kernel> kernels, const Claims& claims);

}  // namespace ptxsig
