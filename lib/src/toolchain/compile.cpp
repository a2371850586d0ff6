

#include <algorithm>

#include "support/lines.hpp"
#include "support/log.hpp"
#include "toolchain/compilers.hpp"

namespace ptxsig {
namespace {

struct Advice {
  std::string_view text;
  Setting setting = Setting::none;
};

Advice advice_for(std::string_view log, bool is_nvrtc) {
  const auto says = [&](std::string_view words) { return contains(log, words); };
  if (says("may not have extern \"C\" linkage") || says("has \"C\" linkage") || says("template with C linkage") ||
      says("linkage specification is")) {
    return {"a C++ header or template is inside extern \"C\"; move it out, and mark only the kernels extern \"C\""};
  }
  if (is_nvrtc && (says("cannot open source file") || says("could not open source file"))) {
    return {
        "NVRTC has no host standard library: use <cuda/std/...>, or compile with nvcc. For a header of your own, add "
        "its folder",
        Setting::include_folder};
  }
  if (is_nvrtc && (says("host function") || says("kernel launch") || says("__global__ function call"))) {
    return {"NVRTC takes no host code: put it behind #ifndef __CUDACC_RTC__, or compile with nvcc", Setting::compiler};
  }
  if (says("<instantiation>") || says("__nv_name_map")) {
    return {"name a template kernel with all its arguments, such as 'add<float>'", Setting::instantiate};
  }
  return {};
}

}  // namespace

CompilerOutput run_compiler(CompileJob job, const CompileOptions& options) {
  job.text = utf8_text(job.text, job.name);
  const std::vector<Toolkit> toolkits = find_toolkits(options);
  const auto with_nvcc = std::ranges::find_if(toolkits, [](const Toolkit& toolkit) { return !toolkit.nvcc.empty(); });
  if (with_nvcc == toolkits.end() && options.compiler == Compiler::nvcc) {
    throw Error(ErrorCode::unavailable,
                "cannot find nvcc\n  help: install the CUDA toolkit; CUDA_HOME says where it is");
  }
  const bool is_nvrtc = options.compiler == Compiler::nvrtc || with_nvcc == toolkits.end();
  CompilerOutput output = is_nvrtc ? run_nvrtc(toolkits, job, options) : run_nvcc(with_nvcc->nvcc, job, options);
  if (!output.succeeded) {
    constexpr std::size_t longest_log = 8000;
    const auto [help, setting] = advice_for(output.log, is_nvrtc);
    const std::string log =
        replaced(printable_lines(trimmed(std::string_view(output.log).substr(0, longest_log))), "\n", "\n  | ");
    throw Error(ErrorCode::compile,
                fmt::format("{} failed:\n  | {}{}{}", output.compiler, log, help.empty() ? "" : "\n  help: ", help),
                {job.name}, setting);
  }
  if (!output.log.empty()) log_step("{}: {}", output.compiler, output.log);
  return output;
}

std::string define_lines(const CompileOptions& options) {
  std::string lines;
  for (const std::string& define : options.defines) {
    const std::size_t equals = define.find('=');
    lines += fmt::format("#define {} {}\n", define.substr(0, equals),
                         equals == std::string::npos ? "1" : define.substr(equals + 1));
  }
  return lines;
}

}  // namespace ptxsig
