#pragma once

#include <nanobind/nanobind.h>

#include "dlpack.hpp"

namespace ptxsig::python {

// Those from `host_value` on are never arrays that a GPU can reach.
enum class Family : std::uint8_t { other, pycuda, cupy, torch, numpy_array, host_value, numpy_integer, numpy_real };

// How the instances of one class are read.
struct Protocol {
  Family family = Family::other;
  const dlpack::ExchangeApi* exchange = nullptr;
  bool is_stream = false;
};

// Worked out once for each class.
Protocol protocol_of(nanobind::handle object);

}  // namespace ptxsig::python
