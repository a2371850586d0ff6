#pragma once

#include "ptxsig/json_writer.hpp"
#include "ptxsig/type.hpp"

namespace ptxsig::command {

// Writes a parameter's type into an open object, with its members at any depth. What a member points to stands without
// its fields, as it may lead back to the member.
void write_host_type(JsonWriter& json, const Type& type);

}  // namespace ptxsig::command
