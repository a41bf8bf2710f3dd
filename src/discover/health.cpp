#include "discover/discover.hpp"
#include "discover/pci_config.hpp"
#include "discover/pci_link.hpp"
#include "discover/pci_tree.hpp"

namespace xtopo {
namespace {

PciHealth::Acs read_acs(Sysfs& sysfs, const std::string& port) {
  // P2P request redirect, completion redirect, and egress control.
  constexpr std::uint16_t kRedirects = 0x04 | 0x08 | 0x20;
  const std::optional<std::uint16_t> control = acs_control(sysfs.read(port + "/config").text);
  if (!control) return PciHealth::Acs::unknown;
  return (*control & kRedirects) != 0 ? PciHealth::Acs::redirects : PciHealth::Acs::off;
}

}  // namespace

Health read_health(const FileSource& files, const Machine& machine) {
  Health health;
  Sysfs sysfs(files, health.findings);
  for (const PciDevice& device : machine.pci) {
    const std::optional<std::string> path = pci_path(sysfs, device.address);
    if (!path) continue;
    PciHealth& state = health.pci.emplace_back();
    state.address = device.address;
    state.port = address_in(port_above(*path)).value_or(device.address);
    state.has_numa_node = parse_integer<int>(trim(sysfs.read(*path + "/numa_node").text)) >= 0;
    const PciLink link = read_link(sysfs, *path, "current");
    if (link.width > 0) state.width = link.width;
    if (link.gt_per_s > 0) state.gt_per_s = link.gt_per_s;
    if (device.parent.pci) state.acs = read_acs(sysfs, port_above(*path));
  }
  return health;
}

}  // namespace xtopo
