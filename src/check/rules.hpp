// A rule is a function that looks at one thing and adds findings. To add one, declare it here, list
// it in check.cpp, and give it a row in docs/checks.md.
#pragma once

#include "base/finding_ids.hpp"
#include "check/check.hpp"

namespace xtopo {

struct CheckInput {
  const Paths& paths;
  const Machine& system;  ///< Before any override.
  const Health& health;
};

// link_rules.cpp
void missing_links(const CheckInput& input, Findings& findings);
void assumed_values(const CheckInput& input, Findings& findings);

// pci_rules.cpp
void degraded_links(const CheckInput& input, Findings& findings);
void acs_redirects(const CheckInput& input, Findings& findings);
void flat_tree(const CheckInput& input, Findings& findings);

// host_rules.cpp
void missing_nics(const CheckInput& input, Findings& findings);
void mixed_link_layers(const CheckInput& input, Findings& findings);
void no_gpudirect(const CheckInput& input, Findings& findings);
void cpu_masks(const CheckInput& input, Findings& findings);

/// A warning about an element of a file.
Finding warning_at(const Machine& file, const Markup& markup, FindingId id,
                   std::string_view message, std::string_view fix);

/// What the planner gets out of a machine. Empty if it has no ring.
std::optional<Rating> ring_rating(const Paths& paths);

/// Values of an override that deny what the machine knows for sure.
void find_contradictions(const Machine& system, const Machine& overlaid, Findings& findings);

}  // namespace xtopo
