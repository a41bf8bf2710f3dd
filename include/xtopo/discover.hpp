// From a system to a Machine.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "xtopo/file_source.hpp"
#include "xtopo/machine.hpp"
#include "xtopo/settings.hpp"

#pragma GCC visibility push(default)
namespace xtopo {

/// What a HIP runtime answered.
struct HipReport {
  int status = 0;                    ///< From hipGetDeviceCount. 100 is "no device".
  std::vector<std::string> bus_ids;  ///< In HIP's order.
};

/// Loads the HIP runtime and enumerates its devices, which initialises it. Empty if there is no
/// runtime. Throws Error if `settings.hip_library` names one that cannot be loaded.
std::optional<HipReport> query_hip(const Settings& settings);

/// The best tree that `files` allows; what is missing or odd is in `Machine::findings`. Without a
/// report, ranks follow sysfs and the *_VISIBLE_DEVICES settings. A plugin's `nics` stand in for
/// those of sysfs.
Machine discover(const FileSource& files, const Settings& settings,
                 const std::optional<HipReport>& hip = {},
                 const std::optional<PluginNics>& nics = {});

/// The state of one PCI device's uplink. No path depends on it, so discovery does not read it.
struct PciHealth {
  enum class Acs { unknown, off, redirects };

  PciAddress address;
  PciAddress port;  ///< The bridge just above it, or itself if there is none.
  bool has_numa_node = false;
  std::optional<int> width;  ///< As trained.
  std::optional<double> gt_per_s;
  Acs acs = Acs::unknown;  ///< Of the port, if that is in a switch. Reading it takes root.
};

struct Health {
  std::vector<PciHealth> pci;  ///< For each device of the machine that sysfs has.
  Findings findings;
};
Health read_health(const FileSource& files, const Machine& machine);

}  // namespace xtopo
#pragma GCC visibility pop
