#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ptxsig/kernel.hpp"

// Loading device code, and finding its kernels and variables.
namespace ptxsig {

enum class ImageFilter : std::uint8_t { all, ptx, cubin };

struct LoadOptions {
  ImageFilter images = ImageFilter::all;

  /// The platform that the kernels were compiled on, which settles the width of `long` in their symbols.
  Host host = Host::linux_gnu;

  /// Maps large files instead of copying them, which is faster and takes less memory. A file that changes while its
  /// module lives is then an error, which ptxsig catches with a handler for SIGBUS that passes on all other faults.
  /// A pipe of 256 MiB or more is always mapped.
  bool map_files = false;

  /// Told of each finished file or image, from any thread, one call at a time.
  std::function<void(std::size_t done, std::size_t total)> progress{};

  /// Of each translation unit, unpacks only the build that serves this GPU, and the PTX, which says more about types. A
  /// unit that has nothing for it is read whole, and so is a file with code that is still to be linked.
  Arch gpu{};

  /// With `gpu`, narrows that PTX to the units of the kernels for which this is true.
  std::function<bool(std::string_view symbol)> needs_ptx{};

  /// With `gpu`, skips the units that have nothing for it, unless that is all of them. It is for listings: a name may
  /// then find another kernel than in the whole file.
  bool skips_unserved_units = false;
};

/// One definition or declaration of a variable.
struct VariableRef {
  const Image* image = nullptr;
  const Variable* variable = nullptr;
};

/// Null unless the image has debug information, or was compiled here. See also `Source::type_of`.
[[nodiscard]] PTXSIG_API TypeRef type_of(const VariableRef& variable);

struct ModuleState;

/// The device code in one file. Immutable, cheap to copy and safe to share between threads.
class PTXSIG_API Module {
 public:
  /// Modules come from the functions below.
  explicit Module(std::shared_ptr<const ModuleState> state) noexcept : state_(std::move(state)) {}

  /// Reads PTX, a cubin, a fatbin, an object, an archive, a library, an executable or a zip file. "-" is standard
  /// input.
  [[nodiscard]] static Module load(const std::string& path, const LoadOptions& options = {});

  /// Reads many files on all cores, keeping their order.
  [[nodiscard]] static std::vector<Module> load_all(std::span<const std::string> paths,
                                                    const LoadOptions& options = {});

  /// Reads any of the same forms from memory, which it copies.
  [[nodiscard]] static Module parse(std::string_view bytes, std::string name = "<memory>",
                                    const LoadOptions& options = {});

  /// Reads from memory without a copy. `bytes.owner`, or the caller, keeps it alive and unchanged.
  [[nodiscard]] static Module borrow(Bytes bytes, std::string name = "<memory>", const LoadOptions& options = {});

  /// What Triton made of one kernel. `prototype` has the arguments that its author wrote, and `divisors` what
  /// Triton took their values to be multiples of. Both may be empty.
  [[nodiscard]] static Module from_triton(std::string_view ptx, std::string_view cubin, std::string_view metadata_json,
                                          const Prototype& prototype = {},
                                          std::span<const std::uint32_t> divisors = {});

  [[nodiscard]] const std::string& source() const noexcept;
  [[nodiscard]] std::span<const Image> images() const& noexcept;
  [[nodiscard]] OwnedSpan<Image> images() const&& noexcept { return {images(), state_}; }
  [[nodiscard]] std::span<const UnreadImage> unread_images() const& noexcept;
  [[nodiscard]] OwnedSpan<UnreadImage> unread_images() const&& noexcept { return {unread_images(), state_}; }
  [[nodiscard]] std::span<const SkippedImage> skipped_images() const& noexcept;

  /// `LoadOptions::gpu`, where that left images out.
  [[nodiscard]] Arch only_gpu() const noexcept;

  /// "sm_80", "compute_90": what its images are built for.
  [[nodiscard]] std::vector<std::string> architectures() const;

  /// For source that was compiled with no architecture given, its build for `gpu`, or with no GPU the one that is the
  /// same on every machine. A file with an `only_gpu` is read again, for `gpu` or whole. Any other module is its own.
  [[nodiscard]] Module compiled_for(Arch gpu) const;

  /// The file that it was read from, or the PTX that it was compiled to.
  [[nodiscard]] Bytes bytes() const;

  /// Throws where its file was mapped, and has changed since.
  void require_unchanged() const;

  /// Each kernel once, in file order.
  [[nodiscard]] std::size_t kernel_count() const;
  [[nodiscard]] Kernel kernel_at(std::size_t index) const;

  [[nodiscard]] std::vector<Kernel> kernels() const;

  /// Those of `kernel_at`, without the work of describing it.
  [[nodiscard]] std::span<const Definition> definitions_at(std::size_t index) const&;

  /// Like `kernel_at`, but the kernel keeps its signature and the module does not: for one pass through many kernels.
  [[nodiscard]] Kernel describe_kernel_at(std::size_t index) const;

  /// Every kernel that a symbol or a C++ name matches. "k@a.o" also names the unit; see `Kernel::unit`.
  [[nodiscard]] std::vector<Kernel> find(std::string_view name) const;

  /// The one kernel that `name` means; with no name, the module's only one. It may be one that `only_gpu` lacks.
  [[nodiscard]] Kernel kernel(std::string_view name = {}) const;

  /// The kernel that a declaration names, chosen among overloads by its parameter types.
  [[nodiscard]] Kernel kernel(const Prototype& declaration) const;

  /// The one variable that `name` means, in each image that defines it.
  [[nodiscard]] std::vector<VariableRef> variable(std::string_view name) const;

 private:
  friend const ModuleState& module_state(const Module& module) noexcept;

  std::shared_ptr<const ModuleState> state_;
};

}  // namespace ptxsig
