// Faults are judged by their effect. A rule reports a suspected fault and how to repair it.
// Planning the repaired machine then shows how much bandwidth the fault costs.
#pragma once

#include <functional>
#include <span>

#include "job/job.hpp"
#include "topo/health.hpp"
#include "topo/loss.hpp"
#include "xtopo/judge.hpp"

namespace xtopo {

/// A copy of a host that repairs can edit. It holds everything that a rating depends on.
struct TrialHost {
  Machine machine;
  Settings settings;
};

/// Edits a copy of `Paths::machine()` and its settings. Any set of repairs may be applied together,
/// so a repair may change devices and add them, but never removes one.
using Repair = std::function<void(TrialHost&)>;

struct Suspect {
  Finding finding;  ///< The severity is a minimum; weigh() may raise it.
  Repair repair;
  bool quiet_if_free = false;  ///< Drop the finding if the fault costs nothing.
  bool is_in_file = false;     ///< The faulty value comes from the topology file or override.
};
using Suspects = std::vector<Suspect>;

struct Weighing {
  Findings findings;                 ///< One for each suspect, with its loss.
  std::vector<Delivery> deliveries;  ///< One for each number of hosts.
  std::optional<Delivery> all_to_all;
  Bandwidth lost_to_file;  ///< The largest loss among `is_in_file` warnings.
};

Weighing weigh(const Survey& host, const Paths& paths, Suspects suspects,
               std::span<const int> host_counts);

/// Copies a PCI device of `from` to `machine`, with those of its ancestors that are not there yet.
Place graft(Machine& machine, const Machine& from, Place place);
/// Adds a port with the lowest unused dev number.
void add_port(Machine& machine, Nic nic);

}  // namespace xtopo
