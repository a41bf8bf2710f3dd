// Faults in a machine or a file, and what an override does. docs/checks.md lists the rules.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "topo/device_name.hpp"
#include "topo/health.hpp"
#include "xml/graph_file.hpp"
#include "xtopo/plan.hpp"

namespace xtopo {

/// Everything known about the machine that a job would see, including the findings that it and its
/// settings already carry. `system` is that machine before any override; `health` may be empty.
Findings check_machine(const Paths& paths, const Machine& system, const Health& health);

/// What RCCL would reject or misread in a topology file. `for_amd` is whether it is meant for AMD
/// GPUs, which a skeleton does not say.
Findings check_file(const Machine& file, std::string_view text, bool for_amd);

/// Whether a graph file fits the job, and what it costs.
Findings check_graph_file(const Paths& paths, const GraphFile& graphs);

/// One way in which an override changes paths, GPUDirect, NUMA nodes or the choice of NICs.
struct OverrideChange {
  std::string property;  ///< Such as "GPU-NIC path class".
  std::string before;
  std::string after;
  std::vector<std::vector<DeviceName>> devices;  ///< Each GPU, or each path's two ends.
};
/// A sentence that lists at most `most` of its devices, and counts the rest.
std::string to_string(const OverrideChange& change, std::size_t most = SIZE_MAX);

struct OverrideReport {
  struct Rings {
    int hosts = 1;
    Rating before;
    Rating after;
  };
  std::vector<std::string> matched;    ///< Devices in both the machine and the file.
  std::vector<std::string> stale;      ///< Only in the file.
  std::vector<std::string> uncovered;  ///< Only in the machine.
  std::vector<OverrideChange> changes;
  std::vector<Rings> rings;
  Findings findings;
};
OverrideReport check_override(const Machine& system, const Machine& file, const Settings& settings);

}  // namespace xtopo
