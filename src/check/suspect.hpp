// Faults are judged by their effect. A rule names a suspect and says how to mend it; planning the
// mended machine then tells what it costs.
#pragma once

#include <functional>
#include <span>

#include "check/check.hpp"

namespace xtopo {

/// All that a rating depends on.
struct Setup {
  Machine machine;
  Settings settings;
};

/// Edits a copy of `Paths::machine()` and its settings. Any set of mends may be applied together,
/// so a mend may change devices and add them, but never removes one.
using Mend = std::function<void(Setup&)>;

struct Suspect {
  Finding finding;  ///< Its severity is the least that it will have.
  Mend mend;
  bool quiet_if_free = false;  ///< It is not worth a note unless it costs something.
};
using Suspects = std::vector<Suspect>;

/// What a setup gives a job.
struct Yield {
  Bandwidth rings;    ///< 0 if there is no ring.
  int gpudirect = 0;  ///< How many GPUs have it, counting each direction. 0 on one host.
};
Yield yield_of(const Paths& paths);

/// Whether `better` is a tenth or more above `worse`.
bool is_a_tenth_above(Bandwidth better, Bandwidth worse);

/// A finding for each suspect, with its loss; and a delivery for each number of hosts.
Diagnosis weigh(const Paths& paths, Suspects suspects, std::span<const int> host_counts);

/// Copies a PCI device of `from` to `machine`, with those of its ancestors that are not there yet.
Place graft(Machine& machine, const Machine& from, Place place);
/// Adds a port under the next free number.
void add_port(Machine& machine, Nic nic);

}  // namespace xtopo
