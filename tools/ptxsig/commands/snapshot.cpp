#include <fmt/core.h>

#include "inputs.hpp"
#include "ptxsig/diff.hpp"
#include "ptxsig/json_writer.hpp"
#include "ptxsig/text.hpp"
#include "terminal.hpp"

// ptxsig snapshot.
namespace ptxsig::command {

int snapshot(const Options& options) {
  const Inputs& inputs = load_files(options);
  const std::span<const Module> modules = inputs.modules;
  const auto& [contract, gaps] = kept(ptxsig::snapshot(inputs, options.output, options.request));
  print_remarks(gaps);
  if (options.output == "-") {
    print(contract.lock_text());
    return fine;
  }
  contract.write(options.output, options.force);
  if (options.format == "json") {
    JsonWriter json;
    json.begin_object().field("schema", 1).field("lock", options.output).field("modules", modules.size());
    print(json.field("kernels", contract.kernel_count()).end_object().closing_line(0).text());
  } else {
    print(fmt::format("{}: {} of {}\n", printable(options.output), counted(contract.kernel_count(), "kernel"),
                      counted(modules.size(), "file")));
  }
  return fine;
}

}  // namespace ptxsig::command
