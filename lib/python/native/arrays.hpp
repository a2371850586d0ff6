#pragma once

#include <optional>

#include "handles.hpp"
#include "protocol.hpp"

namespace ptxsig::python {

// Empty where the object follows none of the array protocols. Notes its device and stream in `operands`, and fills
// `shape` where that is given.
std::optional<DeviceArray> to_device_array(nb::handle object, Protocol protocol, Operands& operands,
                                           ArrayShape* shape = nullptr);

// To call after a launch: its arrays then live until it is done.
void hold_until_done(const Operands& operands, CUstream_st* stream);

}  // namespace ptxsig::python
