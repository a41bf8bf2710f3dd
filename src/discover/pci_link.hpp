// A PCI device's uplink: its speed, its width, and ACS at the port above it.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "discover/sysfs.hpp"

namespace xtopo {

/// 0 is unknown.
struct PciLink {
  double gt_per_s = 0;
  int width = 0;
};

/// The lanes that one device reports, or 0. `which` is "max" or "current".
int read_width(Sysfs& sysfs, const std::string& path, std::string_view which);
/// The lower of what a device and its port report.
PciLink read_link(Sysfs& sysfs, const std::string& path, std::string_view which);

/// The path of the port above a device, or the device's own if there is none.
std::string port_above(const std::string& path);

// `config` is PCI configuration space, of which only root may read more than 64 bytes.

/// Whether the port sends peer traffic up to the CPU. Empty if `config` is cut short.
std::optional<bool> acs_redirects(std::string_view config);

/// As long as `config`, with the same ACS control register, and nothing else: the real one may hold
/// a serial number.
std::string with_only_acs(std::string_view config);

}  // namespace xtopo
