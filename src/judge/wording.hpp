// Names devices in findings, and merges related findings.
#pragma once

#include <span>
#include <string>

#include "xtopo/machine.hpp"

namespace xtopo {

/// "gpu3 (0000:45:00.0)", "nic3 (mlx5_3, 0000:42:00.0)", or "the switch 0000:40:00.0 above gpu3
/// (0000:45:00.0)". A partitioned GPU is "gpu24-31 (0000:45:00.0)".
std::string describe_device(const Machine& machine, PciIndex pci);
std::string describe_port(const Machine& machine, const Nic& nic);
/// Names the first eight devices, and counts the rest.
std::string describe_devices(const Machine& machine, std::span<const PciIndex> devices);

/// `finding`, with `devices` as the devices at fault.
Finding blame(const Machine& machine, const std::vector<PciIndex>& devices, Finding finding);

/// Advice to remove a setting that turns a transport off.
std::string unset_unless_workaround(std::string_view settings);

/// Merges findings that have one cause: the first is kept, and lists where the others are.
Finding as_one(const Findings& findings);
/// Merges the findings that say the same of different hosts. The first is kept, with all the hosts.
Findings merged_across_hosts(Findings findings);

}  // namespace xtopo
