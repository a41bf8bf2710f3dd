// The path that data takes: the direct route if RCCL's rules allow it, otherwise through a CPU.
#include "xtopo/paths.hpp"

#include <algorithm>

#include "graph/build.hpp"
#include "graph/policy.hpp"
#include "graph/route.hpp"
#include "topo/tree.hpp"

namespace xtopo {
namespace {

Path with_nic(const Paths& paths, GpuIndex gpu, NicIndex nic, Direction direction) {
  Ruling ruling = Policy(paths).gdr(gpu, nic, direction);
  ruling.wired.staged =
      !ruling.allowed || (direction == Direction::send && !paths.settings().net_gdr_read);
  if (!ruling.wired.staged || ruling.wired.path_class >= PathClass::phb)
    return std::move(ruling.wired);
  const Graph& graph = paths.graph();
  Path staged = direction == Direction::send
                    ? route_through_cpu(graph, graph.gpu_nodes[gpu], graph.nic_nodes[nic])
                    : route_through_cpu(graph, graph.nic_nodes[nic], graph.gpu_nodes[gpu]);
  staged.path_class = std::max(staged.path_class, PathClass::phb);
  staged.staged = true;
  return staged;
}

Machine checked_visible(Machine machine) {
  require_valid_tree(machine);
  return visible(std::move(machine));
}

}  // namespace

Paths::Paths(Machine machine, Settings settings, JobSize job)
    : machine_(checked_visible(std::move(machine))),
      graph_(build_graph(machine_)),
      settings_(std::move(settings)),
      job_(job),
      hyper_v_distance_(Policy(*this).hyper_v_distance()) {
  if (job.hosts < 1) throw Error("the job", "it needs at least one host");
}

std::optional<GpuIndex> Paths::gpu_of(Rank rank) const {
  return machine_.gpus.find_if([&](const Gpu& gpu) { return gpu.rank == rank; });
}

Path Paths::gpu_to_gpu(GpuIndex from, GpuIndex to) const {
  Ruling ruling = Policy(*this).p2p(from, to);
  if (ruling.allowed) return std::move(ruling.wired);
  Path path = route_through_cpu(graph_, graph_.gpu_nodes[from], graph_.gpu_nodes[to]);
  path.staged = true;
  return path;
}

Path Paths::gpu_to_nic(GpuIndex gpu, NicIndex nic) const {
  return with_nic(*this, gpu, nic, Direction::send);
}

Path Paths::nic_to_gpu(NicIndex nic, GpuIndex gpu) const {
  return with_nic(*this, gpu, nic, Direction::receive);
}

Path Paths::gpu_to_cpu(GpuIndex gpu, CpuIndex cpu) const {
  return route_through_cpu(graph_, graph_.gpu_nodes[gpu], graph_.cpu_nodes[cpu]);
}

Flush Paths::flush(GpuIndex gpu, NicIndex nic) const {
  if (nic_to_gpu(nic, gpu).staged) return Flush::never;
  return settings_.net_force_flush || machine_.nics[nic].force_flush == true
             ? Flush::always
             : Flush::unless_managed;
}

Paths Paths::limited_to(const ByLink<Bandwidth>& capacities) const {
  Paths limited = *this;
  for (const LinkId link : graph_.links.indices())
    limited.graph_.links[link].capacity = std::min(graph_.links[link].capacity, capacities[link]);
  return limited;
}

bool Paths::fully_linked(std::span<const GpuIndex> gpus) const {
  return !gpus.empty() && std::ranges::all_of(gpus, [&](GpuIndex from) {
    return std::ranges::all_of(gpus, [&](GpuIndex to) {
      const Path path = gpu_to_gpu(from, to);
      return path.path_class <= PathClass::xgmi && !path.staged;
    });
  });
}

}  // namespace xtopo
