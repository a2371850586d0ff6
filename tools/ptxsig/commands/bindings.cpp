#include "ptxsig/bindings.hpp"

#include <fmt/core.h>

#include "inputs.hpp"
#include "ptxsig/error.hpp"
#include "ptxsig/text.hpp"

namespace ptxsig::command {

int bindings(const Options& options) {
  const bool has_file = !options.output.empty() && options.output != "-";
  if (!options.language) throw Error(ErrorCode::usage, "--lang is required: " + joined(language_names, ", "));
  if (options.only_checks && !has_file) throw Error(ErrorCode::usage, "--check compares the file that -o names");
  const Bindings result = ptxsig::bindings(load_files(options, load_options_for(options.request)), options.request,
                                           {*options.language, options.match, options.package});
  print_remarks(result.gaps);
  if (!has_file) {
    print(result.text);
    return fine;
  }
  if (!options.only_checks) result.write(options.output, options.force);
  const std::string difference = options.only_checks ? result.difference_from(options.output) : "";
  if (difference.empty()) {
    print(fmt::format("{}: {}{}\n", printable(options.output), counted(result.kernel_count, "kernel"),
                      options.only_checks ? ", up to date" : ""));
    return fine;
  }
  print(fmt::format("{}{} is stale; write it again without --check\n", printable_lines(difference),
                    printable(options.output)));
  return found_fault;
}

}  // namespace ptxsig::command
