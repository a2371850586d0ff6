#pragma once

#include <optional>
#include <string>

#include "handles.hpp"
#include "protocol.hpp"

// Turns Python objects into the library's values. Whether a value fits is for the library to say.
namespace ptxsig::python {

void set_argument(Call& call, std::size_t index, nb::handle value);

// Empty where the object follows none of the array protocols. Notes its device and stream in `call`.
std::optional<DeviceArray> to_device_array(nb::handle object, Protocol protocol, Call& call);

std::uint32_t to_dimension(nb::handle value);
Dim3 to_extent(nb::handle value);
CUstream_st* to_stream(nb::handle value);

// A copy of what the buffer protocol shows.
std::string buffer_bytes(nb::handle object);

// A name that lives as long as the interpreter, for attribute look-ups that make no string.
inline nb::handle interned(const char* name) { return PyUnicode_InternFromString(name); }

}  // namespace ptxsig::python
