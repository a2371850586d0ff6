#include <algorithm>
#include <chrono>
#include <cstdio>
#include <functional>

#include "support/cuda_calls.hpp"
#include "workload.hpp"

// Host time of a checked launch beside a bare one. Short rounds alternate, because the difference is far smaller than
// the drift between long runs.
namespace ptxsig::bench {
namespace {

constexpr int launches_per_round = 200;  // Few enough that the queue never fills.
constexpr int rounds = 1500;

template <class Launch>
std::function<double()> timed(Launch launch) {
  return [launch]() mutable {
    PTXSIG_CUDA(cuCtxSynchronize);
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < launches_per_round; ++i) launch();
    return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count() /
           launches_per_round;
  };
}

template <std::size_t Groups>
void compare() {
  const driver::Function function = driver::LoadedModule::load(Module::parse(ptx_for(Groups))).function();
  auto all = values<Groups>();
  const auto launcher = bind_like(function, all);
  Arguments arguments(function.kernel());
  auto* const launch_kernel = PTXSIG_CUDA_FUNCTION(cuLaunchKernel);
  CUfunction handle = function.handle();

  const std::array ways{
      timed([&] {
        auto pointers = std::apply([](auto&... each) { return std::array{static_cast<void*>(&each)...}; }, all);
        test::require_success(launch_kernel(handle, 1, 1, 1, 1, 1, 1, 0, nullptr, pointers.data(), nullptr), "launch");
      }),
      timed([&] { std::apply([&](const auto&... each) { launcher({}, each...); }, all); }), timed([&] {
        std::size_t index = 0;
        std::apply([&](const auto&... each) { (arguments.set(index++, each), ...); }, all);
        function.launch({}, arguments);
      })};
  std::array<std::vector<double>, 3> times;
  for (std::size_t turn = 0; turn < rounds * ways.size(); ++turn) {
    const std::size_t way = (turn + turn / ways.size()) % ways.size();
    times.at(way).push_back(ways.at(way)());
  }
  for (std::vector<double>& samples : times) std::ranges::sort(samples);
  const auto median = [&](std::size_t way) { return times.at(way)[rounds / 2]; };
  std::printf("launch with %zu arguments: bare %.0f ns; typed %.3f times that, dynamic %.3f\n", 6 * Groups, median(0),
              median(1) / median(0), median(2) / median(0));
}

}  // namespace
}  // namespace ptxsig::bench

int main() try {
  ptxsig::bench::compare<1>();
  ptxsig::bench::compare<4>();
} catch (const std::exception& error) {
  std::printf("skipped: %s\n", error.what());
}
