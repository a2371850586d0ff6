#include <algorithm>
#include <array>

#include "ptxsig/finding.hpp"

namespace ptxsig {
namespace {

using enum Rule;
using enum Severity;

// Feeds `ptxsig rules`, docs/rules.md and SARIF.
constexpr auto table = std::to_array<RuleInfo>({
    {kernel_missing, "kernel-missing", error, "check", "No kernel has this name.",
     "The driver would answer CUDA_ERROR_NOT_FOUND.", "`-k blurr` where the file has `blur`"},
    {kernel_ambiguous, "kernel-ambiguous", error, "check", "Several kernels have this name.",
     "A verdict on the wrong one would be worthless.", "`-k fill` where the file has `fill<float>` and `fill<int>`"},
    {param_count, "param-count", error, "check, diff", "An argument is missing or extra.",
     "Every later argument lands in the wrong place, and the driver accepts a short buffer.",
     "`(float*, int)` for `k(float*, float, int)`"},
    {param_size, "param-size", error, "check, diff", "An argument has another size.",
     "The kernel reads part of it, or bytes beyond it.", "`double` for `float`"},
    {param_align, "param-align", error, "check, diff", "An argument has another alignment.",
     "It sits at another offset in the buffer, and its members may too.", "`struct { float v[4]; }` for `float4`"},
    {param_kind, "param-kind", error, "check, diff", "An argument has the right size but another meaning.",
     "The kernel reinterprets the bits.", "`int` for `float`; `__half` for `__nv_bfloat16`"},
    {param_pointee, "param-pointee", error, "check, diff", "A pointer points to another type.",
     "The kernel misreads the array, or runs past its end.", "`double*` for `float*`"},
    {param_fields, "param-fields", error, "check, diff", "A struct's fields moved or changed type.",
     "PTX shows only the size, which may be the same.", "`{float step; int first;}` for `{int first; float step;}`"},
    {param_order, "param-order", error, "check, diff", "Parameters changed places.",
     "Their types are the same, so nothing else would notice.", "`(float hi, float lo)` for `(float lo, float hi)`"},
    {param_virtual, "param-virtual", error, "check", "A class with virtual members is passed by value.",
     "It holds the address of a table in host memory.", "`struct Shape { virtual float area(); }`"},
    {param_sign, "param-sign", warning, "check, diff", "An integer has the other sign.",
     "Negative and very large values change meaning.", "`int` for `unsigned`"},
    {param_const, "param-const", warning, "check, diff", "The kernel may write through a pointer passed as const.",
     "The caller expects the data to stay as it is.", "`const float*` for `float*`"},
    {linkage, "linkage", error, "check", "The declaration says `extern \"C\"`, but the symbol is mangled.",
     "The driver will not find the kernel by its plain name.", "`extern \"C\" void k(int)` for `_Z1ki`"},
    {not_checked, "not-checked", note, "check, diff, lint, trace", "The evidence cannot prove this part.",
     "Nothing passes in silence that was not checked.", "the pointee of an `extern \"C\"` kernel"},
    {nothing_checked, "nothing-checked", error, "check, trace",
     "The source declares none of the kernels, a caller has none of their types, or no launch was seen.",
     "A check of nothing must not pass.", "`--source` names the wrong header"},
    {name_near_miss, "name-near-miss", warning, "check", "A declaration names no kernel, but nearly.",
     "If it is meant for that kernel, look-up by its name fails, and it went unchecked.",
     "`affine_f8e4m3` where the file has `affine_f8_e4m3`"},
    {caller_layout, "caller-layout", error, "check",
     "A program's own copy of a struct or enum differs from the kernel's.",
     "The kernel reads other bytes than the program wrote.", "a Rust struct without `#[repr(C)]`"},
    {block_size, "block-size", error, "check, trace", "The block breaks the kernel's bounds or the hardware's.",
     "The launch fails with CUDA_ERROR_INVALID_VALUE.", "256 threads for `__launch_bounds__(128)`"},
    {block_registers, "block-registers", error, "check, trace",
     "The block needs more registers than the GPU gives one.",
     "The launch fails with CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES.", "1,024 threads with 72 registers each"},
    {grid_size, "grid-size", error, "check, trace", "The grid is empty or too large.",
     "The launch fails with CUDA_ERROR_INVALID_VALUE.", "`--grid 1,70000`"},
    {cluster_shape, "cluster-shape", error, "check, trace", "The cluster does not fit the grid, the kernel or the GPU.",
     "The launch fails with CUDA_ERROR_INVALID_CLUSTER_SIZE.", "6 blocks for `__cluster_dims__(4)`"},
    {cooperative_missing, "cooperative-missing", error, "check, trace",
     "The kernel synchronises its grid, and the launch is not cooperative.",
     "The kernel traps, which ends the context.", "`grid.sync()` without `--cooperative`"},
    {shared_missing, "shared-missing", warning, "check, trace",
     "The kernel uses dynamic shared memory and the launch gives none.", "The kernel reads and writes out of bounds.",
     "`extern __shared__ float s[]` with `--shared 0`"},
    {shared_opt_in, "shared-opt-in", warning, "check, trace",
     "Static and dynamic shared memory together are above 48 KiB.",
     "The launch fails unless the function's limit is raised first.", "`--shared 65536`"},
    {shared_size, "shared-size", error, "check, trace",
     "Static and dynamic shared memory together are above what the GPU has.", "No attribute makes the launch succeed.",
     "`--shared 131072 --arch sm_86`"},
    {pointer_invalid, "pointer-invalid", error, "trace", "A pointer is not in memory that the GPU can reach.",
     "The kernel faults, which ends the context.", "an address from `malloc`, or one that was freed"},
    {pointer_align, "pointer-align", error, "trace", "A pointer is not aligned for the kernel's accesses.",
     "The kernel faults, which ends the context.", "`x + 1` where the kernel loads a `float4`"},
    {float_bits, "float-bits", warning, "trace",
     "A float has the bits of a small integer, or a double those of a float.", "The kernel reads nearly 0, or NaN.",
     "`int a = 2` passed for `float a`"},
    {buffer_size, "buffer-size", error, "trace", "A packed buffer does not end where the last parameter does.",
     "The driver refuses a long one, and fills a short one with whatever it has.",
     "`sizeof` of a struct with tail padding"},
    {argument_unreadable, "argument-unreadable", error, "trace",
     "An entry of `kernelParams` is not the address of a value.",
     "The driver crashes the program, or refuses the launch.", "`{y, &n}` for `{&y, &n}`"},
    {launch_refused, "launch-refused", warning, "trace", "The driver refused a launch, and no other rule says why.",
     "The kernel did not run, which a program that ignores the result never learns.",
     "a launch after an earlier kernel's fault"},
    {kernel_removed, "kernel-removed", error, "diff", "A kernel is gone.", "Callers no longer find it.",
     "a kernel lost behind `#if __CUDA_ARCH__`"},
    {kernel_added, "kernel-added", note, "diff", "A kernel is new.", "It is unguarded until the lock file is updated.",
     "a new `__global__` function"},
    {kernel_moved, "kernel-moved", warning, "diff", "A kernel or variable left a file that still exists.",
     "Callers that load the old file no longer find it.", "`edge` went from `image.ptx` to `maths.ptx`"},
    {symbol_changed, "symbol-changed", error, "diff", "A kernel takes the same bytes under another symbol.",
     "Look-up by the old symbol fails.", "`extern \"C\"` lost; `const` added to a pointee"},
    {variable_removed, "variable-removed", error, "diff", "A `__constant__` or `__device__` variable is gone.",
     "cuModuleGetGlobal no longer finds it.", "`coef` renamed to `table`"},
    {variable_added, "variable-added", note, "diff", "A variable is new.",
     "It is unguarded until the lock file is updated.", "a new `__constant__` table"},
    {variable_size, "variable-size", error, "check, diff", "A variable has another size.",
     "Callers copy too much or too little.", "`coef[4]` became `coef[8]`"},
    {variable_space, "variable-space", error, "diff", "A variable is in another space.",
     "Kernels can no longer write it, its address means something else, or the host can no longer reach it.",
     "`__device__` became `__constant__`"},
    {variable_type, "variable-type", error, "check, diff", "A variable has the same size but another meaning.",
     "Kernels reinterpret what callers copy into it.", "`float gain` became `int gain`"},
    {bounds_tightened, "bounds-tightened", error, "diff", "Launch bounds exclude blocks that they allowed.",
     "Launches that worked now fail.", "`__launch_bounds__(256)` became `(128)`"},
    {cluster_changed, "cluster-changed", error, "diff", "The cluster shape changed.",
     "Grids that worked now fail, or mean something else.", "`__cluster_dims__(2)` became `(4)`"},
    {address_size_changed, "address-size-changed", error, "diff", "The module's address size changed.",
     "Every pointer has another width.", "`.address_size 32` became `64`"},
    {version_raised, "version-raised", warning, "diff", "The PTX version is higher.", "It needs a newer driver.",
     "`.version 8.0` became `8.7`"},
    {target_raised, "target-raised", warning, "diff", "The target is higher or narrower.", "It needs a newer GPU.",
     "`.target sm_75` became `sm_80`"},
    {arch_dropped, "arch-dropped", error, "diff", "The build for an architecture is gone.",
     "Kernels no longer run there. It is only a warning where another image still serves that GPU.",
     "`-gencode arch=compute_80,code=sm_80` removed"},
    {accept_unused, "accept-unused", warning, "check, diff, lint", "An entry of the accept file matches no finding.",
     "Left in place, it would hide the next such break.", "an entry kept after the lock file was updated"},
    {version_too_new, "version-too-new", error, "lint",
     "The code is too new for the driver, or the driver knows none of the GPUs.",
     "Loading fails with CUDA_ERROR_UNSUPPORTED_PTX_VERSION. It is only a warning where a cubin may be used instead.",
     "`.version 8.7` with `--cuda 12.4`"},
    {arch_unsupported, "arch-unsupported", error, "check, lint", "No image can run on the GPU.",
     "Loading fails with CUDA_ERROR_INVALID_PTX or CUDA_ERROR_NO_BINARY_FOR_GPU.",
     "`.target sm_90a` with `--arch sm_100`"},
    {jit_needed, "jit-needed", error, "lint", "Only PTX serves the GPU, and compiling it at load is ruled out.",
     "That can take minutes, and needs a driver as new as the PTX.",
     "`sm_80` and `compute_80` with `--arch sm_90 --no-jit`"},
    {jetson_cubin, "jetson-cubin", warning, "lint", "A cubin for a desktop GPU serves a Jetson.",
     "Before CUDA 13.2, NVIDIA does not promise that it loads there.", "`sm_86` with `--arch sm_87`"},
    {kernel_stub, "kernel-stub", warning, "lint",
     "The build that serves the GPU only traps, where another has real code.",
     "It loads and launches, and then ends the context.",
     "`__trap()` in the `#else` of `#if __CUDA_ARCH__ >= 900`, built for `compute_80` and `sm_90` and run on sm_120"},
    {ptx_invalid, "ptx-invalid", error, "lint", "ptxas refuses the PTX.", "Loading fails with CUDA_ERROR_INVALID_PTX.",
     "`.target sm_90` under `.version 7.0`; 60,000 bytes of static shared memory; with `--assemble`, an instruction "
     "that the target lacks"},
    {param_space, "param-space", error, "lint", "The parameters take more space than is allowed.",
     "The module does not assemble. It is only a warning between the documented 4096 bytes and the 4352 that ptxas "
     "takes.",
     "a 5000-byte struct before PTX 8.1"},
    {param_form, "param-form", error, "lint", "A parameter has a form that the driver refuses.",
     "Loading fails with CUDA_ERROR_INVALID_IMAGE.", "`.param .texref t`; `.ptr .shared`"},
    {address_size, "address-size", error, "lint", "The module has 32-bit addresses.",
     "Loading fails with CUDA_ERROR_INVALID_PTX.", "`.address_size 32`"},
    {ptx_text, "ptx-text", error, "lint", "The text has bytes that the driver refuses, or lacks its header.",
     "Loading fails with CUDA_ERROR_INVALID_IMAGE or CUDA_ERROR_INVALID_PTX.",
     "a byte-order mark; UTF-8 in a comment; no `.version`"},
    {no_kernels, "no-kernels", warning, "lint", "The module has no kernels.",
     "Usually a template was never instantiated.", "a file of templates alone"},
    {images_disagree, "images-disagree", error, "lint", "A kernel's signature differs between architectures.",
     "One host call cannot be right for both.", "a struct that depends on `__CUDA_ARCH__`"},
    {image_unread, "image-unread", warning, "check, diff, lint", "An image could not be read.",
     "Its kernels go unchecked.", "LTO IR"},
    {link_duplicate, "link-duplicate", error, "lint", "A variable or function is defined in several modules.",
     "Linking fails.", "`__constant__ float coef[4];` in a header"},
    {link_undefined, "link-undefined", error, "lint", "A variable or function is declared but never defined.",
     "Linking fails, or for a function loading.", "`extern __constant__ float coef[4];` alone"},
    {link_size, "link-size", error, "lint", "A variable is declared with another size or space than its definition.",
     "Linking fails, or code reads past the end.", "`extern float coef[8]` for `float coef[4]`"},
});

constexpr bool in_enum_order() {
  for (std::size_t i = 0; i < table.size(); ++i) {
    if (static_cast<std::size_t>(table[i].rule) != i) return false;
  }
  return table.back().rule == link_size;
}
static_assert(in_enum_order());

}  // namespace

std::span<const RuleInfo> rules() noexcept { return table; }

const RuleInfo& info(Rule rule) noexcept { return table[static_cast<std::size_t>(rule)]; }

std::optional<Rule> find_rule(std::string_view name) noexcept {
  const auto* found = std::ranges::find(table, name, &RuleInfo::name);
  return found == table.end() ? std::nullopt : std::optional(found->rule);
}

}  // namespace ptxsig
