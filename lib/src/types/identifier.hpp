#pragma once

#include <string>
#include <string_view>

// C++ names as identifiers of other languages.
namespace ptxsig {

// "img::fill<float const*, 4u>" gives "img_fill_float_const_ptr_4u". A long one is cut, and ends in a hash.
std::string identifier_for(std::string_view source_name);

// What is left without case and underscores, which each language sets in its own way.
std::string folded(std::string_view identifier);

}  // namespace ptxsig
