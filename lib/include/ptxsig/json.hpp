#pragma once

#include "ptxsig/json_writer.hpp"
#include "ptxsig/launch.hpp"
#include "ptxsig/type.hpp"

// The parts of the model that listings and lock files write alike, each into an object that is already open.
namespace ptxsig {

/// A type's kind, size and the like: all but its name and its parts.
PTXSIG_API void write_type_facts(JsonWriter& json, const Type& type);

/// A field's name and place.
PTXSIG_API void write_field_place(JsonWriter& json, const Field& field);

/// The key "bounds" and its object, where there are any.
PTXSIG_API void write_bounds(JsonWriter& json, const LaunchBounds& bounds);

}  // namespace ptxsig
