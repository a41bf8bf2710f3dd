#include <benchmark/benchmark.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <random>

#include "base/text.hpp"
#include "discover/discover.hpp"
#include "report/cluster_report.hpp"
#include "support/sim_host.hpp"
#include "support/sim_network.hpp"
#include "xml/topology_file.hpp"

namespace xtopo {
namespace {

/// Eight-GPU dumps, each with its own host hash and GUIDs. One in fifty has one of 44 faults. If
/// `renumbered`, each also numbers its NICs in its own way.
void write_dumps(const std::filesystem::path& folder, int hosts, bool renumbered) {
  std::vector<Machine> machines;
  const auto add = [&](const sim::Host& host) { machines.push_back(discover(host.files(), {})); };
  const sim::Host healthy = sim::mesh_node();
  add(healthy);
  for (const auto& [ends, count] : healthy.links) {
    sim::Host host = healthy;
    host.links.erase(ends);
    add(host);
  }
  for (int nic = 0; nic < std::ssize(healthy.nics); ++nic) {
    sim::Host host = healthy;
    host.nics[nic].gigabits = 100;
    add(host);
    host.nics.erase(host.nics.begin() + nic);
    add(host);
  }

  std::filesystem::create_directories(folder);
  std::mt19937_64 random(1);
  for (int host = 0; host < hosts; ++host) {
    Machine machine = machines[host % 50 == 1 ? 1 + host / 50 % (machines.size() - 1) : 0];
    const std::uint64_t hash = random();
    for (Cpu& cpu : machine.cpus) cpu.host_hash = hash;
    for (Nic& nic : machine.nics) {
      nic.guid = random();
      if (renumbered) nic.name = cat("mlx5_", 4 * number(nic.dev.value()) + random() % 4);
    }
    std::ofstream(folder / (sim::node_name(host) + ".xml")) << write_topology(machine);
  }
}

/// All that `xtopo cluster FOLDER --network FILE --json --hostfile FILE` does, but for writing. The
/// peak of memory is that of the process, so run one size at a time to read it.
void rate_dumps(benchmark::State& state, const std::string& network_text, bool renumbered = false) {
  const std::filesystem::path folder =
      std::filesystem::temp_directory_path() / cat("xtopo-bench-", getpid());
  write_dumps(folder, static_cast<int>(state.range(0)), renumbered);
  const std::string network = folder.string() + ".txt";
  std::ofstream(network) << network_text;
  for ([[maybe_unused]] auto pass : state) {
    LoadOptions options;
    options.paths = {folder};
    options.network_file = network;
    const Input input = load(options);
    const ClusterReport report = report_cluster(input);
    benchmark::DoNotOptimize(to_json(report));
    benchmark::DoNotOptimize(host_file(report));
    state.counters["hosts"] = static_cast<double>(report.rating.order.size());
    state.counters["groups"] = static_cast<double>(report.rating.groups.size());
  }
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  state.counters["peak_MB"] = static_cast<double>(usage.ru_maxrss) / 1024;
  std::filesystem::remove_all(folder);
  std::filesystem::remove(network);
}

void cluster_with_slurm(benchmark::State& state) {
  rate_dumps(state, sim::three_level_conf(static_cast<int>(state.range(0)), 32, 16));
}
BENCHMARK(cluster_with_slurm)->Arg(1000)->Arg(10'000)->Iterations(3)->Unit(benchmark::kMillisecond);

void cluster_renumbered(benchmark::State& state) {
  rate_dumps(state, sim::three_level_conf(static_cast<int>(state.range(0)), 32, 16), true);
}
BENCHMARK(cluster_renumbered)->Arg(10'000)->Iterations(3)->Unit(benchmark::kMillisecond);

/// Eight rails, and three levels of switches.
void cluster_with_scan(benchmark::State& state) {
  rate_dumps(state, sim::rail_optimised({.hosts = static_cast<int>(state.range(0)),
                                         .hosts_per_unit = 32,
                                         .spines = 32,
                                         .links_per_spine = 1,
                                         .units_per_pod = 8,
                                         .cores = 4})
                        .ibnetdiscover());
}
BENCHMARK(cluster_with_scan)->Arg(1000)->Arg(10'000)->Iterations(3)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace xtopo
