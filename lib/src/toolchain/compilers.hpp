#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "ptxsig/error.hpp"
#include "toolchain/toolkit.hpp"

// What nvcc and NVRTC are each asked to do.
namespace ptxsig {

struct CompileJob {
  std::string name;  // What messages call the source.
  std::string path;  // Empty for source text.
  std::string_view text;
  std::string epilogue{};    // Declarations to add at the end.
  bool wants_types = false;  // Adds debug information, and changes nothing that the source can see.
};

struct CompilerOutput {
  bool succeeded = false;
  std::string ptx{};
  std::string log{};
  std::string compiler{};
  std::vector<std::string> included{};  // The absolute path of each file that nvcc read.
  bool is_repeatable = true;            // Nothing but the job, the options and those files decided it.
};

// nvcc, or else NVRTC.
class ChosenCompiler {
 public:
  // Empty where there is none of the kind that the options ask for.
  static std::optional<ChosenCompiler> find(const CompileOptions& options);

  // Throws there instead.
  static ChosenCompiler require(const CompileOptions& options);

  [[nodiscard]] bool is_nvcc() const noexcept { return !nvcc_.empty(); }

  // The files that it consists of.
  [[nodiscard]] std::vector<std::string> programs(const CompileOptions& options) const;

  // Where NVRTC may find the toolkit's headers. nvcc lists what it reads.
  [[nodiscard]] std::vector<std::string> header_folders() const;

  // Does not throw where the source has errors; see `require_success`.
  [[nodiscard]] CompilerOutput run(const CompileJob& job, const CompileOptions& options) const;
  void require_success(const CompilerOutput& output, const CompileJob& job) const;

 private:
  std::vector<Toolkit> toolkits_;
  std::string nvcc_;
};

// With the compiler that the options choose, or from the cache. Throws where it fails.
CompilerOutput compile_to_ptx(const CompileJob& job, const CompileOptions& options);

// What `compile` returned for the same job before, where nothing has changed since. `compile` throws where it fails.
CompilerOutput through_cache(const CompileJob& job, const CompileOptions& options, const ChosenCompiler& compiler,
                             const std::function<CompilerOutput()>& compile);

bool is_cached(const CompileJob& job, const CompileOptions& options, const ChosenCompiler& compiler);

CompilerOutput run_nvcc(const std::string& nvcc, const CompileJob& job, const CompileOptions& options);
CompilerOutput run_nvrtc(const std::vector<Toolkit>& toolkits, const CompileJob& job, const CompileOptions& options);

// One line of a compiler's failure.
std::string first_error_in(const Error& error);

// The options' flags, and those that make a job's types show.
std::vector<std::string> flags_for(const CompileJob& job, const CompileOptions& options);

}  // namespace ptxsig
