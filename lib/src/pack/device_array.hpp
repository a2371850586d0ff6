#pragma once

#include "ptxsig/value.hpp"

// Whether a framework's array may be passed for a pointer.
namespace ptxsig {

// The pointer type that the array counts as, where `expected` is wanted.
TypeRef pointer_for(const Type& expected, const DeviceArray& array);

// What is wrong with the array apart from its type; null for nothing.
const char* array_fault(const Type& expected, const DeviceArray& array) noexcept;

}  // namespace ptxsig
