#pragma once

#include "ptxsig/module.hpp"

namespace ptxsig {

struct TypedBuild;

// How to make a module again for another GPU: source that was given no architecture, or a file that was read in part.
struct Rebuilding {
  Arch gpu{};  // That of this build; empty for the compiler's default.
  std::function<Module(Arch)> make{};
};

// Module::load_all, with an empty place for each file that holds no device code where `may_lack_code`.
std::vector<std::optional<Module>> load_files(std::span<const std::string> paths, const LoadOptions& options,
                                              bool may_lack_code);

// PTX that was compiled from the source file `name`. It has no lines of its own to point at.
Module compiled_module(std::string ptx, std::string name, const TypedBuild* types = nullptr,
                       Rebuilding rebuilding = {});

}  // namespace ptxsig
