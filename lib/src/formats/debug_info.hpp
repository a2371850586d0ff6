#pragma once

#include <map>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "formats/dwarf/type_reader.hpp"
#include "ptxsig/image.hpp"

// What the debug information of a `-G` build says of an image's kernels and variables.
namespace ptxsig {

struct DebugKernel {
  std::vector<Param> params;  // One for each slot. It has no type where the debug information leaves it out.
  std::vector<Location> locations;
  Location location;
};

struct DebugVariable {
  TypeRef type;
  Location location;
};

// By symbol.
struct DebugInfo {
  std::unordered_map<std::string, DebugKernel> kernels;
  std::unordered_map<std::string, DebugVariable> variables;
};

using SourceFiles = std::map<std::uint64_t, std::string>;

// Throws where the tree is damaged.
DebugInfo read_debug_info(const Image& image, const dwarf::Tree& tree, dwarf::TypeReader& types,
                          const SourceFiles& files = {});

// An image's debug information, which is read on first use.
class DebugSource {
 public:
  // `directives` is where PTX has it. A cubin has sections.
  explicit DebugSource(std::vector<Extent> directives = {}) : directives_(std::move(directives)) {}

  // For an image that was compiled here, from a second build.
  explicit DebugSource(DebugInfo info);

  [[nodiscard]] std::span<const Extent> directives() const noexcept { return directives_; }

  [[nodiscard]] bool is_own() const noexcept { return is_own_; }

  // Empty where it is damaged or past a limit: the driver loads such an image all the same.
  [[nodiscard]] const DebugInfo& info(const Image& image) const;

 private:
  std::vector<Extent> directives_;
  bool is_own_ = true;
  mutable std::once_flag has_been_read_;
  mutable DebugInfo info_;
};

// Null where nothing is known.
const DebugKernel* debug_kernel(const Image& image, const Entry& entry);

}  // namespace ptxsig
