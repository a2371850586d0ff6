#pragma once

#include <memory>
#include <string_view>

#include "ptxsig/export.hpp"

namespace ptxsig {

/// Bytes, and whatever keeps them alive.
struct Bytes {
  std::string_view view;
  std::shared_ptr<const void> owner;
};

}  // namespace ptxsig
