#include "discover/discover.hpp"
#include "discover/pci_config.hpp"
#include "discover/pci_link.hpp"
#include "discover/pci_tree.hpp"

namespace xtopo {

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

    if (link.gt_per_s > 0 && read_width(sysfs, *path, "current") > 0)
      state.gt_per_s = link.gt_per_s;
    if (device.parent.pci)
      state.acs_is_known =
          acs_redirects(sysfs.read(port_above(*path) + "/config").text).has_value();
  }
  return health;
}

}  // namespace xtopo
