// Hosts whose GPUs share a UALoE fabric are one domain, and need no NIC to reach each other.
#pragma once
#include "xtopo/job.hpp"

namespace xtopo {

/// 0 if the GPU has no ready fabric, or the settings keep hosts apart.
PodKey pod_of(const std::optional<Fabric>& fabric, const Settings& settings);
/// A host is in a pod only if all its visible GPUs are. The dump of a whole pod is in none.
PodKey pod_of(const Machine& host, const Settings& settings);
/// How many hosts like this one fill a pod. The host must be in one.
int hosts_in_full_pod(const Machine& host);

/// One machine with the visible devices of all these hosts, which are ranked in this order.
Machine join_into_pod(std::span<const Machine* const> hosts);

}  // namespace xtopo
