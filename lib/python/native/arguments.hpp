#pragma once

#include "handles.hpp"

// From a Python object to a kernel's slots, by the shortest way that its type allows.
namespace ptxsig::python {

void set_argument(Call& call, std::size_t index, nb::handle value);

// One of a Numba kernel's, which may take several slots.
void set_argument(Call& call, const Argument& argument, nb::handle value);

}  // namespace ptxsig::python
