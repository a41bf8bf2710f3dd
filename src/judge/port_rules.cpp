// RDMA ports that the host has and a job would not use.
#include <algorithm>
#include <map>

#include "graph/figures.hpp"
#include "judge/rules.hpp"
#include "topo/device_name.hpp"

namespace xtopo {
namespace {

using Ports = std::vector<NicIndex>;  ///< Indices into `Health::spare`.

/// Distinguishes ports that are down because of a fault from ports that were never cabled.
class DownPorts {
 public:
  explicit DownPorts(const CheckInput& input) : input_(input), spare_(input.health.spare) {
    for (const NicIndex port : spare_.nics.indices()) {
      const std::optional<PciIndex> adapter = spare_.nics[port].parent.pci;
      if (adapter) (is_down(port) ? down_ : up_)[*adapter].push_back(port);
    }
  }

  [[nodiscard]] Ports faulty() const {
    Ports ports;
    for (const auto& [adapter, down] : down_) {
      const std::size_t wanted = ports_wanted(adapter);
      std::size_t up = up_.contains(adapter) ? up_.at(adapter).size() : 0;
      for (const NicIndex port : down) {
        if (input_.health.ports[port].is_wanted && up++ < wanted) ports.push_back(port);
      }
    }
    return ports;
  }

  /// The speed that a port would have if it were up. A down port reports a meaningless speed, so
  /// the speed is estimated from the active ports and the PCIe slot.
  [[nodiscard]] std::optional<int> mbit_per_s(NicIndex port) const {
    const Nic& nic = spare_.nics[port];
    if (!is_down(port) || !nic.parent.pci) return nic.mbit_per_s;
    std::optional<int> of_peers;
    std::optional<int> of_any;
    for (const auto& [adapter, ports] : up_) {
      const std::optional<int> speed = spare_.nics[ports.front()].mbit_per_s;
      of_any = std::max(of_any, speed);
      if (are_alike(adapter, *nic.parent.pci)) of_peers = std::max(of_peers, speed);
    }
    if (of_peers) return of_peers;
    const PciDevice& pci = spare_.pci[*nic.parent.pci];
    const Bandwidth slot = pcie_bandwidth(pci.gt_per_s > 0 ? *pci.gt_per_s : kDefaultGtPerS,
                                          pci.width > 0 ? *pci.width : kDefaultWidth);
    const auto slot_limit = static_cast<int>(slot.gb_per_s * 8000);
    return std::min(slot_limit, of_any.value_or(slot_limit));
  }

 private:
  [[nodiscard]] bool is_down(NicIndex port) const { return !input_.health.ports[port].is_active; }

  [[nodiscard]] bool is_beside_gpu(PciIndex adapter) const {
    const Machine& system = input_.host.before_override();
    const PciAddress top = spare_.pci[top_of(spare_, adapter)].address;
    return std::ranges::any_of(system.gpus, [&](const Gpu& gpu) {
      return system.pci[top_of(system, gpu.pci)].address == top;
    });
  }

  [[nodiscard]] bool are_alike(PciIndex a, PciIndex b) const {
    return spare_.pci[a].device == spare_.pci[b].device && is_beside_gpu(a) == is_beside_gpu(b);
  }

  /// How many of the adapter's ports should be up: the median among similar active adapters. With
  /// no such peer it is 1, or 0 for a front-end adapter.
  [[nodiscard]] std::size_t ports_wanted(PciIndex adapter) const {
    std::vector<std::size_t> counts;
    for (const auto& [peer, ports] : up_) {
      if (peer != adapter && are_alike(peer, adapter)) counts.push_back(ports.size());
    }
    if (counts.empty()) return up_.empty() || is_beside_gpu(adapter) ? 1 : 0;
    std::ranges::sort(counts);
    return counts[counts.size() / 2];
  }

