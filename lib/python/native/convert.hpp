#pragma once

#include <string>

#include "handles.hpp"

// Turns Python objects into the library's values. Whether a value fits is for the library to say.
namespace ptxsig::python {

// Notes the arrays and addresses inside it in `operands`.
Value to_value(nb::handle object, const Type& type, Operands& operands);

Value from_integer(nb::handle integer);

// A copy of what the buffer protocol shows.
std::string buffer_bytes(nb::handle object);

// `bytes`, a `bytearray`, or a `memoryview` of bytes.
bool is_bytes(nb::handle object);

// Of an array or a struct.
const Type& member_type(const Type& type, std::size_t index);

// The name of a field in a dict. One with no name goes by the name that `dtype` gives it.
std::string field_key(const Type& type, std::size_t index);

bool takes_address(const Type& type);

// Notes a number that was given for that type, if it must then be an address that the GPU can use.
void note_address(const Type& type, std::uint64_t number, Operands& operands);

// Nothing is known of it but its size, so a value that has bytes of its own can only be copied.
bool is_only_bytes(const Type& type);

}  // namespace ptxsig::python
