#pragma once

#include "ptxsig/finding.hpp"
#include "toolchain/includes.hpp"

// Notes on source whose types the tools at hand may get wrong. Each is empty unless the text gives a reason.
namespace ptxsig {

// NVRTC does not tell a class's empty bases, so a tag such as `Layout<Row>` among them is lost.
Findings doubts_about_nvrtc(const std::string& name, const Includes& includes);

// Source is read with this machine's macros, whichever host it is for.
Findings doubts_about_host(const std::string& name, const Includes& includes, Host host);

}  // namespace ptxsig
