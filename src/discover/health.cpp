// What only the health check reads: the state of links, and hardware that is there but not in use.
#include <algorithm>

#include "base/limits.hpp"
#include "discover/discover.hpp"
#include "discover/pci_config.hpp"
#include "discover/pci_link.hpp"
#include "discover/pci_tree.hpp"
#include "discover/ports.hpp"
#include "topo/pci.hpp"
#include "topo/tree.hpp"

namespace xtopo {
namespace {

/// Whether the PCI device at `path`, which is not one of the machine's, should be one of its GPUs.
bool is_unstarted_gpu(Sysfs& sysfs, const std::string& path, const Machine& machine) {
  const auto id = [&](std::string_view name) {
    return sysfs.number<std::uint32_t>(cat(path, '/', name), 16);
  };
  if (id("vendor") != kAmdVendor || !is_gpu_class(id("class").value_or(0))) return false;
  // A card of another model may be there only for its display.
  const std::optional<std::uint32_t> device = id("device");
  const bool has_peer = std::ranges::any_of(
      machine.gpus, [&](const Gpu& gpu) { return machine.pci[gpu.pci].device == device; });
  if (!has_peer && id("class") != kAcceleratorClass) return false;
  // Another driver, or a virtual function, means that it is kept for a guest.
  const std::optional<std::string> driver = sysfs.resolve(path + "/driver");
  if ((driver && base_name(*driver) != "amdgpu") || sysfs.exists(path + "/physfn")) return false;
  // A container may hide a GPU's KFD node, but not that the driver has made it a DRM device.
  const bool has_drm = sysfs.exists(path + "/drm");
  return !has_drm || (machine.hidden_gpus == 0 && !machine.gpus.empty());
}

void read_spare_hardware(const FileSource& files, const Machine& machine, const Settings& settings,
                         Health& health) {
  Findings unused;  // Oddities matter only in devices that are in use, and discovery has those.
  Sysfs sysfs(files, unused);
  Machine& spare = health.spare;
  spare.cpus = machine.cpus;
  PciTree tree(sysfs, spare, {});

  for (FoundPort& port : find_every_verbs_port(sysfs, settings)) {
    if (!port.adapter || spare.nics.size() == kMaxNics) continue;
    port.nic.parent = below(spare, tree.add({*port.adapter}));
    spare.nics.push_back(std::move(port.nic));
    health.ports.push_back(std::move(port.health));
  }
  for (const std::string& name : sysfs.list("/sys/bus/pci/devices")) {
    const std::optional<PciAddress> address = address_in(name);
    if (!address || address->function != 0 ||
        std::ranges::count(machine.pci, *address, &PciDevice::address) > 0)
      continue;
    const std::optional<std::string> path = pci_path(sysfs, *address);
    if (path && is_unstarted_gpu(sysfs, *path, machine))
      health.unstarted_gpus.push_back(tree.add({*path}));
  }
}

}  // namespace

Health read_health(const FileSource& files, const Machine& machine, const Settings& settings) {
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
  read_spare_hardware(files, machine, settings, health);
  return health;
}

}  // namespace xtopo
