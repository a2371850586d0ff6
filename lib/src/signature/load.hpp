#pragma once

#include "ptxsig/module.hpp"

namespace ptxsig {

struct TypedBuild;

// Module::load_all, with an empty place for each file that holds no device code where `may_lack_code`.
std::vector<std::optional<Module>> load_files(std::span<const std::string> paths, const LoadOptions& options,
                                              bool may_lack_code);

// PTX that was compiled from the source file `name`. It has no lines of its own to point at.
Module compiled_module(std::string ptx, std::string name, const TypedBuild* types = nullptr);

}  // namespace ptxsig
