#include <benchmark/benchmark.h>

#include <algorithm>
#include <random>

#include "job/host_order.hpp"
#include "netfile/network_file.hpp"
#include "network/network.hpp"
#include "support/sim_network.hpp"

namespace xtopo {
namespace {

/// All that `xtopo cluster` asks of a network file, for shuffled hosts.
void use_network(benchmark::State& state, const std::string& text) {
  const int hosts = static_cast<int>(state.range(0));
  std::vector<std::string> names = sim::node_names(hosts);
  std::ranges::shuffle(names, std::mt19937(1));
  const std::vector<Bandwidth> rates(hosts, {384});
  for ([[maybe_unused]] auto pass : state) {
    const Network network = read_network(text, "");
    std::vector<std::string> ring;
    ring.reserve(hosts);
    for (const int host : order_hosts(network, names).order) ring.push_back(names[host]);
    state.counters["crossings"] = leaf_crossings(network, ring);
    benchmark::DoNotOptimize(rate_uplinks(network, ports_of(network, ring), Traffic::ring));
    benchmark::DoNotOptimize(rate_uplinks(network, ports_of(network, ring), Traffic::all_to_all));
    benchmark::DoNotOptimize(check_cabling(network, names));
    benchmark::DoNotOptimize(choose_hosts(network, names, rates, hosts / 2));
  }
  state.counters["file_bytes"] = static_cast<double>(text.size());
}

void network_from_slurm(benchmark::State& state) {
  use_network(state, sim::three_level_conf(static_cast<int>(state.range(0)), 32, 16));
}
BENCHMARK(network_from_slurm)->Arg(1000)->Arg(10'000)->Unit(benchmark::kMillisecond);

/// Eight rails, and three levels of switches.
void network_from_scan(benchmark::State& state) {
  use_network(state, sim::rail_optimised({.hosts = static_cast<int>(state.range(0)),
                                          .hosts_per_unit = 32,
                                          .spines = 32,
                                          .links_per_spine = 1,
                                          .units_per_pod = 8,
                                          .cores = 4})
                         .ibnetdiscover());
}
BENCHMARK(network_from_scan)->Arg(1000)->Arg(10'000)->Unit(benchmark::kMillisecond);

/// What each rank of a job does with the addresses of all hosts.
void network_host_order(benchmark::State& state) {
  std::vector<NetworkAddress> addresses(state.range(0));
  for (int host = 0; host < state.range(0); ++host)
    addresses[host] = network_address(sim::three_level_address(host, 32, 16));
  std::ranges::shuffle(addresses, std::mt19937(1));
  for ([[maybe_unused]] auto pass : state) benchmark::DoNotOptimize(HostOrder(addresses));
}
BENCHMARK(network_host_order)->Arg(1250)->Arg(12'500)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace xtopo
