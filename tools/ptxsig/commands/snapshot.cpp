#include <fmt/core.h>

#include "inputs.hpp"
#include "ptxsig/json_writer.hpp"
#include "ptxsig/text.hpp"
#include "terminal.hpp"

namespace ptxsig::command {

int snapshot(const Options& options) {
  const std::span<const Module> modules = load_modules(options.files, options);
  for (const Module& module : modules) {
    for (const Finding& unread : unread_findings(module))
      print_remark(fmt::format("warning: {}: {}", module.source(), unread.message));
  }
  const Contract& contract =
      kept(Contract::of(modules, folder_of(options.output), refiner_for(modules, options.request)));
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
