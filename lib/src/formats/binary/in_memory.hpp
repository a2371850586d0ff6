#pragma once

#include <string_view>

namespace ptxsig::binary {

// The PTX, cubin or fatbin at an address that the driver has loaded code from, and so has found to be whole.
std::string_view code_at(const void* address) noexcept;

}  // namespace ptxsig::binary
