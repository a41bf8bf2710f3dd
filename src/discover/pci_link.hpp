#pragma once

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

}  // namespace xtopo
