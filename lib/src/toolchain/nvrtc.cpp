#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <memory>
#include <mutex>

#include "ptxsig/error.hpp"
#include "support/file.hpp"
#include "support/folders.hpp"
#include "support/shared_library.hpp"
#include "support/text.hpp"
#include "toolchain/compilers.hpp"
#include "toolchain/stand_ins.hpp"

// Compiles with NVRTC, which is loaded on first use.
namespace ptxsig {
namespace {

struct Program;

// The part of nvrtc.h that is used. Every function returns 0 for success.
struct Nvrtc {
  int (*create)(Program**, const char*, const char*, int, const char* const*, const char* const*);
  int (*destroy)(Program**);
  int (*add_name)(Program*, const char*);
  int (*compile)(Program*, int, const char* const*);
  int (*log_size)(Program*, std::size_t*);
  int (*log)(Program*, char*);
  int (*ptx_size)(Program*, std::size_t*);
  int (*ptx)(Program*, char*);
  const char* (*error_text)(int);
  Version version;
};

Nvrtc load_nvrtc(const std::vector<std::string>& candidates) {
  const std::string advice(how_to_get_nvrtc);
  const SharedLibrary library(candidates, "NVRTC", advice);
  // NVRTC loads this by its bare name, which works outside the loader's path only once it is in memory.
  const auto builtins =
      find_files(std::filesystem::path(library.path()).parent_path().string(), "libnvrtc-builtins.so.[0-9]*");
  if (!builtins.empty()) static_cast<void>(SharedLibrary(builtins, "NVRTC's built-in functions", advice));

  Nvrtc nvrtc{};
  library.require(nvrtc.create, "nvrtcCreateProgram");
  library.require(nvrtc.destroy, "nvrtcDestroyProgram");
  library.require(nvrtc.add_name, "nvrtcAddNameExpression");
  library.require(nvrtc.compile, "nvrtcCompileProgram");
  library.require(nvrtc.log_size, "nvrtcGetProgramLogSize");
  library.require(nvrtc.log, "nvrtcGetProgramLog");
  library.require(nvrtc.ptx_size, "nvrtcGetPTXSize");
  library.require(nvrtc.ptx, "nvrtcGetPTX");
  library.require(nvrtc.error_text, "nvrtcGetErrorString");
  int (*get_version)(int*, int*) = nullptr;
  library.require(get_version, "nvrtcVersion");
  int major = 0;
  int minor = 0;
  get_version(&major, &minor);
  nvrtc.version = {static_cast<std::uint16_t>(major), static_cast<std::uint16_t>(minor)};
  return nvrtc;
}

// The toolkits can differ from call to call, with the environment.
const Nvrtc& nvrtc_of(const std::vector<Toolkit>& toolkits) {
  static std::mutex mutex;
  static std::map<std::vector<std::string>, Nvrtc> loaded;
  std::vector<std::string> candidates;
  for (const Toolkit& toolkit : toolkits) {
    if (!toolkit.nvrtc.empty()) candidates.push_back(toolkit.nvrtc);
  }
  const std::scoped_lock lock(mutex);
  const auto found = loaded.find(candidates);
  return found != loaded.end() ? found->second : loaded[candidates] = load_nvrtc(candidates);
}

// Headers of the same release, or else older ones of the same major release, which use nothing that it lacks.
const Toolkit* headers_for(Version nvrtc, const std::vector<Toolkit>& toolkits) {
  const Toolkit* best = nullptr;
  for (const Toolkit& toolkit : toolkits) {
    const Version version = toolkit.header_version;
    if (version.major_number == nvrtc.major_number && version <= nvrtc &&
        (best == nullptr || version > best->header_version))
      best = &toolkit;
  }
  return best;
}

std::vector<std::string> all_flags(const Nvrtc& nvrtc, const Toolkit* headers, const CompileJob& job,
                                   const CompileOptions& options) {
  std::vector<std::string> flags{"--std=" + standard_of(options)};
  if (nvrtc.version >= Version{11, 5}) flags.emplace_back("--device-int128");
  // Its own cache is the driver's, and a process that has started the driver cannot fork.
  if (nvrtc.version >= Version{12, 9}) flags.emplace_back("--no-cache");
  if (options.arch) flags.push_back(fmt::format("--gpu-architecture=compute_{}", to_string(options.arch).substr(3)));
  if (!job.path.empty()) flags.push_back("-I" + std::filesystem::absolute(job.path).parent_path().string());
  for (const std::string& folder : options.include_folders) flags.push_back("-I" + folder);
  for (const std::string& folder : headers != nullptr ? headers->include_folders : std::vector<std::string>())
    flags.push_back("-I" + folder);
  for (const std::string& define : options.defines) flags.push_back("-D" + define);
  for (const std::string& header : options.pre_includes) flags.push_back("--pre-include=" + header);
  std::ranges::move(flags_for(job, options), std::back_inserter(flags));
  return flags;
}

std::string text_from(Program* program, int (*get_size)(Program*, std::size_t*), int (*get)(Program*, char*)) {
  std::size_t size = 0;
  if (get_size(program, &size) != 0 || size == 0) return {};
  std::string text(size, '\0');
  get(program, text.data());
  text.pop_back();
  return text;
}

}  // namespace

CompilerOutput run_nvrtc(const std::vector<Toolkit>& toolkits, const CompileJob& job, const CompileOptions& options) {
  const Nvrtc& nvrtc = nvrtc_of(toolkits);
  const auto require = [&](int status) {
    if (status != 0) throw Error(ErrorCode::compile, fmt::format("NVRTC failed: {}", nvrtc.error_text(status)));
  };
  const std::vector<StandIn> headers = stand_in_headers(StandInFor::nvrtc);
  std::vector<const char*> names;
  std::vector<const char*> texts;
  for (const StandIn& header : headers) {
    names.push_back(header.name.c_str());
    texts.push_back(header.text.c_str());
  }
  Program* created = nullptr;
  const std::string text = fmt::format("{}\n\n{}", job.text, job.epilogue);
  require(nvrtc.create(&created, text.c_str(), job.name.c_str(), static_cast<int>(names.size()), texts.data(),
                       names.data()));
  const auto destroy = [&](Program* program) { nvrtc.destroy(&program); };
  const std::unique_ptr<Program, decltype(destroy)> program(created, destroy);
  for (const std::string& name : options.instantiate) require(nvrtc.add_name(created, name.c_str()));

  const Toolkit* toolkit = headers_for(nvrtc.version, toolkits);
  const std::vector<std::string> flags = all_flags(nvrtc, toolkit, job, options);
  std::vector<const char*> arguments;
  std::ranges::transform(flags, std::back_inserter(arguments), [](const std::string& flag) { return flag.c_str(); });
  const int status = nvrtc.compile(created, static_cast<int>(arguments.size()), arguments.data());

  CompilerOutput output{
      status == 0, {}, text_from(created, nvrtc.log_size, nvrtc.log), "NVRTC " + to_string(nvrtc.version)};
  if (status == 0) output.ptx = text_from(created, nvrtc.ptx_size, nvrtc.ptx);
  if (status != 0 && output.log.empty()) output.log = nvrtc.error_text(status);
  if (toolkit == nullptr && status != 0)
    output.log += fmt::format("\nNo headers of CUDA {} were found, to go with this NVRTC.", to_string(nvrtc.version));
  return output;
}

}  // namespace ptxsig
