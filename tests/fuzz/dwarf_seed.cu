// Built with -G, this gives the DWARF fuzzer one of each kind of type.
enum Edge { clamp = -1, wrap };
struct Base {
  int a : 3;
  unsigned b : 9;
  __device__ Base() {}
};
template <class T>
struct Cell {
  T value[2][1];
  Cell* next;
};
struct Box : Base {
  union {
    short s;
    bool flag;
  };
  const volatile Cell<float>* cells;
  void (*call)(size_t, Box&);
  float2 at;
};
__constant__ Box settings;
extern "C" __global__ void k(const double* in, Box box, char depth) { box.cells[1].next->value[0][0] = 0; }
__global__ void j(Box* boxes, Edge edge) {}
