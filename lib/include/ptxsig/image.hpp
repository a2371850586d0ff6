#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ptxsig/arch.hpp"
#include "ptxsig/bytes.hpp"
#include "ptxsig/finding.hpp"
#include "ptxsig/launch.hpp"
#include "ptxsig/owned_span.hpp"
#include "ptxsig/param.hpp"

// What a file declares, with no host types. Positions are byte offsets into `Image::content()`.
namespace ptxsig {

enum class Linkage : std::uint8_t { internal, visible, weak, common, external };

struct DeclaredParam : PtxForm {
  std::string name;            ///< The source name; empty for `<symbol>_param_N`.
  std::uint64_t distance = 0;  ///< In PTX, from its entry's position, so that kernels can share their lists.
  std::uint32_t size = 0;
  std::uint32_t align = 0;   ///< 0 in a cubin.
  std::uint32_t offset = 0;  ///< Only in a cubin.
  bool hidden = false;

  friend bool operator==(const DeclaredParam&, const DeclaredParam&) = default;
};

struct Extent {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;

  [[nodiscard]] std::uint64_t size() const noexcept { return end - begin; }
  [[nodiscard]] std::string_view in(std::string_view text) const { return text.substr(begin, size()); }
};

/// What a kernel takes of a GPU, as far as an image shows it. Sizes are in bytes.
struct Resources {
  std::optional<std::uint32_t> registers{};      ///< For each thread.
  std::optional<std::uint32_t> static_shared{};  ///< Without the kibibyte that the driver keeps from sm_90 on.
  std::optional<std::uint32_t> local{};          ///< For each thread, like `stack`.
  std::optional<std::uint32_t> stack{};
};

/// A kernel's definition.
struct Entry {
  std::string symbol;
  OwnedSpan<DeclaredParam> params;  ///< Kernels that declare the same ones may share them.
  LaunchBounds bounds;
  std::uint64_t position = 0;
  Extent body;
  Resources resources{};  ///< A cubin shows all of them, and PTX only the static shared memory.
  Linkage linkage = Linkage::internal;
  bool keeps_signs = false;  ///< Written by nvopencc, whose `.u32` means unsigned.
  bool is_tile = false;      ///< A Tile kernel, whose block is 1 to the caller.
  bool only_traps = false;   ///< Known here only for a cubin.
};

struct Variable {
  std::string symbol;
  std::uint64_t size = 0;  ///< 0 where the declaration leaves it open.
  std::uint32_t align = 0;
  std::uint64_t position = 0;
  Space space = Space::global;
  Linkage linkage = Linkage::internal;
  bool managed = false;
  PtxType type{};  ///< Of its elements in PTX, where compilers write `.b8` for all but scalars.
};

struct DeviceFunction {
  Extent symbol;
  Extent body;  ///< Empty in a cubin, and for a declaration.
  Linkage linkage = Linkage::internal;
};

/// What Triton records beside a kernel, and its PTX does not show.
struct TritonMetadata {
  std::uint32_t shared = 0;
  std::uint32_t threads = 0;
  std::uint32_t blocks_per_program = 1;
  std::uint32_t scratch_slots = 0;  ///< The last parameters, as far as the kernel has no use for them.
  std::uint32_t scratch_bytes = 0;  ///< For each program. Unless it is 0, the slot before those is used for them.
  bool cooperative = false;
  bool pdl = false;
  std::vector<Param> params{};  ///< As the author wrote them, where that is known.
  std::vector<std::uint32_t>
      divisors{};  ///< Triton compiled for values of the first parameters that are multiples of these.
  std::string json{};
};

enum class ImageKind : std::uint8_t { ptx, cubin };

enum class Compression : std::uint8_t { none, lz4, zstd };

/// How a fatbin holds an image.
struct Storage {
  std::uint64_t size = 0;  ///< The bytes that it takes there, or its share of them.
  Compression compression = Compression::none;
  bool is_concatenated = false;  ///< Compressed together with others, as by `nvcc -concat`.
};

class DebugSource;
class LineIndex;

/// The kind of host code that device code lies in. A shared library is a program.
enum class HostFile : std::uint8_t { none, object, program };

/// A translation unit, of which a file may hold many. Its images are builds of the same code: one fatbin.
struct Unit {
  std::uint32_t number = 0;
  std::string name{};           ///< The member of an archive or a zip file that holds it; empty in any other file.
  bool is_relocatable = false;  ///< Built with -rdc, and not linked yet.
  HostFile host_file = HostFile::none;
  bool is_loose = false;   ///< A file in a zip file, or data in a program. Its builds for other GPUs may lie beside it.
  bool is_joined = false;  ///< Made of several such builds.
  std::string zip_member{};
  bool went_into_link = false;  ///< Relocatable, in a program that has the device link of each of its objects.
};

/// One PTX module or cubin.
struct PTXSIG_API Image {
  ImageKind kind = ImageKind::ptx;
  std::string source;  ///< The file that it came from.
  std::string member;  ///< Its place inside a container; empty where it is the file.
  Unit unit;
  Version version;  ///< Of PTX.
  Version toolkit;  ///< The CUDA release that assembled a cubin.
  Arch target;
  std::uint16_t compiled_for = 0;  ///< Of a cubin, the virtual architecture's number, where it records one.
  std::uint8_t address_size = 0;   ///< 32, 64, or 0 where it is not stated.
  std::vector<Entry> entries;
  std::vector<Variable> variables;
  std::vector<DeviceFunction> functions;  ///< Of a cubin, only those that other modules can call.
  std::vector<DeviceFunction> declared_functions;
  std::vector<std::pair<ImageKind, Arch>> skipped_builds;  ///< What else its unit is built for; see `SkippedImage`.
  Extent extent;
  Storage storage;
  bool needs_linking = false;  ///< A cubin that says so itself.
  bool is_superseded = false;  ///< A cubin that went into a link and was left beside the result. It runs nowhere.

  /// The bytes that hold the image. A compressed one is unpacked again, unless it is this thread's last.
  std::function<Bytes()> content;
  std::shared_ptr<const LineIndex> lines;
  std::shared_ptr<const DebugSource> debug;  ///< Null where it has no debug information.
  std::shared_ptr<const TritonMetadata> triton;

  /// Only a text file has lines and columns.
  [[nodiscard]] Location locate(std::uint64_t position) const;

  /// Whether the driver can load it on `gpu`.
  [[nodiscard]] bool runs_on(Arch gpu) const noexcept;

  /// "sm_90" for a cubin and "compute_90" for PTX, as nvcc's `code=` spells them.
  [[nodiscard]] std::string code_name() const;
};

/// An image that holds no readable signatures.
struct UnreadImage {
  std::string member;
  std::string reason;
  Arch target;
  Unit unit{};
  std::uint64_t size = 0;
};

/// An image that was not unpacked, as nothing depends on it: it does not serve the GPU that was given, or it is a cubin
/// that went into its program's link.
struct PTXSIG_API SkippedImage {
  ImageKind kind = ImageKind::cubin;
  Arch target;
  Unit unit;
  std::uint64_t size = 0;

  [[nodiscard]] std::string code_name() const;
};

/// Whether a variable comes from a compiler or from the toolkit's headers, and is nothing that callers look up.
[[nodiscard]] PTXSIG_API bool is_toolkit_variable(std::string_view symbol);

[[nodiscard]] PTXSIG_API std::string_view to_string(Linkage linkage) noexcept;
[[nodiscard]] PTXSIG_API std::string_view to_string(ImageKind kind) noexcept;

}  // namespace ptxsig
