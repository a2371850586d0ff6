#pragma once

#include <unordered_map>
#include <vector>

#include "ptxsig/image.hpp"

// How much static shared memory ptxas gives a kernel.
namespace ptxsig::ptx {

// The shared variables that a body declares.
std::vector<Variable> shared_variables_in(std::string_view body);

// Those of each body that has any, by where it begins.
using SharedInBodies = std::unordered_map<std::uint64_t, std::vector<Variable>>;

// Sets it in each entry, as far as the text settles it. Throws a SyntaxFault past the limit on calls.
void add_static_shared(Image& image, std::string_view text, const SharedInBodies& in_bodies, bool is_debug_target);

}  // namespace ptxsig::ptx
