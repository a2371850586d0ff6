#pragma once

#include <nanobind/nanobind.h>

#include "dlpack.hpp"

namespace ptxsig::python {

// Those from `host_value` on are never device arrays.
enum class Family : std::uint8_t { other, cupy, torch, host_value, numpy_integer, numpy_real };

// How the instances of one class are read.
struct Protocol {
  Family family = Family::other;
  const dlpack::ExchangeApi* exchange = nullptr;
};

// Worked out once for each class.
Protocol protocol_of(nanobind::handle object);

}  // namespace ptxsig::python
