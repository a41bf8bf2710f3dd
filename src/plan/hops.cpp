#include "plan/hops.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "topo/tree.hpp"

namespace xtopo {
namespace {

Path through_partitions(const Paths& paths, const std::vector<std::size_t>& partitions) {
  Path all;
  for (std::size_t i = 1; i < partitions.size(); ++i) {
    const Path hop = paths.gpu_to_gpu(partitions[i - 1], partitions[i]);
    all.links.insert(all.links.end(), hop.links.begin(), hop.links.end());
  }
  return all;
}

}  // namespace

Hops::Hops(const Paths& paths) : gpus_(physical_gpus(paths.machine())) {
  const Machine& machine = paths.machine();
  for (std::vector<std::size_t>& partitions : gpus_) {
    std::ranges::sort(partitions, {},
                      [&](std::size_t gpu) { return std::pair(machine.gpus[gpu].partition, gpu); });
  }
  // The graph's GPU nodes are in address order.
  std::ranges::sort(gpus_, {}, [&](const auto& partitions) {
    return paths.graph().gpu_nodes[partitions.front()];
  });

  nics_.resize(paths.job().hosts > 1 ? machine.nics.size() : 0);
  std::iota(nics_.begin(), nics_.end(), 0);
  std::ranges::sort(nics_, {}, [&](std::size_t index) {
    const Nic& nic = machine.nics[index];
    return std::tuple(host_of(machine, nic.parent), address_of(machine, nic), nic.parent, nic.port,
                      nic.mb_per_s, nic.gdr, index);
  });

  between_.reserve(gpus_.size() * gpus_.size());
  for (const std::vector<std::size_t>& from : gpus_) {
    for (const std::vector<std::size_t>& to : gpus_) {
      between_.push_back(&from == &to ? through_partitions(paths, from)
                                      : paths.gpu_to_gpu(from.back(), to.front()));
    }
  }
  entries_.reserve(nics_.size() * gpus_.size());
  exits_.reserve(nics_.size() * gpus_.size());
  for (const std::size_t nic : nics_) {
    for (const std::vector<std::size_t>& gpu : gpus_) {
      const auto has_nic = [&](std::size_t partition) {
        return gpus_.size() == 1 || dev_for(machine.nics[nic], machine.gpus[partition].rank);
      };
      entries_.push_back(paths.nic_to_gpu(nic, *std::find_if(gpu.begin(), gpu.end() - 1, has_nic)));
      exits_.push_back(paths.gpu_to_nic(*std::find_if(gpu.rbegin(), gpu.rend() - 1, has_nic), nic));
    }
  }
}

void put_nic_users_at_ends(const Paths& paths, Channel& ring) {
  const std::vector<Gpu>& gpus = paths.machine().gpus;
  if (!ring.entry || !ring.exit || gpus[ring.gpus.front()].pci == gpus[ring.gpus.back()].pci)
    return;
  const auto bring_forward = [&](const auto& first, const auto& end, std::size_t nic) {
    const auto user = std::find_if(first, end, [&](std::size_t gpu) {
      return gpus[gpu].pci == gpus[*first].pci &&
             dev_for(paths.machine().nics[nic], gpus[gpu].rank);
    });
    if (user != end) std::iter_swap(first, user);
  };
  bring_forward(ring.gpus.begin(), ring.gpus.end(), *ring.entry);
  bring_forward(ring.gpus.rbegin(), ring.gpus.rend(), *ring.exit);
}

}  // namespace xtopo
