#include <algorithm>
#include <filesystem>

#include "ptxsig/error.hpp"
#include "support/file.hpp"
#include "support/folders.hpp"
#include "support/process.hpp"
#include "support/text.hpp"
#include "toolchain/compilers.hpp"

// nvcc hands its arguments to a shell, where a `$(...)` in a path or a define would run. So it is given only names that
// are made here: paths go into #include lines or behind links, and defines into a header.
namespace ptxsig {
namespace {

namespace fs = std::filesystem;

std::string include_line(const std::string& path, const CompileJob& job) {
  if (path.find_first_of("\"\n") != std::string::npos) {
    throw Error(ErrorCode::usage, "nvcc cannot include a path with a double quote or a line break; use NVRTC",
                {job.name}, Setting::compiler);
  }
  return fmt::format("#include \"{}\"\n", stamp_of(path) ? fs::absolute(path).string() : path);
}

std::string define_lines(const CompileOptions& options) {
  std::string lines = "#pragma GCC system_header\n";  // As on a command line, a later define may replace an earlier.
  for (const std::string& define : options.defines) {
    const std::size_t equals = define.find('=');
    lines += fmt::format("#define {} {}\n", define.substr(0, equals),
                         equals == std::string::npos ? "1" : define.substr(equals + 1));
  }
  return lines;
}

std::string main_text(const CompileJob& job, const CompileOptions& options) {
  std::string text;
  for (const std::string& header : options.pre_includes) text += include_line(header, job);
  text += job.path.empty() ? fmt::format("#line 1 \"{}\"\n{}\n\n", job.name, job.text) : include_line(job.path, job);
  // Taking a kernel's address in host code makes nvcc instantiate it.
  for (std::size_t i = 0; i < options.instantiate.size(); ++i) {
    text +=
        fmt::format("#line 1 \"<instantiation>\"\nvoid* ptxsig_instance_{} = (void*)&{};\n", i, options.instantiate[i]);
  }
  return text + job.epilogue;
}

std::string release_in(std::string_view ptx) {
  constexpr std::string_view marker = "Cuda compilation tools, release ";
  const std::size_t at = ptx.find(marker);
  if (at == std::string_view::npos) return {};
  ptx.remove_prefix(at + marker.size());
  return ' ' + std::string(ptx.substr(0, ptx.find(',')));
}

// From a Makefile rule, as the host's preprocessor writes one.
std::vector<std::string> prerequisites_in(std::string_view rule) {
  std::vector<std::string> paths(1);
  rule.remove_prefix(std::min(rule.find(": "), rule.size()));
  for (std::size_t i = 1; i < rule.size(); ++i) {
    const std::string_view pair = rule.substr(i, 2);
    if (pair == "\\ " || pair == "\\#" || pair == "$$") {
      paths.back() += rule[++i];
    } else if (pair == "\\\n" || rule[i] == ' ' || rule[i] == '\n') {
      paths.emplace_back();
    } else {
      paths.back() += rule[i];
    }
  }
  std::erase(paths, "");
  return paths;
}

}  // namespace

CompilerOutput run_nvcc(const std::string& nvcc, const CompileJob& job, const CompileOptions& options) {
  const TemporaryFolder folder;
  write_file(folder / "source.cu", main_text(job, options));
  write_file(folder / "defines.h", define_lines(options));
  // nvcc's own --pre-include would come after cuda_runtime.h, and its own -MD would preprocess for the host too.
  std::vector<std::string> command{
      nvcc, "-ptx", "-std=" + standard_of(options),
      fmt::format("-Xcompiler=-include,{},-MD,-MF,{}", folder / "defines.h", folder / "source.d")};
  if (options.arch) command.push_back(fmt::format("-arch=compute_{}", to_string(options.arch).substr(3)));
  if (job.path.empty()) command.emplace_back("-Xcompiler=-iquote,.");  // As NVRTC does for source text.
  std::vector<std::string> links;
  for (const std::string& include : options.include_folders) {
    links.push_back(folder / fmt::format("include-{}-", links.size()));
    fs::create_directory_symlink(fs::absolute(include), links.back());
    command.push_back("-I" + links.back());
  }
  std::ranges::move(flags_for(job, options), std::back_inserter(command));
  command.insert(command.end(), {folder / "source.cu", "-o", folder / "source.ptx"});

  const ProcessResult result = run_process(command);
  const auto with_real_paths = [&](std::string text) {
    for (std::size_t i = 0; i < links.size(); ++i) text = replaced(text, links[i], options.include_folders[i]);
    return replaced(text, folder / "source.cu", job.name);
  };
  CompilerOutput output{
      .succeeded = result.succeeded, .log = with_real_paths(result.output + result.errors), .compiler = "nvcc"};
  if (!result.succeeded) return output;
  output.ptx = read_file(folder / "source.ptx").view;
  if (job.wants_types) output.ptx = with_real_paths(std::move(output.ptx));
  output.compiler += release_in(output.ptx);

  output.is_repeatable = stamp_of(folder / "source.d").has_value();
  if (!output.is_repeatable) return output;
  for (const std::string& path : prerequisites_in(read_file(folder / "source.d").view)) {
    if (path != folder / "source.cu" && path != folder / "defines.h")
      output.included.push_back(fs::absolute(with_real_paths(path)).string());
  }
  return output;
}

}  // namespace ptxsig
