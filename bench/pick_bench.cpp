#include <benchmark/benchmark.h>

#include <chrono>

#include "discover/discover.hpp"
#include "support/sim_host.hpp"
#include "xtopo/pick.hpp"

namespace xtopo {
namespace {

/// Every K of 64 partitions. The time is that of the slowest.
void pick_any(benchmark::State& state) {
  sim::Host host = sim::mesh_node(8, 8);
  if (state.range(1) != 0) host.links.erase({2, 5});
  const Machine machine = discover(host.files(), {});
  for ([[maybe_unused]] auto pass : state) {
    std::chrono::duration<double> slowest{};
    for (int count = 1; count <= 64; ++count) {
      const auto start = std::chrono::steady_clock::now();
      benchmark::DoNotOptimize(pick(machine, {}, count, static_cast<int>(state.range(0))));
      slowest = std::max<decltype(slowest)>(slowest, std::chrono::steady_clock::now() - start);
    }
    state.SetIterationTime(slowest.count());
  }
}
BENCHMARK(pick_any)
    ->ArgNames({"hosts", "link_down"})
    ->ArgsProduct({{1, 2}, {0, 1}})
    ->UseManualTime()
    ->Iterations(3)
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace xtopo
