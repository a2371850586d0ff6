#pragma once

#include <string_view>
#include <vector>

#include "ptxsig/image.hpp"

namespace ptxsig::ptx {

class Builder;

// These throw a SyntaxFault. One takes the text from its start, and the other from the start of any statement.
void parse_file(std::string_view text, Builder& builder);
void parse_statements(std::string_view text, Builder& builder);

// Those of one declaration; none where it is no such thing.
std::vector<Variable> parse_variables(std::string_view declaration);

// Whether the text starts with a .version and a .target.
bool starts_module(std::string_view text);

// Of such a module, where other text may follow it. Empty where it is damaged.
std::optional<std::size_t> module_length(std::string_view text);

}  // namespace ptxsig::ptx
