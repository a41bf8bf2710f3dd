#include "topo/tree.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <numeric>
#include <tuple>

#include "topo/text.hpp"

namespace xtopo {
namespace {

std::vector<std::size_t> indices(std::size_t count) {
  std::vector<std::size_t> all(count);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

/// Leaves only `items[order[0]]`, `items[order[1]]`, ..., and returns where each item went.
template <typename T>
std::vector<std::size_t> rearrange(std::vector<T>& items, const std::vector<std::size_t>& order) {
  std::vector<std::size_t> moved_to(items.size());
  std::vector<T> kept;
  kept.reserve(order.size());
  for (const std::size_t index : order) {
    moved_to[index] = kept.size();
    kept.push_back(std::move(items[index]));
  }
  items = std::move(kept);
  return moved_to;
}

void for_each_place(Machine& machine, auto change) {
  for (PciDevice& pci : machine.pci) change(pci.parent);
  for (Nic& nic : machine.nics) change(nic.parent);
}

void rearrange_pci(Machine& machine, const std::vector<std::size_t>& order) {
  const std::vector<std::size_t> moved_to = rearrange(machine.pci, order);
  for (Gpu& gpu : machine.gpus) gpu.pci = moved_to[gpu.pci];
  for_each_place(machine, [&](Place& place) {
    if (place.pci) place.pci = moved_to[*place.pci];
  });
}

/// Sorts without moving anything in the usual case, where all is in order already.
template <typename T>
void sort_by(std::vector<T>& items, auto key) {
  if (std::ranges::is_sorted(items, {}, key)) return;
  std::vector<std::size_t> order = indices(items.size());
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return key(items[i]); });
  rearrange(items, order);
}

}  // namespace

std::vector<std::size_t> host_numbers(const Machine& machine) {
  std::map<HostId, std::size_t> seen;
  std::vector<std::size_t> order;
  order.reserve(machine.cpus.size());
  for (const Cpu& cpu : machine.cpus) {
    order.push_back(seen.emplace(host_of(cpu), seen.size()).first->second);
  }
  return order;
}

void require_one_host(const Machine& machine) {
  const auto elsewhere = [&](const Cpu& cpu) {
    return cpu.host_hash && machine.cpus.front().host_hash &&
           host_of(cpu) != host_of(machine.cpus.front());
  };
  if (std::ranges::any_of(machine.cpus, elsewhere))
    throw Error(machine.file, "it describes several hosts, where one is needed");
}

std::string locate(const Machine& machine, const Markup& markup, std::string device) {
  return markup.line == 0 ? std::move(device) : cat(machine.file, ':', markup.line);
}

std::string name_of(const Machine& machine, const Gpu& gpu) {
  return cat("GPU ", address_of(machine, gpu),
             gpu.partition ? cat(" partition ", *gpu.partition) : "");
}

std::string name_of(const Nic& nic) {
  const std::string name = nic.name.value_or(nic.dev ? cat(*nic.dev) : "with no name");
  return cat("NIC ", name, nic.port > 1 ? cat(':', nic.port.value_or(0)) : "");
}

void sort_devices(Machine& machine) {
  const std::vector<std::size_t> hosts = host_numbers(machine);
  sort_by(machine.gpus, [&](const Gpu& gpu) {
    return std::pair(hosts[machine.pci[gpu.pci].parent.cpu], gpu.dev);
  });
  sort_by(machine.nics, [&](const Nic& nic) {
    return std::tuple(hosts[nic.parent.cpu], nic.kind,
                      nic.dev.value_or(Dev{std::numeric_limits<int>::max()}));
  });
}

void prune_pci(Machine& machine) {
  std::vector<bool> used(machine.pci.size());
  const auto mark = [&](std::optional<std::size_t> pci) {
    for (; pci && !used[*pci]; pci = machine.pci[*pci].parent.pci) used[*pci] = true;
  };
  for (const Gpu& gpu : machine.gpus) mark(gpu.pci);
  for (const Nic& nic : machine.nics) mark(nic.parent.pci);

  std::vector<std::size_t> kept = indices(machine.pci.size());
  if (std::erase_if(kept, [&](std::size_t pci) { return !used[pci]; }) > 0) {
    rearrange_pci(machine, kept);
  }
}

void sort_tree(Machine& machine) {
  const std::vector<std::size_t> hosts = host_numbers(machine);
  std::vector<std::size_t> order = indices(machine.cpus.size());
  std::ranges::stable_sort(
      order, {}, [&](std::size_t cpu) { return std::pair(hosts[cpu], machine.cpus[cpu].numa); });
  const std::vector<std::size_t> moved_to = rearrange(machine.cpus, order);
  for_each_place(machine, [&](Place& place) { place.cpu = moved_to[place.cpu]; });

  // Sorting by depth first keeps parents before their children.
  std::vector<int> depth;
  depth.reserve(machine.pci.size());
  for (const PciDevice& pci : machine.pci) {
    depth.push_back(pci.parent.pci ? depth[*pci.parent.pci] + 1 : 0);
  }
  order = indices(machine.pci.size());
  std::ranges::stable_sort(
      order, {}, [&](std::size_t pci) { return std::pair(depth[pci], machine.pci[pci].address); });
  rearrange_pci(machine, order);
}

}  // namespace xtopo
