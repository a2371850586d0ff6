#pragma once

#include <unordered_map>
#include <unordered_set>

#include "signature/source/reading.hpp"

// Pairs declarations with kernels: by qualified name, then by translation unit, then by parameters.
namespace ptxsig {

struct Claim {
  const Reading* file;
  const Declaration* declaration;
  bool is_second_view = false;  // The host's, of a header whose view from the device comes before it.
};

struct Claims {
  // For each definition of a kernel, its declaration in each file that has one. The file that defines it is first.
  std::unordered_map<const Entry*, std::vector<Claim>> by_entry;
  std::unordered_set<const Declaration*> placed;  // Those that are some kernel's.
  // Several files define these differently, and nothing shows which is their own.
  std::unordered_set<const Entry*> disputed;

  [[nodiscard]] std::span<const Claim> on(const Definition& definition) const;

  // On the definition that its GPU would load, or else on the first that has any.
  [[nodiscard]] std::span<const Claim> on(const Kernel& kernel) const;
};

Claims pair_declarations(std::span<const Reading> files, std::span<const Kernel> kernels);

// The kernel without those types from its body that the claim's own code has too, against its declaration.
Kernel with_casts_explained(const Kernel& kernel, const Claim& claim);

// A warning for each function of the file that is no kernel's declaration, but has nearly the name of a kernel.
Findings near_misses(const Reading& file, std::span<const Kernel> kernels, const Claims& claims);

}  // namespace ptxsig
