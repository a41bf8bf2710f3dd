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

struct CheckOptions {
  /// The size of job to judge by. The default is that of the paths, or if that is 1, both 1 and 2.
  std::optional<int> hosts = {};
  std::optional<Bandwidth> minimum = {};  ///< For the first of those sizes.
  std::optional<std::size_t> gpus = {};   ///< How many there should be: whole, or partitions.
  std::optional<std::size_t> nics = {};   ///< How many rings should be able to use.
  bool from_log = false;                  ///< Much of the machine is then inferred, and no fact.
  bool always_rate = false;               ///< Even if nothing is suspect, unless it is huge.
};

/// What rings deliver, and would with every fault mended. 0 if there is no ring or no data moves.
struct Delivery {
  int hosts = 1;
  Bandwidth now;
  Bandwidth should;
};

struct Diagnosis {
  Findings findings;
  std::vector<Delivery> deliveries;
};

/// Everything known about the machine that a job would see, including the findings that it and its
/// settings already carry. `system` is that machine before any override; `health` may be empty.
/// Nothing is planned unless something is suspect, or the options need a rating.
Diagnosis diagnose(const Paths& paths, const Machine& system, const Health& health,
                   const CheckOptions& options);
/// The findings of diagnose().
Findings check_machine(const Paths& paths, const Machine& system, const Health& health,
                       const CheckOptions& options = {});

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
    Bandwidth possible;  ///< Without the override's mistakes.
  };
  std::vector<std::string> matched;    ///< Devices in both the machine and the file.
  std::vector<std::string> stale;      ///< Only in the file.
  std::vector<std::string> uncovered;  ///< Only in the machine.
  std::vector<OverrideChange> changes;
  std::vector<Rings> rings;
  Findings findings;
};
/// Rates a job of `hosts`, or by default of 1 and of 2.
OverrideReport check_override(const Machine& system, const Machine& file, const Settings& settings,
                              std::optional<int> hosts = {});

}  // namespace xtopo
