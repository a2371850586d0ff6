#include <filesystem>

#include "ptxsig/error.hpp"
#include "support/file.hpp"
#include "support/process.hpp"
#include "support/text.hpp"
#include "toolchain/compilers.hpp"

// nvcc hands its arguments to a shell, where a `$(...)` in a path or a define would run. So it is given only names that
// are made here: paths go into #include lines or behind links, and defines into a header.
namespace ptxsig {
namespace {

namespace fs = std::filesystem;

std::string main_text(const CompileJob& job, const CompileOptions& options) {
  std::string text;
  if (job.path.empty()) {
    text = fmt::format("#line 1 \"{}\"\n{}\n", job.name, job.text);
  } else {
    const std::string path = fs::absolute(job.path).string();
    if (path.find_first_of("\"\n") != std::string::npos) {
      throw Error(ErrorCode::usage, "nvcc cannot include a path with a double quote or a line break; use NVRTC",
                  {job.name}, Setting::compiler);
    }
    text = fmt::format("#include \"{}\"\n", path);
  }
  // Taking a kernel's address in host code makes nvcc instantiate it.
  for (std::size_t i = 0; i < options.instantiate.size(); ++i) {
    text +=
        fmt::format("#line 1 \"<instantiation>\"\nvoid* ptxsig_instance_{} = (void*)&{};\n", i, options.instantiate[i]);
  }
  return text;
}

std::string release_in(std::string_view ptx) {
  constexpr std::string_view marker = "Cuda compilation tools, release ";
  const std::size_t at = ptx.find(marker);
  if (at == std::string_view::npos) return {};
  ptx.remove_prefix(at + marker.size());
  return ' ' + std::string(ptx.substr(0, ptx.find(',')));
}

}  // namespace

CompilerOutput run_nvcc(const std::string& nvcc, const CompileJob& job, const CompileOptions& options) {
  const TemporaryFolder folder;
  write_file(folder / "source.cu", main_text(job, options));
  write_file(folder / "defines.h", define_lines(options));
  std::vector<std::string> command{nvcc, "-ptx", "-std=" + standard_of(options), "--pre-include", folder / "defines.h"};
  if (options.arch) command.push_back(fmt::format("-arch=compute_{}", to_string(options.arch).substr(3)));
  std::vector<std::string> links;
  for (const std::string& include : options.include_folders) {
    links.push_back(folder / fmt::format("include-{}-", links.size()));
    fs::create_directory_symlink(fs::absolute(include), links.back());
    command.push_back("-I" + links.back());
  }
  command.insert(command.end(), options.flags.begin(), options.flags.end());
  command.insert(command.end(), {folder / "source.cu", "-o", folder / "source.ptx"});

  const ProcessResult result = run_process(command);
  CompilerOutput output{
      result.succeeded, {}, replaced(result.output + result.errors, folder / "source.cu", job.name), "nvcc"};
  for (std::size_t i = 0; i < links.size(); ++i)
    output.log = replaced(output.log, links[i], options.include_folders[i]);
  if (!result.succeeded) return output;
  output.ptx = read_file(folder / "source.ptx").view;
  output.compiler += release_in(output.ptx);
  return output;
}

}  // namespace ptxsig
