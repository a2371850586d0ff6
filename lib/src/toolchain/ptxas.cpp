#include "toolchain/ptxas.hpp"

#include <charconv>

#include "ptxsig/error.hpp"
#include "support/file.hpp"
#include "support/folders.hpp"
#include "support/process.hpp"
#include "support/text.hpp"
#include "toolchain/toolkit.hpp"

namespace ptxsig {
namespace {

// "ptxas k.ptx, line 4; error   : Instruction 'redux' requires .target sm_80 or higher"
std::optional<Ptxas::Fault> fault_in(std::string_view line) {
  const std::size_t colon = line.find(" : ");
  const std::string_view head = trimmed(line.substr(0, colon));
  if (colon == std::string_view::npos || (!head.ends_with("error") && !head.ends_with("fatal"))) return std::nullopt;
  Ptxas::Fault fault{.message = std::string(trimmed(line.substr(colon + 3)))};
  constexpr std::string_view marker = ", line ";
  if (const std::size_t at = head.rfind(marker); at != std::string_view::npos)
    std::from_chars(head.data() + at + marker.size(), head.data() + head.size(), fault.line);
  return fault.message.starts_with("Ptx assembly aborted") ? std::nullopt : std::optional(std::move(fault));
}

bool is_about_ptxas(const Ptxas::Fault& fault) {
  return contains(fault.message, "Unsupported .version") || contains(fault.message, "Unsupported .target") ||
         contains(fault.message, "for option 'gpu-name'");
}

}  // namespace

Ptxas::Ptxas(const CompileOptions& options) {
  for (const Toolkit& toolkit : find_toolkits(options)) {
    if (path_.empty()) path_ = toolkit.ptxas;
  }
  if (path_.empty())
    throw Error(ErrorCode::unavailable,
                "ptxas was not found\n  help: install the CUDA toolkit, or `pip install nvidia-cuda-nvcc`; CUDA_HOME "
                "says where a toolkit is");
}

Ptxas::Outcome Ptxas::assemble(std::string_view ptx, Arch gpu, bool is_relocatable) const {
  const TemporaryFolder folder;
  write_file(folder / "module.ptx", ptx.substr(0, ptx.find_last_not_of('\0') + 1));
  std::vector<std::string> command{path_, "-arch=" + to_string(gpu), folder / "module.ptx", "-o",
                                   folder / "module.cubin"};
  if (is_relocatable) command.emplace_back("-c");
  const ProcessResult result = run_process(command);
  Outcome outcome;
  if (result.succeeded) return outcome;
  for (const std::string& line : split(result.errors + result.output, '\n')) {
    std::optional<Fault> fault = fault_in(line);
    if (fault && is_about_ptxas(*fault)) return {.inability = std::move(fault->message)};
    if (fault) outcome.faults.push_back(std::move(*fault));
  }
  if (outcome.faults.empty()) outcome.inability = "it failed and gave no reason";
  return outcome;
}

}  // namespace ptxsig
