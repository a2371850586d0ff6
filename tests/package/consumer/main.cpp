#include <spdlog/spdlog.h>

#include <ptxsig/ptxsig.hpp>

struct Box {
  char tag;
  float lo, hi;
};
enum class Edge : unsigned char { clamp };
enum Channel { red };
struct Empty {};

// Uses its own spdlog and fmt beside ptxsig's. Takes the corpus's folder.
int main(int, char** argv) {
  ptxsig::log_to([](std::string_view line) { spdlog::info("ptxsig: {}", line); });
  const auto crop = ptxsig::Module::load(std::string(argv[1]) + "/structs.ptx").kernel("crop");
  const auto packed = crop.bind<float*, Box, Edge, Channel, Empty>().pack(nullptr, Box{}, Edge::clamp, red, Empty{});
  try {
    static_cast<void>(crop.bind<double*, Box, Edge, Channel, Empty>());
  } catch (const ptxsig::Error& error) {
    spdlog::info("{} bytes, {}", packed.bytes().size(), ptxsig::info(error.findings().front().rule).name);
  }
  return std::uncaught_exceptions();
}
