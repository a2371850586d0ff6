#pragma once

#include <span>
#include <string_view>

namespace ptxsig::test {

// Each takes any bytes. An Error is the right answer to most; anything else that goes wrong is a fault.
struct FuzzTarget {
  std::string_view name;
  void (*run)(std::string_view input);
};

std::span<const FuzzTarget> fuzz_targets();

// Swallows an Error, and throws std::logic_error where a property does not hold.
void run_fuzz_target(std::string_view name, std::string_view input);

}  // namespace ptxsig::test
