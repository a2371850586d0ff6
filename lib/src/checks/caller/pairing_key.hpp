#pragma once

#include <string>
#include <string_view>

namespace ptxsig {

// The same for a type's name in C++, Rust and Go: `ns::Pair<float>`, `app::Pair<f32>` and `main.pair[float32]`.
std::string pairing_key(std::string_view name);

}  // namespace ptxsig
