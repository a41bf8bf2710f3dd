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
/// report, ranks follow sysfs and the *_VISIBLE_DEVICES settings.
Machine discover(const FileSource& files, const Settings& settings,
                 const std::optional<HipReport>& hip = {});

}  // namespace xtopo
#pragma GCC visibility pop
