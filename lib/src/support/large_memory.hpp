#pragma once

#include <cstddef>
#include <memory>

namespace ptxsig {

// Uninitialised. Megabytes come in huge pages where the system has them, as faults would cost as much as unpacking.
std::shared_ptr<char[]> large_memory(std::size_t size);

}  // namespace ptxsig
