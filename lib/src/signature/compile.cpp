#include "ptxsig/compile.hpp"

#include <array>

#include "ptxsig/error.hpp"
#include "ptxsig/parallel.hpp"
#include "signature/load.hpp"
#include "support/file.hpp"
#include "support/lines.hpp"
#include "support/log.hpp"
#include "toolchain/blind_spots.hpp"
#include "toolchain/compile_commands.hpp"
#include "toolchain/includes.hpp"
#include "toolchain/typed_build.hpp"

// From CUDA source to a module that knows its types.
namespace ptxsig {
namespace {

struct SourceText {
  std::string name;
  std::string path;  // Empty unless it is a file's.
  Bytes text;

  [[nodiscard]] CompileJob job() const { return {name, path, utf8_text(text.view, name)}; }
};

Compilation compile_once(const CompileJob& job, const CompileOptions& options, Rebuilding rebuilding) {
  CompilerOutput code;
  std::optional<TypedBuild> types;
  Findings doubts;
  parallel_for(2, [&](std::size_t build, std::size_t /*worker*/) {
    if (build == 0) {
      code = compile_to_ptx(job, options);
      return;
    }
    try {
      types = build_types(job, options);
    } catch (const Error& error) {
      doubts.emplace_back(
          Rule::not_checked, "",
          "the source's names and types are unknown, as a build with -G fails: " + first_error_in(error),
          Location{job.name});
    }
  });
  // A launch has nobody to tell.
  if (!options.launch_gpu) {
    const Includes includes(job.text, job.path, options);
    append(doubts, doubts_about_host(job.name, includes, host_of(options)));
    if (!ChosenCompiler::require(options).is_nvcc()) append(doubts, doubts_about_nvrtc(job.name, includes));
  }
  return {compiled_module(std::move(code.ptx), job.name, types ? &*types : nullptr, std::move(rebuilding)),
          std::move(code.compiler), std::move(doubts)};
}

// Not where the source tells the two compilers apart, or flags may be nvcc's, or nvcc had to do it before.
bool is_worth_trying_nvrtc(const CompileJob& job, const CompileOptions& options) {
  if (options.compiler != Compiler::automatic || !options.flags.empty()) return false;
  const std::optional<ChosenCompiler> usual = ChosenCompiler::find(options);
  if (!usual || !usual->is_nvcc()) return false;
  const Includes includes(job.text, job.path, options);
  return !includes.has_text("__NVCC__") && !includes.has_text("__CUDACC_RTC__") && !is_cached(job, options, *usual);
}

bool lacks_architecture(const Error& error) {
  return contains(error.what(), "Unsupported gpu architecture") ||
         contains(error.what(), "invalid value for --gpu-architecture");
}

Compilation compile_for_launch(const CompileJob& job, CompileOptions options, const Rebuilding& rebuilding) {
  options.arch = options.launch_gpu;
  if (is_worth_trying_nvrtc(job, options)) {
    try {
      CompileOptions quick = options;
      quick.compiler = Compiler::nvrtc;
      return compile_once(job, quick, rebuilding);
    } catch (const Error& error) {
      log_step("leaving it to nvcc: {}", first_error_in(error));
    }
  }
  // A compiler that is older than the GPU writes PTX for the newest that it knows, which the driver then compiles.
  for (const std::uint16_t older : std::to_array<std::uint16_t>({100, 90, 80, 0})) {
    if (older >= options.arch.number) continue;
    try {
      return compile_once(job, options, rebuilding);
    } catch (const Error& error) {
      if (!lacks_architecture(error)) throw;
      options.arch = {older};
    }
  }
  return compile_once(job, options, rebuilding);
}

Compilation compile_source(const SourceText& source, const CompileOptions& options) {
  if (options.arch) return compile_once(source.job(), options, {});
  const auto compile_again = [source, options](Arch gpu) {
    CompileOptions other = options;
    other.launch_gpu = gpu;
    return compile_source(source, other).module;
  };
  const Rebuilding rebuilding{options.launch_gpu, compile_again};
  return options.launch_gpu ? compile_for_launch(source.job(), options, rebuilding)
                            : compile_once(source.job(), options, rebuilding);
}

}  // namespace

Compilation compile_file(const std::string& path, const CompileOptions& options) {
  const CompileCommands build(options);
  Compilation compilation = compile_source({path, path, read_file(path)}, build.options_for(path));
  if (const std::size_t count = build.of(path).size(); count > 1) {
    compilation.doubts.emplace_back(
        Rule::not_checked, "",
        fmt::format("the build compiles {} {} times; only its first command was followed", printable(path), count),
        Location{path}, "give what it built in place of the source");
  }
  return compilation;
}

Compilation compile(std::string_view source, const CompileOptions& options) {
  return compile_source({"<source>", "", owned_bytes(std::string(source))}, options);
}

bool is_cuda_source(std::string_view text) noexcept {
  // PTX with line information quotes its source in comments, but source has no directive at the start of a line.
  return !text.starts_with(".version") && !contains(text, "\n.version") && contains(text, "__global__");
}

Module load_text(std::string_view text, const CompileOptions& options, const LoadOptions& load) {
  return is_cuda_source(text) ? compile(text, for_host(options, load.host)).module
                              : Module::parse(text, "<memory>", load);
}

}  // namespace ptxsig
