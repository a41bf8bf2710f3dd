// The paths that data really takes: the wired one if the rules allow it, else through a CPU.
#include "xtopo/paths.hpp"

#include <algorithm>

#include "graph/policy.hpp"
#include "graph/route.hpp"

namespace xtopo {
namespace {

Path with_nic(const Paths& paths, std::size_t gpu, std::size_t nic, Direction direction) {
  GdrVerdict verdict = Policy(paths).gdr(gpu, nic, direction);
  if (verdict.allowed || verdict.wired.path_class >= PathClass::phb)
    return std::move(verdict.wired);
  const Graph& graph = paths.graph();
  Path staged = direction == Direction::send
                    ? route_through_cpu(graph, graph.gpu_nodes[gpu], graph.nic_nodes[nic])
                    : route_through_cpu(graph, graph.nic_nodes[nic], graph.gpu_nodes[gpu]);
  staged.path_class = std::max(staged.path_class, PathClass::phb);
  return staged;
}

}  // namespace

Paths::Paths(Machine machine, Settings settings, Job job)
    : machine_(visible(std::move(machine))),
      graph_(build_graph(machine_)),
      settings_(std::move(settings)),
      job_(job),
      hyper_v_distance_(Policy(*this).hyper_v_distance()) {}

std::optional<std::size_t> Paths::gpu_of(Rank rank) const {
  const auto found = std::ranges::find(machine_.gpus, rank, &Gpu::rank);
  if (found == machine_.gpus.end()) return {};
  return found - machine_.gpus.begin();
}

Path Paths::gpu_to_gpu(std::size_t from, std::size_t to) const {
  P2pVerdict verdict = Policy(*this).p2p(from, to);
  if (verdict.allowed) return std::move(verdict.wired);
  return route_through_cpu(graph_, graph_.gpu_nodes[from], graph_.gpu_nodes[to]);
}

Path Paths::gpu_to_nic(std::size_t gpu, std::size_t nic) const {
  return with_nic(*this, gpu, nic, Direction::send);
}

Path Paths::nic_to_gpu(std::size_t nic, std::size_t gpu) const {
  return with_nic(*this, gpu, nic, Direction::receive);
}

Path Paths::gpu_to_cpu(std::size_t gpu, std::size_t cpu) const {
  return route_through_cpu(graph_, graph_.gpu_nodes[gpu], cpu);
}

}  // namespace xtopo
