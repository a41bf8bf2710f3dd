// Each stage alone, and the whole way from a file to a plan.
#include <benchmark/benchmark.h>

#include "base/files.hpp"
#include "discover/discover.hpp"
#include "graph/build.hpp"
#include "support/sim_host.hpp"
#include "xml/topology_file.hpp"
#include "xtopo/place.hpp"
#include "xtopo/plan.hpp"

namespace xtopo {
namespace {

void add(const std::string& name, const auto& action) {
  benchmark::RegisterBenchmark(name.c_str(), [action](benchmark::State& state) {
    for ([[maybe_unused]] auto pass : state) benchmark::DoNotOptimize(action());
  })->Unit(benchmark::kMicrosecond);
}

double all_paths(const Paths& paths) {
  double total = 0;
  for (const GpuIndex from : paths.machine().gpus.indices()) {
    for (const GpuIndex to : paths.machine().gpus.indices())
      total += paths.gpu_to_gpu(from, to).bandwidth.gb_per_s;
    for (const NicIndex to : paths.machine().nics.indices())
      total += paths.gpu_to_nic(from, to).bandwidth.gb_per_s;
  }
  return total;
}

void file_to_plan(benchmark::State& state, const std::string& file, int hosts) {
  Plan plan;
  for ([[maybe_unused]] auto pass : state)
    plan = plan_job(make_job(Survey{.machine = read_topology(read_file(file), file)}, hosts))
               .domains.front()
               .required_plan();
  state.counters["gb_per_s"] = plan.ring_rating.bandwidth.gb_per_s;
  state.counters["bound_gb_per_s"] = plan.bound.bandwidth.gb_per_s;
}

bool add_stages() {
  for (const auto& [name, host] : sim::samples()) {
    const std::string file = XTOPO_SAMPLES + name;
    const Machine machine = read_topology(read_file(file), file);
    add("discover/" + name, [files = host.files()] { return discover(files, {}); });
    add("discover_for_a_rank/" + name,
        [files = host.files()] { return discover(files, {}, {}, {}, Detail::for_planning); });
    add("read_xml/" + name, [file] { return read_topology(read_file(file), file); });
    add("write_xml/" + name, [machine] { return write_topology(machine); });
    add("graph/" + name, [machine] { return build_graph(machine); });
    add("all_paths/" + name, [paths = Paths(machine)] { return all_paths(paths); });
    for (const int hosts : {1, 2}) {
      const std::string suffix = name + "/hosts:" + std::to_string(hosts);
      const Job job = make_job(Survey{.machine = machine}, hosts);
      add("plan/" + suffix, [job] { return plan_job(job); });
      benchmark::RegisterBenchmark(("file_to_plan/" + suffix).c_str(), file_to_plan, file, hosts)
          ->Unit(benchmark::kMicrosecond);
      add("place/" + suffix, [job] { return place(job, {.tensor = 2}); });
    }
  }
  return true;
}
const bool kAdded = add_stages();

/// From the text of a full mesh to its plan, with enough channels.
void full_mesh(benchmark::State& state) {
  const std::string text =
      write_topology(discover(sim::mesh_node(static_cast<int>(state.range(0))).files(), {}));
  Settings settings;
  settings.max_nchannels = 128;
  Plan plan;
  for ([[maybe_unused]] auto pass : state)
    plan = make_plan(Paths(read_topology(text, ""), settings, {static_cast<int>(state.range(1))}));
  state.counters["share_of_bound"] =
      plan.ring_rating.bandwidth.gb_per_s / plan.bound.bandwidth.gb_per_s;
}
BENCHMARK(full_mesh)
    ->ArgNames({"gpus", "hosts"})
    ->ArgsProduct({{16, 72}, {1, 2}})
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace xtopo
