#pragma once

#include <string_view>

namespace ptxsig::binary {

// Whether machine code of sm_70 or later is short, and traps on every path.
bool only_traps(std::string_view code, bool calls_only_assert);

}  // namespace ptxsig::binary
