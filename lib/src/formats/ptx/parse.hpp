#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ptxsig/image.hpp"

namespace ptxsig::ptx {

// One image for each module in the text; never none. The caller fills in where they came from.
std::vector<Image> parse(std::string_view bytes, const std::string& name);

// Those of one declaration; none where it is no such thing.
std::vector<Variable> parse_variables(std::string_view declaration);

// Whether the text starts with a .version and a .target.
bool starts_module(std::string_view text);

// Of such a module, where other text may follow it. Empty where it is damaged.
std::optional<std::size_t> module_length(std::string_view text);

}  // namespace ptxsig::ptx
