// A rule is a function that looks at one thing. It adds findings, or suspects for weigh() to judge.
// To add one, declare it here, list it in judge_host.cpp, and give it a row in docs/checks.md.
#pragma once

#include "judge/suspect.hpp"
#include "judge/wording.hpp"
#include "topo/finding_ids.hpp"

namespace xtopo {

struct CheckInput {
  const Survey& host;
  const Paths& paths;  ///< Of the host as the job sees it.
  const Health& health;
  const JudgeOptions& options;
  bool expects_xgmi = false;  ///< The same GPUs are linked on the job's other hosts.

  /// Whether any of the jobs that are judged needs the network.
  [[nodiscard]] bool may_span() const { return paths.job().hosts > 1 || !options.hosts; }
};

// missing_links.cpp
void missing_links(const CheckInput& input, Suspects& suspects);

// assumed_values.cpp
void assumed_values(const CheckInput& input, Findings& findings);

// gpu_rules.cpp
void unstarted_gpus(const CheckInput& input, Suspects& suspects);
void unlinked_partitions(const CheckInput& input, Findings& findings);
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

// rccl_rules.cpp
void unheeded_settings(const CheckInput& input, Findings& findings);
void stock_rccl_limits(const CheckInput& input, Findings& findings);

// fabric_rules.cpp
void fabric_faults(const CheckInput& input, Suspects& suspects);

// runtime_rules.cpp
void unusable_gpus(const CheckInput& input, Findings& findings);
void missing_atomics(const CheckInput& input, Findings& findings);
void kernel_settings(const CheckInput& input, Findings& findings);
void roce_addresses(const CheckInput& input, Findings& findings);
void slow_xgmi(const CheckInput& input, Findings& findings);

// expectations.cpp
void unexpected_counts(const CheckInput& input, Findings& findings);

/// Null if sysfs does not have the device.
const PciHealth* health_of(const CheckInput& input, PciAddress address);

/// Whether a GPU has GPUDirect with any NIC.
bool has_gpudirect(const Paths& paths, GpuIndex gpu, Direction direction);
/// Gives GPUDirect to every GPU and RDMA port, or takes it from them all.
void set_gpudirect(Machine& machine, bool supported);
/// Whether it is a port of an RDMA adapter. In a dump, a socket is port 0.
bool is_rdma(const Nic& nic);
/// The switch nearest the CPU above a device, or the device itself if it has none.
PciIndex top_of(const Machine& machine, PciIndex pci);

/// Compares an override with the machine, and rates jobs of each of `host_counts` with and without
/// it.
OverrideReport check_override(const Machine& system, const Machine& file, const Settings& settings,
                              std::span<const int> host_counts);

/// Fills in which devices are matched, stale and uncovered, and the findings about them.
void compare_devices(const Machine& system, const Machine& file, OverrideReport& report);

/// Values of an override that deny what the machine knows for sure.
void find_contradictions(const Machine& system, const Machine& overlaid, Findings& findings);
}  // namespace xtopo