  const CheckInput& input_;
  const Machine& spare_;
  std::map<PciIndex, Ports> up_;
  std::map<PciIndex, Ports> down_;
};

Repair bring_into_use(const CheckInput& input, const Ports& ports) {
  const DownPorts down(input);
  std::vector<Nic> nics;
  for (const NicIndex port : ports)
    nics.emplace_back(input.health.spare.nics[port]).mbit_per_s = down.mbit_per_s(port);
  return [nics, &spare = input.health.spare](TrialHost& trial) {
    Machine& machine = trial.machine;
    for (Nic& nic : machine.nics) {
      if (nic.link_layer == LinkLayer::socket) nic.net = false;  // Sockets were a fallback.
    }
    for (Nic nic : nics) {
      nic.parent = graft(machine, spare, nic.parent);
      add_port(machine, std::move(nic));
    }
  };
}

std::string port_list(const Machine& spare, const Ports& ports) {
  const auto name = [&](NicIndex port) {
    const std::optional<PciAddress> address = address_of(spare, spare.nics[port]);
    return port_name(spare, spare.nics[port]) + (address ? cat(" (", *address, ')') : "");
  };
  return join_some(transformed(ports, name), 8);
}

/// A suspect that blames the adapters of `ports`, and whose repair brings those ports into use.
Suspect idle_port_suspect(const CheckInput& input, const Ports& ports, Finding finding) {
  const Machine& spare = input.health.spare;
  for (const NicIndex port : ports)
    finding.add_device(location_of(spare, spare.nics[port].parent.pci.value()));
  std::ranges::sort(finding.devices);
  return {std::move(finding), bring_into_use(input, ports)};
}

/// The setting, if any, that stops RCCL from using an active port.
std::optional<std::string> excluding_setting(const Settings& settings, const PortHealth& port,
                                             const Nic& nic) {
  if (nic.link_layer == LinkLayer::slingshot) {
    if (lower(settings.net_plugin.value_or("")) == "none") return "NCCL_NET_PLUGIN";
  } else if (settings.ib_disable) {
    return "NCCL_IB_DISABLE";
  }
  if (lower(settings.net.value_or("")) == "socket") return "NCCL_NET";
  if (!port.is_wanted) return "NCCL_IB_HCA";
  return {};
}

}  // namespace

void idle_ports(const CheckInput& input, Suspects& suspects) {
  const Health& health = input.health;
  const Settings& settings = input.paths.settings();
  const Machine& machine = input.paths.machine();
  if (machine.gpus.empty() ||
      std::ranges::count(machine.nics, LinkLayer::slingshot, &Nic::link_layer) > 0)
    return;
  const std::string_view outcome = std::ranges::any_of(machine.nics, is_rdma)
                                       ? ""
                                       : "; no RDMA port is left, so a job falls back to sockets";

  if (const Ports down = DownPorts(input).faulty(); !down.empty()) {
    suspects.push_back(
        idle_port_suspect(input, down,
                          {"port-down", Severity::note, health.ports[down.front()].path + "/state",
                           cat(count_of(down.size(), "port"), down.size() == 1 ? " is" : " are",
                               " down: ", port_list(health.spare, down), outcome),
                           "check the cables, the switch and, on InfiniBand, the subnet manager"}));
  }

  std::map<std::string, Ports> excluded;
  Ports without_node;
  for (const NicIndex port : health.ports.indices()) {
    if (!health.ports[port].is_active) continue;
    if (const std::optional<std::string> name =
            excluding_setting(settings, health.ports[port], health.spare.nics[port])) {
      excluded[*name].push_back(port);
    } else if (!health.ports[port].has_device_node) {
      without_node.push_back(port);
    }
  }
  if (std::ranges::count(machine.findings, "filter-matches-nothing", &Finding::id) > 0)
    excluded.erase("NCCL_IB_HCA");
  for (const auto& [name, ports] : excluded) {
    const Ports slowed = filtered(ports, [&](NicIndex port) {
      const PciDevice& pci = health.spare.pci[health.spare.nics[port].parent.pci.value()];
      return pci.trained_gt_per_s || pci.trained_width;
    });
    suspects.push_back(
        {{"setting-costly", Severity::note, cite(settings, name),
          cat(name, " leaves out ", port_list(health.spare, ports), outcome,
              slowed.empty()
                  ? ""
                  : "; the PCIe link of " + port_list(health.spare, slowed) + " trained low"),
          cat("unset ", name,
              ", unless those ports are for another job, or it works around a fault")},
         bring_into_use(input, ports),
         true});
  }
  if (without_node.empty()) return;
  suspects.push_back(
      idle_port_suspect(input, without_node,
                        {"no-device-node", Severity::note, "/dev/infiniband",
                         cat("these RDMA devices have no device node, and are left out: ",
                             port_list(health.spare, without_node), outcome),
                         "to use them, give the container their uverbs nodes, or load ib_uverbs"}));
}

}  // namespace xtopo
