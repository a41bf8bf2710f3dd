#include "discover/devices.hpp"

#include <algorithm>
#include <tuple>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "discover/ports.hpp"
#include "topo/finding_ids.hpp"
#include "topo/pci.hpp"
#include "topo/tree.hpp"

namespace xtopo {
namespace {

Place add_adapter(const std::string& path, PciTree& tree, Machine& machine) {
  const PciIndex index = tree.add({path});
  if (!machine.pci[index].pci_class) machine.pci[index].pci_class = kEthernetClass;
  return below(machine, index);
}

void report_filter(Sysfs& sysfs, const Settings& settings, std::string_view name,
                   std::string_view directory) {
  sysfs.report({"filter-matches-nothing", Severity::warning, cite(settings, name),
                cat("this leaves no NIC of ", directory, " that is up"),
                "compare it with the names in that directory"});
}

FoundPorts find_ports(Sysfs& sysfs, const Settings& settings) {
  const std::string network = lower(settings.net.value_or(""));
  FoundPorts found;
  if (network != "socket" && !settings.ib_disable) {
    found = find_verbs_ports(sysfs, settings, VerbsPorts::usable);
    if (found.empty() && settings.ib_hca)
      report_filter(sysfs, settings, "NCCL_IB_HCA", "/sys/class/infiniband");
  }
  // A plugin comes before RCCL's own networks.
  if (network != "socket" && network != "ib" && lower(settings.net_plugin.value_or("")) != "none" &&
      (found.empty() || sysfs.exists("/sys/class/cxi"))) {
    if (FoundPorts slingshot = find_slingshot_ports(sysfs); !slingshot.empty()) return slingshot;
  }
  if (!found.empty() || network == "ib") return found;
  found = find_socket_ports(sysfs, settings);
  if (found.empty() && settings.socket_ifname)
    report_filter(sysfs, settings, "NCCL_SOCKET_IFNAME", "/sys/class/net");
  return found;
}

}  // namespace

void add_nics(Sysfs& sysfs, const Settings& settings, PciTree& tree, Machine& machine) {
  FoundPorts found = find_ports(sysfs, settings);
  require_within(found.size(), kMaxNics, "NICs", "/sys/class");
  std::ranges::stable_sort(found, {}, [](const FoundPort& port) {
    return std::tuple(!port.function, address_in(port.function.value_or("")), port.nic.port);
  });
  for (auto& [nic, function, adapter, health] : found) {
    const std::size_t dev = machine.nics.size();
    nic.dev = Dev{static_cast<int>(dev)};
    if (nic.link_layer == LinkLayer::socket) nic.guid = dev;  // As RCCL's socket plugin does.
    if (adapter) {
      nic.parent = add_adapter(*adapter, tree, machine);
    } else {
      nic.parent = {machine.cpus.empty() ? tree.cpu(-1) : CpuIndex{}};
    }
    machine.nics.push_back(std::move(nic));
  }
}

void add_plugin_nics(Sysfs& sysfs, const PluginNics& nics, PciTree& tree, Machine& machine) {
  for (const PluginNic& nic : nics) {
    if (const auto path = nic.address ? pci_path(sysfs, *nic.address) : std::nullopt)
      add_adapter(*path, tree, machine);
  }
  if (machine.cpus.empty()) tree.cpu(-1);
  machine = with_nics(std::move(machine), nics);
}

}  // namespace xtopo
