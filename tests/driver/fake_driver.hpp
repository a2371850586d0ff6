#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

// What the fake libcuda answers, and what it was asked. Plain data, so that Python's ctypes can read it too.
struct FakeDriver {
  std::array<char, 4096> log{};  // A line for each call that matters.
  int gpu = 90;
  int load_result = 0;
  int launch_result = 0;
  int param_count = 0;
  std::array<std::array<std::size_t, 2>, 8> params{};  // Offset and size.
  std::array<char, 512> launched{};  // The last launch's argument buffer in hex, laid out as `params` says.
  // What it says of each address from 0x1000 up to `memory_end`.
  int memory_type = 2;
  int memory_device = 0;
  int has_pageable_access = 0;
  std::size_t memory_end = SIZE_MAX;
  std::size_t variable_size = 16;
  std::array<unsigned char, 256> variable{};  // Every variable is this one, at address 256.
  int kernel_milliseconds = 0;
  unsigned launched_shared = 0;
};

extern "C" FakeDriver fake_driver;
