#include <benchmark/benchmark.h>

#include <cstdlib>
#include <new>
#include <variant>

#include "ptxsig/ptxsig.h"
#include "workload.hpp"

namespace {

thread_local std::size_t allocations = 0;

}  // namespace

// Counts allocations, so that "none for each launch" is measured too.
[[gnu::noinline]] void* operator new(std::size_t size) {
  ++allocations;
  if (void* memory = std::malloc(size)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }

namespace ptxsig::bench {
namespace {

struct Group {
  float* y;
  const float* x;
  float a;
  int n;
  double b;
  bool flag;
};

// What a framework knows of an argument only at run time.
using Dynamic = std::variant<float*, const float*, float, int, double, bool>;

template <std::size_t Groups>
std::vector<Dynamic> dynamic_values() {
  return std::apply([](auto... all) { return std::vector<Dynamic>{all...}; }, values<Groups>());
}

// Stands for the driver: the compiler must have everything in memory by now.
void launch(void** arguments) {
  benchmark::DoNotOptimize(arguments);
  benchmark::ClobberMemory();
}

template <class Body>
void run(benchmark::State& state, Body body) {
  body();
  const std::size_t before = allocations;
  body();
  const std::size_t for_one_launch = allocations - before;
  for ([[maybe_unused]] const auto step : state) body();
  state.counters["allocations"] = static_cast<double>(for_one_launch);
}

// Against the layout that the C++ compiler gives the struct.
void require_right(benchmark::State& state, std::span<const std::byte> bytes, std::size_t groups) {
  const std::size_t last = (groups - 1) * sizeof(Group);
  int n = 0;
  if (bytes.size() == last + offsetof(Group, flag) + 1) std::memcpy(&n, &bytes[last + offsetof(Group, n)], sizeof n);
  if (n != 1024) state.SkipWithError("wrong bytes");
}

template <std::size_t Groups>
void pack_by_hand(benchmark::State& state) {
  auto all = values<Groups>();
  run(state, [&] {
    benchmark::DoNotOptimize(&all);
    std::array<Group, Groups> buffer;
    [&]<std::size_t... I>(std::index_sequence<I...>) {
      ((buffer[I] = {std::get<6 * I>(all), std::get<6 * I + 1>(all), std::get<6 * I + 2>(all), std::get<6 * I + 3>(all),
                     std::get<6 * I + 4>(all), std::get<6 * I + 5>(all)}),
       ...);
    }(std::make_index_sequence<Groups>());
    detail::Extra extra;
    launch(extra.pointing_to(buffer.data(), sizeof buffer - sizeof(Group) + offsetof(Group, flag) + 1));
  });
}

template <std::size_t Groups>
void pack_typed(benchmark::State& state) {
  auto all = values<Groups>();
  const auto binding = bind_like(Module::parse(ptx_for(Groups)).kernel(), all);
  const auto pack = [&](const auto&... each) { return binding.pack(each...); };
  const auto first = std::apply(pack, all);
  require_right(state, first.bytes(), Groups);
  run(state, [&] {
    benchmark::DoNotOptimize(&all);
    auto packed = std::apply(pack, all);
    launch(packed.extra());
  });
}

template <std::size_t Groups>
void pack_copies(benchmark::State& state) {
  const std::vector<Dynamic> all = dynamic_values<Groups>();
  run(state, [&] {
    std::vector<std::vector<char>> copies;
    std::vector<void*> pointers;
    copies.reserve(all.size());
    pointers.reserve(all.size());
    for (const Dynamic& each : all) {
      std::visit(
          [&](auto value) {
            pointers.push_back(
                std::memcpy(copies.emplace_back(sizeof value).data(), static_cast<const void*>(&value), sizeof value));
          },
          each);
    }
    launch(pointers.data());
  });
}

template <std::size_t Groups>
void pack_dynamic(benchmark::State& state) {
  const std::vector<Dynamic> all = dynamic_values<Groups>();
  Arguments arguments(Module::parse(ptx_for(Groups)).kernel());
  const auto fill = [&] {
    arguments.clear();
    for (std::size_t i = 0; i < all.size(); ++i) std::visit([&](auto value) { arguments.set(i, value); }, all[i]);
    launch(arguments.params());
  };
  fill();
  require_right(state, arguments.bytes(), Groups);
  run(state, fill);
}

template <std::size_t Groups>
void pack_c(benchmark::State& state) {
  const std::string ptx = ptx_for(Groups);
  ptxsig_module* module = nullptr;
  ptxsig_kernel* kernel = nullptr;
  ptxsig_args* args = nullptr;
  ptxsig_module_parse(ptx.data(), ptx.size(), &module, nullptr);
  ptxsig_module_find_kernel(module, nullptr, &kernel, nullptr);
  ptxsig_args_create(kernel, &args, nullptr);
  const auto fill = [&] {
    ptxsig_args_clear(args);
    for (std::size_t i = 0; i < 6 * Groups; i += 6) {
      ptxsig_args_set_address(args, i, 4096, nullptr);
      ptxsig_args_set_address(args, i + 1, 4096, nullptr);
      ptxsig_args_set_double(args, i + 2, 2, nullptr);
      ptxsig_args_set_int(args, i + 3, 1024, nullptr);
      ptxsig_args_set_double(args, i + 4, 0.5, nullptr);
      ptxsig_args_set_int(args, i + 5, 1, nullptr);
    }
    void** params = nullptr;
    ptxsig_args_params(args, &params, nullptr);
    launch(params);
  };
  fill();
  const void* bytes = nullptr;
  std::size_t size = 0;
  ptxsig_args_bytes(args, &bytes, &size, nullptr);
  require_right(state, {static_cast<const std::byte*>(bytes), size}, Groups);
  run(state, fill);
  ptxsig_args_free(args);
  ptxsig_kernel_free(kernel);
  ptxsig_module_free(module);
}

BENCHMARK(pack_by_hand<1>)->Name("pack_by_hand/6");
BENCHMARK(pack_by_hand<4>)->Name("pack_by_hand/24");
BENCHMARK(pack_typed<1>)->Name("pack_typed/6");
BENCHMARK(pack_typed<4>)->Name("pack_typed/24");
BENCHMARK(pack_copies<1>)->Name("pack_copies/6");
BENCHMARK(pack_copies<4>)->Name("pack_copies/24");
BENCHMARK(pack_dynamic<1>)->Name("pack_dynamic/6");
BENCHMARK(pack_dynamic<4>)->Name("pack_dynamic/24");
BENCHMARK(pack_c<1>)->Name("pack_c/6");
BENCHMARK(pack_c<4>)->Name("pack_c/24");

}  // namespace
}  // namespace ptxsig::bench
