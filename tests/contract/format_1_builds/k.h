// The lock file beside this was made from it and k.ptx. None of them may change.
enum class Order { row, column };

template <Order, int Width = 4>
struct Tile {
  int rows, columns;
};

struct Node {
  Node* next;
  float* weights;
  Order order;
};

extern "C" void walk(Node node, const Tile<Order::column>* tile, float (*score)(float));
