// Divides a host's cores among its ranks.
#include "place/order_search.hpp"

#include <algorithm>
#include <map>

namespace xtopo {
namespace {

/// Linux numbers each core's first thread, and then each core's second. So a NUMA node whose CPUs
/// are two separate runs of one length has two threads in each core.
std::vector<CpuSet> inferred_cores(const CpuSet& cpus) {
  const std::size_t half = cpus.size() / 2;
  const bool has_pairs = half > 0 && cpus.size() % 2 == 0 &&
                         cpus[half - 1] == cpus.front() + half - 1 &&
                         cpus.back() == cpus[half] + half - 1 && cpus[half] > cpus[half - 1] + 1;
  std::vector<CpuSet> cores(has_pairs ? half : cpus.size());
  for (std::size_t i = 0; i < cpus.size(); ++i) cores[i % cores.size()].push_back(cpus[i]);
  return cores;
}

std::vector<CpuSet> allowed_cores(const Cpu& node, const PlaceOptions& options) {
  const CpuSet cpus = cpus_of(node);
  std::vector<CpuSet> cores = options.cores.empty() ? inferred_cores(cpus) : options.cores;
  for (CpuSet& core : cores) {
    std::erase_if(core, [&](unsigned cpu) {
      return !std::ranges::binary_search(cpus, cpu) ||
             (!options.allowed_cpus.empty() &&
              !std::ranges::binary_search(options.allowed_cpus, cpu));
    });
  }
  std::erase(cores, CpuSet{});
  return cores;
}

}  // namespace

std::vector<CpuSet> share_cores(const Machine& machine, std::span<const GpuIndex> gpus,
                                const PlaceOptions& options) {
  const auto node_of = [&](GpuIndex gpu) {
    return machine.cpus.index_of(cpu_of(machine, machine.gpus[gpu]));
  };
  // A file may give several NUMA nodes the same CPUs, so ranks are grouped by their cores.
  std::map<std::vector<CpuSet>, std::vector<std::size_t>> users;
  std::map<CpuIndex, std::vector<CpuSet>> cores_of;
  for (const Cpu& node : machine.cpus) {
    if (node.host_hash == machine.cpus[node_of(gpus.front())].host_hash)
      cores_of[machine.cpus.index_of(node)] = allowed_cores(node, options);
  }
  const auto& most_cores = std::ranges::max_element(cores_of, {}, [](const auto& node) {
                             return node.second.size();
                           })->second;
  for (std::size_t rank = 0; rank < gpus.size(); ++rank) {
    const std::vector<CpuSet>& own = cores_of[node_of(gpus[rank])];
    users[own.empty() ? most_cores : own].push_back(rank);
  }

  std::vector<CpuSet> shares(gpus.size());
  for (const auto& [cores, ranks] : users) {
    for (std::size_t i = 0; i < ranks.size() && !cores.empty(); ++i) {
      const std::size_t first = i * cores.size() / ranks.size();
      const std::size_t end = std::max((i + 1) * cores.size() / ranks.size(), first + 1);
      CpuSet& share = shares[ranks[i]];
      for (std::size_t core = first; core < end; ++core)
        share.insert(share.end(), cores[core].begin(), cores[core].end());
      std::ranges::sort(share);
    }
  }
  return shares;
}

}  // namespace xtopo
