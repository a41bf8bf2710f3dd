// A node of 64 partitions, and ten times that. KFD and RCCL's format both list every pair of
// partitions, so ten times the GPUs is a hundred times the input.
#include <benchmark/benchmark.h>

#include "discover/discover.hpp"
#include "support/sim_host.hpp"
#include "xml/topology_file.hpp"
#include "xtopo/plan.hpp"

namespace xtopo {
namespace {

void scale_discovery(benchmark::State& state) {
  const MemorySource files = sim::mesh_node(static_cast<int>(state.range(0)), 8).files();
  for ([[maybe_unused]] auto pass : state) benchmark::DoNotOptimize(discover(files, {}));
}
BENCHMARK(scale_discovery)->Arg(8)->Arg(80)->Unit(benchmark::kMillisecond);

void scale_file_to_plan(benchmark::State& state) {
  const std::string text =
      write_topology(discover(sim::mesh_node(static_cast<int>(state.range(0)), 8).files(), {}));
  for ([[maybe_unused]] auto pass : state)
    benchmark::DoNotOptimize(make_plan(Paths(read_topology(text, ""), {}, {2})));
  state.counters["input_mb"] = static_cast<double>(text.size()) / 1e6;
}
BENCHMARK(scale_file_to_plan)->Arg(8)->Arg(80)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace xtopo
