#pragma once

#include <string>

#include "ptxsig/trace.hpp"

// What `ptxsig trace` prints. Each text ends in a newline.
namespace ptxsig::command {

std::string launch_text(const TracedLaunch& launch);
std::string summary_text(const TraceReport& report, bool colour);

// One object to a line, as schemas/trace.schema.json has them.
std::string launch_json(const TracedLaunch& launch);
std::string finding_json(const Finding& finding);
std::string summary_json(const TraceReport& report);

// "device", "managed", "pinned", "host" or "unallocated".
std::string_view kind_of(const driver::Place& place);

}  // namespace ptxsig::command
