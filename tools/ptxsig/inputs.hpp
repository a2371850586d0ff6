#pragma once

#include <vector>

#include "options.hpp"
#include "terminal.hpp"

// Loading a subcommand's files.
namespace ptxsig::command {

// `narrowed` may leave images out. This adds what holds for every subcommand.
LoadOptions load_options(const Options& options, ProgressLine& progress, LoadOptions narrowed = {});

void remark_on_compiler(const std::string& compiler);

// Loads or compiles the files, with progress on a terminal. The modules live until the program ends, which is faster
// than freeing them.
const Inputs& load_files(const Options& options, LoadOptions narrowed = {});

// Keeps an object until the program ends.
template <class T>
const T& kept(T object) {
  static auto* const all = new std::vector<const T*>;
  return *all->emplace_back(new T(std::move(object)));
}

}  // namespace ptxsig::command
