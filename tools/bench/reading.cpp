#include <benchmark/benchmark.h>

#include <cstring>

#include "formats/ptx/skipper.hpp"
#include "ptxsig/ptxsig.h"
#include "support/file.hpp"
#include "support/process.hpp"
#include "workload.hpp"

// Reading the file that PTXSIG_BENCH_FILE names, from memory and from its path.
namespace ptxsig::bench {
namespace {

const Bytes& text() {
  static const Bytes bytes = owned_bytes(std::string(read_file(environment("PTXSIG_BENCH_FILE")).view));
  return bytes;
}

template <class Body>
void run(benchmark::State& state, std::size_t bytes, Body body) {
  for ([[maybe_unused]] const auto step : state) benchmark::DoNotOptimize(body());
  state.SetBytesProcessed(state.iterations() * static_cast<std::int64_t>(bytes));
}

void read_memchr(benchmark::State& state) {
  run(state, text().view.size(), [] { return std::memchr(text().view.data(), '\1', text().view.size()); });
}

void read_bodies(benchmark::State& state) {
  const Module module = Module::borrow(text());
  const char* const start = text().view.data();
  std::vector<Extent> bodies;
  std::size_t bytes = 0;
  for (const Image& image : module.images()) {
    for (const Entry& entry : image.entries) bodies.push_back(entry.body);
    for (const DeviceFunction& function : image.functions) bodies.push_back(function.body);
  }
  for (const Extent body : bodies) {
    bytes += body.size();
    if (start[body.end - 1] != '}') state.SkipWithError("a body does not end in a brace");
  }
  run(state, bytes, [&] {
    const char* end = nullptr;
    for (const Extent body : bodies) end = ptx::skip_block(start + body.begin, start + text().view.size());
    return end;
  });
}

void read_module(benchmark::State& state) {
  run(state, text().view.size(), [] { return Module::borrow(text()).images().size(); });
}

void read_module_c(benchmark::State& state) {
  run(state, text().view.size(), [] {
    ptxsig_module* module = nullptr;
    const ptxsig_status status = ptxsig_module_parse(text().view.data(), text().view.size(), &module, nullptr);
    ptxsig_module_free(module);
    return status;
  });
}

// For one GPU, unless the argument is 0.
void load_file(benchmark::State& state) {
  const LoadOptions options{.gpu = {static_cast<std::uint16_t>(state.range())}};
  run(state, 0, [&] { return Module::load(environment("PTXSIG_BENCH_FILE"), options).kernel_count(); });
}

void load_file_c(benchmark::State& state) {
  run(state, 0, [] {
    ptxsig_module* module = nullptr;
    const ptxsig_status status = ptxsig_module_load(environment("PTXSIG_BENCH_FILE").c_str(), &module, nullptr);
    ptxsig_module_free(module);
    return status;
  });
}

// Half of the kernels are instances of one template.
void lookup(benchmark::State& state) {
  std::string ptx = ".version 8.0\n";
  for (std::int64_t i = 0; i < state.range() / 2; ++i)
    ptx += fmt::format(".entry _ZN2ns1kIfLi{0}EEEvv() {{}}\n.entry _Z7k{0:06}v() {{}}\n", i);
  const Module module = Module::parse(ptx);
  if (module.kernel("k<float, 3>").symbol() != "_ZN2ns1kIfLi3EEEvv") state.SkipWithError("the wrong kernel");
  for ([[maybe_unused]] const auto step : state) {
    benchmark::DoNotOptimize(module.kernel("k<float, 3>"));
    benchmark::DoNotOptimize(module.kernel("k000004"));
  }
}

void check_prototype(benchmark::State& state) {
  const Kernel kernel = Module::parse(ptx_for(1)).kernel();
  const auto check = [&] {
    return kernel.check(Prototype::parse("float*, const float*, float, int, double, bool")).size();
  };
  if (check() != 0) state.SkipWithError("a finding");
  for ([[maybe_unused]] const auto step : state) benchmark::DoNotOptimize(check());
}

BENCHMARK(read_memchr);
BENCHMARK(read_bodies);
BENCHMARK(read_module);
BENCHMARK(read_module_c);
BENCHMARK(load_file)->Arg(0)->Arg(90);
BENCHMARK(load_file_c);
BENCHMARK(lookup)->Arg(100)->Arg(100000);
BENCHMARK(check_prototype);

}  // namespace
}  // namespace ptxsig::bench
