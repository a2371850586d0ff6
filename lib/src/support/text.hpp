#pragma once

// What every file that words a message needs.
#include <fmt/core.h>  // IWYU pragma: export

#include "ptxsig/text.hpp"  // IWYU pragma: export
