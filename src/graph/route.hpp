// The best way between two nodes by the wiring alone. Settings and rules come later, in Policy.
#pragma once

#include "xtopo/paths.hpp"

namespace xtopo {

/// Between two GPUs over their own links: direct, through a fabric, or relayed by a third GPU.
Path route_between_gpus(const Graph& graph, NodeId from, NodeId to, bool may_relay);

/// Whether a switch port that redirects peer traffic makes a route go through the CPU.
enum class Acs { obey, ignore };

/// Through switches and CPUs.
Path route_through_host(const Graph& graph, NodeId from, NodeId to, Acs acs = Acs::obey);

/// The same, but by way of a CPU even if a switch would do.
Path route_through_cpu(const Graph& graph, NodeId from, NodeId to);

}  // namespace xtopo
