#pragma once

#include "ptxsig/param.hpp"
#include "ptxsig/value.hpp"

// Whether a framework's array may be passed for a pointer.
namespace ptxsig {

// Frameworks have no arrays of vectors or structs: they keep floats for a float4*, and bytes or records for a struct.
bool is_storage_for(const Type& pointee, const Type& element);

// The pointer type that the array counts as, where `expected` is wanted.
TypeRef pointer_for(const Type& expected, const DeviceArray& array);

// What is wrong with the array apart from its type; null for nothing. `body` is given where the type comes from
// the kernel's instructions.
const char* array_fault(const Type& expected, const DeviceArray& array, const Access* body = nullptr) noexcept;

}  // namespace ptxsig
