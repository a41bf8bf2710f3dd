#include <benchmark/benchmark.h>

#include "discover/discover.hpp"
#include "report/diff_report.hpp"
#include "support/sim_host.hpp"
#include "xml/topology_file.hpp"

namespace xtopo {
namespace {

/// From the texts of eight-GPU dumps, of which one in fifty lacks a link, to the odd ones
/// explained.
void group_dumps(benchmark::State& state) {
  std::vector<std::string> dumps;
  for (int i = 0; i < state.range(0); ++i) {
    sim::Host host = sim::mesh_node();
    host.name = "node" + std::to_string(i);
    if (i % 50 == 1) host.links.erase({0, 1 + i % 7});
    dumps.push_back(write_topology(discover(host.files(), {})));
  }
  for ([[maybe_unused]] auto pass : state) {
    Grouping grouping;
    for (const std::string& dump : dumps) grouping.add("", read_topology(dump, ""));
    state.counters["groups"] = static_cast<double>(std::move(grouping).report().groups.size());
  }
}
BENCHMARK(group_dumps)->Arg(1000)->Iterations(3)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace xtopo
