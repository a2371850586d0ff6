// Format 1's stored files were made from this and k.ptx, with one more kernel. None of them may change.
struct Box {
  unsigned tag : 3;
  float lo, hi;
  short corners[2];
};

enum class Edge : unsigned char { clamp };

void crop(const float* in, Box box, Edge edge);
