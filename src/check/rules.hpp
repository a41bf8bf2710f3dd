// A rule is a function that looks at one thing. It adds findings, or suspects for weigh() to judge.
// To add one, declare it here, list it in check.cpp, and give it a row in docs/checks.md.
#pragma once

#include "base/finding_ids.hpp"
#include "check/suspect.hpp"
#include "check/wording.hpp"

namespace xtopo {

struct CheckInput {
  const Paths& paths;
  const Machine& system;  ///< Before any override.
  const Health& health;
  const CheckOptions& options;
};

// missing_links.cpp
void missing_links(const CheckInput& input, Suspects& suspects);

// assumed_values.cpp
void assumed_values(const CheckInput& input, Findings& findings);

// gpu_rules.cpp
void unstarted_gpus(const CheckInput& input, Suspects& suspects);
void missing_partitions(const CheckInput& input, Findings& findings);

// pci_rules.cpp
void narrow_links(const CheckInput& input, Suspects& suspects);
void acs_redirects(const CheckInput& input, Suspects& suspects);
void idle_links(const CheckInput& input, Findings& findings);
void acs_unchecked(const CheckInput& input, Findings& findings);
void flat_tree(const CheckInput& input, Findings& findings);

// peer_rules.cpp
void unlike_links(const CheckInput& input, Suspects& suspects);
void slow_nics(const CheckInput& input, Suspects& suspects);

// port_rules.cpp
void idle_ports(const CheckInput& input, Suspects& suspects);

// nic_rules.cpp. It must follow idle_ports, so as not to report the same NICs again.
void missing_nics(const CheckInput& input, Suspects& suspects);

// host_rules.cpp
void costly_settings(const CheckInput& input, Suspects& suspects);
void no_gpudirect(const CheckInput& input, Suspects& suspects);
void mixed_link_layers(const CheckInput& input, Findings& findings);
void cpu_masks(const CheckInput& input, Findings& findings);

/// What the user asked for and does not get.
void unmet_expectations(const CheckInput& input, Diagnosis& diagnosis);

/// A warning about an element of a file.
Finding warning_at(const Machine& file, const Markup& markup, FindingId id,
                   std::string_view message, std::string_view fix);

/// What the planner gets out of a machine. Empty if it has no ring.
std::optional<Rating> ring_rating(const Paths& paths);
/// Whether a GPU has GPUDirect with any NIC.
bool has_gpudirect(const Paths& paths, GpuIndex gpu, Direction direction);
/// Whether it is a port of an RDMA adapter. In a dump, a socket is port 0.
bool is_rdma(const Nic& nic);
/// The switch nearest the CPU above a device, or the device itself if it has none.
PciIndex top_of(const Machine& machine, PciIndex pci);

/// Values of an override that deny what the machine knows for sure.
void find_contradictions(const Machine& system, const Machine& overlaid, Findings& findings);
/// Attributes that an override lacks, and that RCCL would not fill in.
void find_unfilled(const Machine& file, const Machine& overlaid, Findings& findings);
/// Fills in the report's rings, and its findings about what the override costs.
void weigh_override(const Machine& system, const Machine& overlaid, const Settings& settings,
                    std::span<const int> host_counts, OverrideReport& report);

}  // namespace xtopo
