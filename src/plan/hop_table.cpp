#include "plan/hop_table.hpp"

#include <algorithm>
#include <tuple>

#include "plan/usable_nics.hpp"
#include "topo/tree.hpp"

namespace xtopo {
namespace {

Path through_partitions(const Paths& paths, const Partitions& partitions) {
  Path all;
  for (std::size_t i = 1; i < partitions.size(); ++i) {
    const Path hop = paths.gpu_to_gpu(partitions[i - 1], partitions[i]);
    all.links.insert(all.links.end(), hop.links.begin(), hop.links.end());
  }
  return all;
}

}  // namespace

HopTable::HopTable(const Paths& paths) : gpus_(physical_gpus(paths.machine())) {
  const Machine& machine = paths.machine();
  for (Partitions& partitions : gpus_) {
    std::ranges::sort(partitions, {},
                      [&](GpuIndex gpu) { return std::pair(machine.gpus[gpu].partition, gpu); });
  }
  // The graph's GPU nodes are in address order.
  std::ranges::sort(gpus_, {}, [&](const auto& partitions) {
    return paths.graph().gpu_nodes[partitions.front()];
  });

  if (paths.job().hosts > 1) nics_ = usable_nics(paths);
  std::ranges::sort(nics_, {}, [&](NicIndex index) {
    const Nic& nic = machine.nics[index];
    return std::tuple(host_of(machine, nic.parent), address_of(machine, nic), nic.parent, nic.port,
                      nic.mbit_per_s, nic.gdr, index);
  });

  between_.reserve(gpus_.size() * gpus_.size());
  for (const Partitions& from : gpus_) {
    for (const Partitions& to : gpus_) {
      between_.push_back(&from == &to ? through_partitions(paths, from)
                                      : paths.gpu_to_gpu(from.back(), to.front()));
    }
  }
  entries_.reserve(nics_.size() * gpus_.size());
  exits_.reserve(nics_.size() * gpus_.size());
  for (const NicIndex nic : nics_) {
    for (const Partitions& gpu : gpus_) {
      const auto has_nic = [&](GpuIndex partition) {
        return gpus_.size() == 1 || dev_for(machine.nics[nic], machine.gpus[partition].rank);
      };
      entries_.push_back(paths.nic_to_gpu(nic, *std::find_if(gpu.begin(), gpu.end() - 1, has_nic)));
      exits_.push_back(paths.gpu_to_nic(*std::find_if(gpu.rbegin(), gpu.rend() - 1, has_nic), nic));
    }
  }
}

void put_nic_users_at_ends(const Paths& paths, Channel& ring) {
  const ByGpu<Gpu>& gpus = paths.machine().gpus;
  if (!ring.entry || !ring.exit || gpus[ring.gpus.front()].pci == gpus[ring.gpus.back()].pci)
    return;
  const auto bring_forward = [&](const auto& first, const auto& end, NicIndex nic) {
    const auto user = std::find_if(first, end, [&](GpuIndex gpu) {
      return gpus[gpu].pci == gpus[*first].pci &&
             dev_for(paths.machine().nics[nic], gpus[gpu].rank);
    });
    if (user != end) std::iter_swap(first, user);
  };
  bring_forward(ring.gpus.begin(), ring.gpus.end(), *ring.entry);
  bring_forward(ring.gpus.rbegin(), ring.gpus.rend(), *ring.exit);
}

}  // namespace xtopo
