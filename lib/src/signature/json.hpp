#pragma once

#include "ptxsig/json_writer.hpp"
#include "ptxsig/launch.hpp"
#include "ptxsig/type.hpp"

// The parts of the model that reports and lock files write alike. Lock files make this a stored format.
namespace ptxsig {

// Into an object that is already open. A vector's fields follow from its element and count, and are left out.
void write_type_members(JsonWriter& json, const Type& type);

// The key "fields" and its list.
void write_fields(JsonWriter& json, const Type& type);

// The key "bounds" and its object, where there are any.
void write_bounds(JsonWriter& json, const LaunchBounds& bounds);

}  // namespace ptxsig
