#pragma once

#include <string>
#include <string_view>

#include "ptxsig/type.hpp"

// Reading and comparing C++ names.
namespace ptxsig::cxx {

inline NameRef make_name(Name name) { return std::make_shared<const Name>(std::move(name)); }

// For names that exist only as text. It never fails: what it does not understand stays as it is. `model` gives the
// meaning of typedefs such as int64_t.
NameRef parse_name(std::string_view text, bool is_complete, DataModel model = {});

// Whether it is a namespace that source code never names: anonymous, inline and versioned, or nvcc's own.
bool is_invisible_scope(std::string_view word);

// Whether it is the namespace into which CUB and Thrust write their version and the list of architectures.
bool is_library_build_scope(std::string_view word);

// `name` as the scope of another, which passes over an invisible one.
inline NameRef as_scope(const NameRef& name) { return name && is_invisible_scope(name->word) ? name->scope : name; }

// 2 for ns::Box.
std::size_t depth_of(const Name* name);

// How well two names agree, worst first.
enum class Fit : std::uint8_t {
  none,
  doubtful,  // Only if an enumerator has that value, or that namespace is inline.
  partial,   // One leaves out namespaces or template arguments.
  full,
};

Fit fit(const Name& a, const Name& b);

}  // namespace ptxsig::cxx
