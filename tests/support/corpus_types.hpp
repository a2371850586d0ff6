#pragma once

#include <array>

// The host's copies of types in corpus/structs.cu.
enum class Edge : unsigned char { clamp, wrap };
enum Channel : unsigned { red, green, blue };  // NOLINT(performance-enum-size)

struct Empty {};

struct Box {
  char tag;
  float lo, hi;
};

struct alignas(64) Tile {
  std::array<int, 16> cells;
};
