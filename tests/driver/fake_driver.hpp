#pragma once

#include <array>
#include <cstddef>

// What the fake libcuda answers, and what it was asked. Plain data, so that Python's ctypes can read it too.
struct FakeDriver {
  std::array<char, 4096> log{};  // A line for each call that matters.
  int gpu = 90;
  int load_result = 0;
  int launch_result = 0;
  int param_count = 0;
  std::array<std::array<std::size_t, 2>, 8> params{};  // Offset and size.
  std::array<char, 512> launched{};  // The last launch's argument buffer in hex, laid out as `params` says.
};

extern "C" FakeDriver fake_driver;
