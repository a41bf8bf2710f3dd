#include "topo/wiring.hpp"

#include "base/scramble.hpp"
#include "topo/pci.hpp"

namespace xtopo {
namespace {

/// Sorts wires by `key`, and combines the counts of those that share one.
void merge(std::vector<Wire>& wires, auto key, auto combine) {
  if (!std::ranges::is_sorted(wires, {}, key)) std::ranges::stable_sort(wires, {}, key);
  std::size_t kept = 0;
  for (const Wire& wire : wires) {
    if (kept > 0 && key(wires[kept - 1]) == key(wire)) {
      wires[kept - 1].count = combine(wires[kept - 1].count, wire.count);
    } else {
      wires[kept++] = wire;
    }
  }
  wires.resize(kept);
}

/// The entries that every partition of one GPU shares: all but those for its siblings.
std::vector<PeerLink> outside_links(const Machine& machine, const std::vector<Wire>& wires,
                                    const Gpu& gpu, const ByPci<std::vector<PciAddress>>& aliases) {
  std::vector<PeerLink> links;
  for (const Wire& wire : wires) {
    PeerLink link = *wire.entry;
    link.count = wire.count;
    if (wire.peer && wire.peer != gpu.pci) {
      for (const PciAddress alias : aliases[*wire.peer]) links.emplace_back(link).target = alias;
    } else if (!wire.peer || (!gpu.partition && link.target == address_of(machine, gpu))) {
      links.push_back(std::move(link));  // A link to itself stays, so that it is reported.
    }
  }
  return links;
}

}  // namespace

GpuDirectory::GpuDirectory(const Machine& machine) {
  rows_.reserve(machine.gpus.size());
  for (const Gpu& gpu : machine.gpus) {
    rows_.push_back({{host_of(machine, gpu), address_of(machine, gpu)}, gpu.pci});
  }
  std::ranges::sort(rows_);
  rows_.erase(std::ranges::unique(rows_).begin(), rows_.end());
}

std::optional<PciIndex> GpuDirectory::find(HostId host, PciAddress address) const {
  for (const PciAddress candidate : {address, address.with_function(0)}) {
    const std::pair key(host, candidate);
    const auto found = std::ranges::lower_bound(rows_, key, {}, &Row::key);
    if (found != rows_.end() && found->key == key) return found->pci;
  }
  return {};
}

std::vector<Wire> wires_of(const Machine& machine, const GpuDirectory& directory,
                           const Partitions& partitions) {
  const auto by_target = [](const Wire& wire) {
    return std::pair(wire.entry->target, wire.entry->target ? 0 : wire.entry->target_class);
  };
  std::vector<Wire> wires;
  std::vector<Wire> own;
  for (const GpuIndex partition : partitions) {
    const Gpu& gpu = machine.gpus[partition];
    const HostId host = host_of(machine, gpu);
    own.clear();
    own.reserve(gpu.links.size());
    for (const PeerLink& link : gpu.links) {
      if (link.count <= 0) continue;
      own.push_back(
          {&link, link.target ? directory.find(host, *link.target) : std::nullopt, link.count});
    }
    merge(own, by_target, saturating_sum);
    wires.insert(wires.end(), own.begin(), own.end());
  }
  const auto by_far_end = [&](const Wire& wire) {
    auto key = by_target(wire);
    if (wire.peer) key.first = machine.pci[*wire.peer].address;
    return key;
  };
  merge(wires, by_far_end, [](int a, int b) { return std::max(a, b); });
  return wires;
}

bool claims_gpu(const PeerLink& link) {
  return link.target && is_gpu_class(link.target_class.value_or(kAcceleratorClass));
}

PeerLink gpu_link(PciAddress target, int count, const Fabric* fabric) {
  PeerLink link;
  link.target = target;
  link.count = count;
  // Never the class that sysfs has at the target: a partition's alias may be a NIC, or nothing.
  link.target_class = kAcceleratorClass;
  link.over_fabric = fabric != nullptr;
  if (fabric != nullptr) link.fabric = std::make_shared<Fabric>(*fabric);
  return link;
}

std::optional<Fabric> fabric_of(const Machine& machine, const Gpu& gpu) {
  const auto is_fabric = [](const PeerLink& link) {
    return link.over_fabric == true && link.fabric;
  };
  const auto own = std::ranges::find_if(gpu.links, is_fabric);
  if (own == gpu.links.end() || (machine.discovered && !gpu.driver.fabric))
    return gpu.driver.fabric;
  Fabric fabric = *own->fabric;
  const PciAddress address = address_of(machine, gpu);
  for (const Gpu& peer : machine.gpus) {
    if (peer.pci == gpu.pci || host_of(machine, peer) != host_of(machine, gpu)) continue;
    const auto entry = std::ranges::find_if(peer.links, [&](const PeerLink& link) {
      return is_fabric(link) && (link.target == address || link.target == alias_of(machine, gpu));
    });
    if (entry != peer.links.end()) fabric = *entry->fabric;
  }
  if (!gpu.driver.fabric) return fabric;
  // Hosts of many pods may share one override, so only the driver says which pod this is.
  Fabric from_driver = *gpu.driver.fabric;
  std::tie(from_driver.mbyte_per_s, from_driver.gb_per_s) =
      std::tie(fabric.mbyte_per_s, fabric.gb_per_s);
  return from_driver;
}

PodId pod_pseudonym(PodId id) {
  constexpr std::uint64_t kMark = 0x6f706f7478;  // "xtopo"
  return id == PodId{} || id[0] == kMark ? id
                                         : PodId{kMark, scramble(scramble(id[0]) ^ id[1]) >> 16};
}

bool same_pod(const Fabric& a, const Fabric& b) {
  return a.uuid_high == b.uuid_high && a.uuid_low == b.uuid_low && a.vpod_id == b.vpod_id;
}

void expand_links(Machine& machine) {
  const GpuDirectory directory(machine);
  ByPci<std::vector<PciAddress>> aliases(machine.pci.size());
  for (const Gpu& gpu : machine.gpus) {
    const PciAddress alias = alias_of(machine, gpu);
    if (std::ranges::count(aliases[gpu.pci], alias) == 0) aliases[gpu.pci].push_back(alias);
  }

  for (const Partitions& partitions : physical_gpus(machine)) {
    const std::vector<PeerLink> outside =
        outside_links(machine, wires_of(machine, directory, partitions),
                      machine.gpus[partitions.front()], aliases);
    for (const GpuIndex partition : partitions) {
      Gpu& gpu = machine.gpus[partition];
      gpu.links = outside;
      for (const PciAddress sibling : aliases[gpu.pci]) {
        if (sibling != alias_of(machine, gpu)) gpu.links.push_back(gpu_link(sibling, 1));
      }
      std::ranges::stable_sort(gpu.links, {}, &PeerLink::target);
    }
  }
}

}  // namespace xtopo
