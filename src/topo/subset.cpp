// Cutting a machine down to the devices of one job.
#include <algorithm>
#include <set>

#include "topo/text.hpp"
#include "topo/wiring.hpp"

namespace xtopo {
namespace {

void drop_unranked_gpus(Machine& machine) {
  // Spelled out, each remaining partition carries its GPU's wires by itself.
  spell_out_links(machine);
  const GpuDirectory directory(machine);
  std::set<std::pair<HostId, PciAddress>> ranked;
  for (const Gpu& gpu : machine.gpus) {
    if (gpu.rank) ranked.emplace(host_of(machine, gpu), alias_of(machine, gpu));
  }

  std::erase_if(machine.gpus, [](const Gpu& gpu) { return !gpu.rank; });
  for (Gpu& gpu : machine.gpus) {
    const HostId host = host_of(machine, gpu);
    std::erase_if(gpu.links, [&](const PeerLink& link) {
      if (!link.target || ranked.contains({host, *link.target})) return false;
      // On a system, a target that we cannot find is a hidden GPU. In a file it is a fault to show.
      return directory.find(host, *link.target) || (machine.discovered && claims_gpu(link));
    });
  }
}

}  // namespace

Machine visible(Machine machine) {
  const bool all_ranked =
      std::ranges::all_of(machine.gpus, [](const Gpu& gpu) { return gpu.rank.has_value(); });
  if (!all_ranked || machine.discovered) drop_unranked_gpus(machine);
  std::erase_if(machine.nics, [](const Nic& nic) { return !usable(nic); });
  if (!all_ranked || machine.discovered) prune_pci(machine);
  return machine;
}

Machine select_gpus(Machine machine, std::span<const Dev> devs) {
  std::vector<std::optional<Rank>> ranks(machine.gpus.size());
  for (std::size_t rank = 0; rank < devs.size(); ++rank) {
    const std::string name = cat("gpu", devs[rank]);
    const auto gpu = std::ranges::find(machine.gpus, devs[rank], &Gpu::dev);
    if (gpu == machine.gpus.end()) {
      throw Error(name, cat("no such GPU: the machine has ", machine.gpus.size()));
    }
    if (!gpu->rank) throw Error(name, "this GPU is not visible");
    std::optional<Rank>& chosen = ranks[gpu - machine.gpus.begin()];
    if (chosen) throw Error(name, "this GPU is selected twice");
    chosen = Rank{static_cast<int>(rank)};
  }
  for (std::size_t gpu = 0; gpu < ranks.size(); ++gpu) machine.gpus[gpu].rank = ranks[gpu];
  return machine;
}

}  // namespace xtopo
