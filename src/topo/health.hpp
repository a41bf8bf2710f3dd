// What only the health check reads from a system.
#pragma once

#include "xtopo/machine.hpp"

namespace xtopo {

/// The state of one PCI device's uplink. No path depends on it, so discovery does not read it.
struct PciHealth {
  PciAddress address;
  PciAddress port;  ///< The bridge just above it, or itself if there is none.
  bool has_numa_node = false;
  std::optional<double> gt_per_s;  ///< Now. It drops when the link is idle.
  bool acs_is_known = false;       ///< Of the port, if that is in a switch. Reading it takes root.
};

struct Health {
  std::vector<PciHealth> pci;  ///< For each device of the machine that sysfs has.
  Findings findings;
};

}  // namespace xtopo
