#pragma once

#include "ptxsig/value.hpp"

namespace ptxsig {

// The pointer type that the array counts as, where `expected` is wanted.
TypeRef pointer_for(const Type& expected, const DeviceArray& array);

// What is wrong with the array apart from its type; null for nothing.
const char* array_fault(const Type& expected, const DeviceArray& array) noexcept;

// Both checks, for an array inside a struct.
void require_array_fits(const Type& expected, const DeviceArray& array);

}  // namespace ptxsig
