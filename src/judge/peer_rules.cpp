// Rules that compare a device with its peers in the same host.
#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "graph/figures.hpp"
#include "judge/rules.hpp"
#include "topo/tree.hpp"

namespace xtopo {
namespace {

/// Devices are peers if they are the same product at the same kind of position in the PCI tree.
struct Role {
  HostId host = 0;
  std::optional<std::uint32_t> vendor = {};
  std::optional<std::uint32_t> device = {};
  std::optional<std::string> arch = {};
  int depth = 0;
  int gpus = 0;  ///< The number of GPUs at or below the device.
  bool is_adapter = false;
  bool is_near_gpu = false;

  [[nodiscard]] bool names_a_product() const { return device > 0U || arch; }
  auto operator<=>(const Role&) const = default;
};

ByPci<Role> roles_of(const Machine& machine) {
  ByPci<Role> roles(machine.pci.size());
  for (const Partitions& partitions : physical_gpus(machine)) {
    const Gpu& gpu = machine.gpus[partitions.front()];
    roles[gpu.pci].arch = gpu.arch;
    for (std::optional pci = gpu.pci; pci; pci = machine.pci[*pci].parent.pci) ++roles[*pci].gpus;
  }
  for (const Nic& nic : machine.nics) {
    if (nic.parent.pci) roles[*nic.parent.pci].is_adapter = true;
  }
  for (const PciIndex i : machine.pci.indices()) {
    const PciDevice& pci = machine.pci[i];
    Role& role = roles[i];
    role.host = host_of(machine, pci.parent);
    role.vendor = pci.vendor;
    role.device = pci.device;
    role.depth = pci.parent.pci ? roles[*pci.parent.pci].depth + 1 : 0;
    role.is_near_gpu = roles[top_of(machine, i)].gpus > 0;
  }
  return roles;
}

/// The peer that the others should match. Devices of one product should all match the fastest, even
/// if most are slower. If the product is unknown, 75% of the peers must be that fast.
template <typename Index>
std::optional<Index> reference_among(const Role& role, const std::vector<Index>& peers, auto rate) {
  const Index best = *std::ranges::max_element(peers, {}, rate);
  const auto as_good = static_cast<std::size_t>(std::ranges::count(peers, rate(best), rate));
  if (role.names_a_product() || 4 * as_good >= 3 * peers.size()) return best;
  return {};
}

std::string link_text(const PciDevice& pci) {
  return cat(pci.gt_per_s.value_or(0), " GT/s x", pci.width.value_or(0));
}

/// Whether an override has slowed this device's link. weigh_override() reports that case.
bool is_overridden(const PciDevice& pci, const Machine& system) {
  const auto real = std::ranges::find(system.pci, pci.address, &PciDevice::address);
  return pci.markup.line != 0 && real != system.pci.end() &&
         (real->gt_per_s > pci.gt_per_s || real->width > pci.width);
}

}  // namespace

void unlike_links(const CheckInput& input, Suspects& suspects) {
  if (input.host.from_log) return;
  const Machine& machine = input.paths.machine();
  const ByPci<Role> roles = roles_of(machine);
  std::map<Role, std::vector<PciIndex>> groups;
  for (const PciIndex i : machine.pci.indices()) {
    if (machine.pci[i].gt_per_s > 0 && machine.pci[i].width > 0) groups[roles[i]].push_back(i);
  }
  const auto rate = [&](PciIndex i) {
    return pcie_bandwidth(machine.pci[i].gt_per_s.value(), machine.pci[i].width.value());
  };
  for (const auto& [role, peers] : groups) {
    const std::optional<PciIndex> reference = reference_among(role, peers, rate);
    if (!reference) continue;
    const PciDevice& good = machine.pci[*reference];
    for (const PciIndex i : peers) {
      const PciDevice& pci = machine.pci[i];
      if (rate(i) >= rate(*reference) || is_overridden(pci, input.host.before_override())) continue;
      const std::string name = describe_device(machine, i);
      suspects.push_back(
          {{"pcie-unlike",
            Severity::note,
            locate(machine, pci.markup, name),
            cat(name, " has a PCIe link of ", link_text(pci), ", where its peers have ",
                link_text(good)),
            "check the slot, its riser, and its speed and bifurcation in the firmware",
            {},
            {location_of(machine, i)}},
           [i, &good](TrialHost& trial) {
             trial.machine.pci[i].gt_per_s = good.gt_per_s;
             trial.machine.pci[i].width = good.width;
           },
           false,
           pci.markup.line != 0});
    }
  }
}

void slow_nics(const CheckInput& input, Suspects& suspects) {
  const Machine& machine = input.paths.machine();
  const ByPci<Role> roles = roles_of(machine);
  // An adapter's second port is often on another network, so ports are compared by number.
  std::map<std::pair<Role, std::optional<int>>, std::vector<NicIndex>> groups;
  for (const Nic& nic : machine.nics) {
    if (nic.parent.pci && is_rdma(nic) && speed_of(nic))
      groups[{roles[*nic.parent.pci], nic.port}].push_back(machine.nics.index_of(nic));
  }
  const auto rate = [&](NicIndex i) { return machine.nics[i].mbit_per_s.value(); };
  for (const auto& [kind, peers] : groups) {
    const std::optional<NicIndex> reference = reference_among(kind.first, peers, rate);
    if (!reference) continue;
    const int good = rate(*reference);
    for (const NicIndex i : peers) {
      if (rate(i) >= good) continue;
      const Nic& nic = machine.nics[i];
      const std::string name = describe_port(machine, nic);
      suspects.push_back({{"nic-slow",
                           Severity::note,
                           locate(machine, nic.markup, name),
                           cat(name, " runs at ", rate(i) / 1000.0,
                               " Gb/s, where its peers run at ", good / 1000.0),
                           "check its cable, its transceivers and the speed of its switch port",
                           {},
                           {location_of(machine, nic.parent.pci.value())}},
                          [i, good](TrialHost& trial) { trial.machine.nics[i].mbit_per_s = good; },
                          !kind.first.is_near_gpu,
                          nic.markup.line != 0});
    }
  }
}

}  // namespace xtopo
