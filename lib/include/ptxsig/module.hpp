#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ptxsig/kernel.hpp"

namespace ptxsig {

enum class ImageFilter : std::uint8_t { all, ptx, cubin };

struct LoadOptions {
  ImageFilter images = ImageFilter::all;

  /// Maps PTX and cubin files instead of copying them. Faster, but they must not change while the module lives.
  /// Fatbins, objects and libraries are always mapped.
  bool map_files = false;

  /// Leaves out files with no device code instead of failing; for `load_all`.
  std::function<bool(std::size_t file)> may_lack_code{};

  /// Told of each finished file or image, from any thread, one call at a time.
  std::function<void(std::size_t done, std::size_t total)> progress{};
};

/// One definition or declaration of a variable.
struct VariableRef {
  const Image* image = nullptr;
  const Variable* variable = nullptr;
};

/// The device code in one file. Immutable, cheap to copy and safe to share between threads.
class PTXSIG_API Module {
 public:
  /// Reads PTX, a cubin, a fatbin, an object, an archive, a library or an executable. "-" is standard input.
  [[nodiscard]] static Module load(const std::string& path, const LoadOptions& options = {});

  /// Reads many files on all cores, keeping their order.
  [[nodiscard]] static std::vector<Module> load_all(std::span<const std::string> paths,
                                                    const LoadOptions& options = {});

  /// Reads any of the same forms from memory, which it copies.
  [[nodiscard]] static Module parse(std::string_view bytes, std::string name = "<memory>",
                                    const LoadOptions& options = {});

  /// Reads from memory without a copy. `bytes.owner`, or the caller, keeps it alive and unchanged.
  [[nodiscard]] static Module borrow(Bytes bytes, std::string name = "<memory>", const LoadOptions& options = {});

  /// The same PTX, known to be compiled from the source file `name`; it has no lines of its own to point at.
  [[nodiscard]] static Module compiled(std::string ptx, std::string name);

  [[nodiscard]] const std::string& source() const noexcept;
  [[nodiscard]] std::span<const Image> images() const noexcept;
  [[nodiscard]] std::span<const UnreadImage> unread_images() const noexcept;

  /// Each kernel once, in file order.
  [[nodiscard]] std::size_t kernel_count() const;
  [[nodiscard]] Kernel kernel_at(std::size_t index) const;
  [[nodiscard]] std::span<const Definition> definitions_at(std::size_t index) const;
  [[nodiscard]] std::vector<Kernel> kernels() const;

  /// Every kernel that a symbol or a C++ name matches.
  [[nodiscard]] std::vector<Kernel> find(std::string_view name) const;

  /// The one kernel that `name` means; with no name, the module's only one.
  [[nodiscard]] Kernel kernel(std::string_view name = {}) const;

  /// The kernel that a declaration names, chosen among overloads by its parameter types.
  [[nodiscard]] Kernel kernel(const Prototype& declaration) const;

  /// The one variable that `name` means, in each image that defines it.
  [[nodiscard]] std::vector<VariableRef> variable(std::string_view name) const;

 private:
  struct State;

  explicit Module(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

}  // namespace ptxsig
