// What any C++ program costs to start.
int main() { return 0; }
