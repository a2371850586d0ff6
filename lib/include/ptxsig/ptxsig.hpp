#pragma once

#include "ptxsig/arguments.hpp"  // IWYU pragma: export
#include "ptxsig/bind.hpp"       // IWYU pragma: export
#include "ptxsig/bindings.hpp"
#include "ptxsig/check.hpp"     // IWYU pragma: export
#include "ptxsig/compile.hpp"   // IWYU pragma: export
#include "ptxsig/contract.hpp"  // IWYU pragma: export
#include "ptxsig/diff.hpp"      // IWYU pragma: export
#include "ptxsig/driver.hpp"    // IWYU pragma: export
#include "ptxsig/error.hpp"     // IWYU pragma: export
#include "ptxsig/inputs.hpp"    // IWYU pragma: export
#include "ptxsig/limits.hpp"    // IWYU pragma: export
#include "ptxsig/lint.hpp"
#include "ptxsig/log.hpp"      // IWYU pragma: export
#include "ptxsig/module.hpp"   // IWYU pragma: export
#include "ptxsig/request.hpp"  // IWYU pragma: export
#include "ptxsig/resources.hpp"
#include "ptxsig/source.hpp"  // IWYU pragma: export
#include "ptxsig/summary.hpp"
#include "ptxsig/trace.hpp"  // IWYU pragma: export
