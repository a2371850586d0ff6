// The lock file beside this was made from it and k.ptx, with the facts of `walk`'s second argument and the type of
// `weights` written by hand. None of them may change.
enum class Order { row, column, none = -1 };

template <Order, int Width = 4>
struct Tile {
  unsigned rows : 3, columns : 5;
  union {
    short index[2];
    float scale;
  };
};

struct Node {
  Node* next;
  float* weights;
  Order order;
};

extern "C" void walk(Node node, const Tile<Order::column>* tile, float (*score)(float));
