#pragma once

#include "handles.hpp"

// The parts of a launch that are not the kernel's arguments.
namespace ptxsig::python {

std::uint32_t to_dimension(nb::handle value);
Dim3 to_extent(nb::handle value);
CUstream_st* to_stream(nb::handle value);

// What `block=None` means.
Dim3 own_block(const Kernel& kernel);

}  // namespace ptxsig::python
