// Faults in a machine or a file, and what an override does. docs/checks.md lists the rules.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "xtopo/discover.hpp"
#include "xtopo/graph_file.hpp"

#pragma GCC visibility push(default)
namespace xtopo {

/// Everything known about the machine that a job would see, including the findings that it and its
/// settings already carry. `system` is that machine before any override; `health` may be empty.
Findings check_machine(const Paths& paths, const Machine& system, const Health& health);

/// What RCCL would reject or misread in a topology file. `for_amd` is whether it is meant for AMD
/// GPUs, which a skeleton does not say.
Findings check_file(const Machine& file, std::string_view text, bool for_amd);

/// Whether a graph file fits the job, and what it costs.
Findings check_graph_file(const Paths& paths, const GraphFile& graphs);

struct OverrideReport {
  struct Rings {
    int hosts = 1;
    Rating before;
    Rating after;
  };
  std::vector<std::string> matched;    ///< Devices in both the machine and the file.
  std::vector<std::string> stale;      ///< Only in the file.
  std::vector<std::string> uncovered;  ///< Only in the machine.
  std::vector<std::string> changes;    ///< To paths, GPUDirect, NUMA nodes and the choice of NICs.
  std::vector<Rings> rings;
  Findings findings;
};
OverrideReport check_override(const Machine& system, const Machine& file, const Settings& settings);

}  // namespace xtopo
#pragma GCC visibility pop
