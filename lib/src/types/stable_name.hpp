#pragma once

#include <string>
#include <string_view>

// Demangled names without the parts that a build makes up, which change while the kernel stays the same.
namespace ptxsig::cxx {

// Leaves out CUB's and Thrust's versioned namespaces, Numba's tags, the ordinals of lambdas and the parameters of the
// functions that hold them.
std::string stable_name(std::string_view name);

// Also leaves out those functions and anonymous namespaces. Two builds of one kernel agree in this.
std::string pairing_name(std::string_view name);

// Whether the kernel's own name has such a part, so that nobody can count on its symbol. A user's kernel that merely
// takes one of Thrust's types does not.
bool has_made_up_name(std::string_view name);

bool is_from_numba(std::string_view name);

// The name as source code can write it.
std::string without_anonymous_scopes(std::string_view name);

// Whether it is, or depends on, a lambda or a local or unnamed class, which source code cannot spell.
bool cannot_be_spelled(std::string_view name);

}  // namespace ptxsig::cxx
