#pragma once

#include <mutex>
#include <span>

#include "options.hpp"
#include "ptxsig/baseline.hpp"

namespace ptxsig::command {

// Loads or compiles the files, with progress on a terminal. The modules live until the program ends, which is faster
// than freeing them.
std::span<const Module> load_modules(std::span<const std::string> files, const Options& options);

// For a subcommand that takes one FILE.
const Module& load_module(const Options& options);

// Keeps an object until the program ends.
template <class T>
const T& kept(T object) {
  static auto* const all = new std::vector<const T*>;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  return *all->emplace_back(new T(std::move(object)));
}

}  // namespace ptxsig::command
