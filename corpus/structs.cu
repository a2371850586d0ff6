// Classes and enums by value, with no headers.

enum class Edge : unsigned char { clamp, wrap };
enum Channel { red, green, blue };

struct Empty {};

struct Box {
  char tag;
  float lo, hi;
};

struct Flags {
  unsigned visible : 1;
  int layer : 5;
};

struct Sprite {
  Box box;
  short frames[3];
  Flags flags;
  const float* texels;
};

struct alignas(64) Tile {
  int cells[16];
};

__global__ void crop(float* out, Box box, Edge edge, Channel channel, Empty) {
  out[channel] = edge == Edge::wrap ? box.lo : box.hi + box.tag;
}

extern "C" __global__ void draw(float* out, Sprite sprite, char depth) {
  *out = sprite.texels[sprite.frames[depth]] * sprite.flags.layer;
}

__global__ void stamp(int* out, Tile tile, bool last) { *out = tile.cells[last ? 15 : 0]; }

struct Narrow {
  using Index = unsigned short;
};

template <class Policy>
__global__ void clear(int* out, typename Policy::Index count) {
  out[count] = 0;
}
template __global__ void clear<Narrow>(int*, unsigned short);

template <class... Ts>
__global__ void total(double* out, Ts... values) {
  *out = (0.0 + ... + values);
}
template __global__ void total<int, float, short>(double*, int, float, short);
