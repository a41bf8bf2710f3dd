// A rule is a function that looks at one thing and adds findings. To add one, declare it here, list
// it in check.cpp, and give it a row in docs/checks.md.
#pragma once

#include "xtopo/check.hpp"

namespace xtopo {

struct Patient {
  const Paths& paths;
  const Machine& system;  ///< Before any override.
  const Health& health;
};

// link_rules.cpp
void missing_links(const Patient& patient, Findings& findings);
void assumed_values(const Patient& patient, Findings& findings);

// pci_rules.cpp
void degraded_links(const Patient& patient, Findings& findings);
void acs_redirects(const Patient& patient, Findings& findings);
void flat_tree(const Patient& patient, Findings& findings);

// host_rules.cpp
void missing_nics(const Patient& patient, Findings& findings);
void no_gpudirect(const Patient& patient, Findings& findings);
void cpu_masks(const Patient& patient, Findings& findings);

/// A warning about an element of a file.
Finding warning_at(const Machine& file, const Markup& markup, std::string id, std::string message,
                   std::string fix);

/// What the planner gets out of a machine. Empty if it has no ring.
std::optional<Rating> ring_rating(const Paths& paths);

/// Values of an override that deny what the machine knows for sure.
void find_contradictions(const Machine& system, const Machine& overlaid, Findings& findings);

}  // namespace xtopo
