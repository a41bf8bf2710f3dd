#pragma once

#include "topo/wiring.hpp"
#include "xtopo/graph.hpp"

namespace xtopo {

/// Self-links, dangling targets, wrong target classes, and links that the far end does not return.
Findings find_link_faults(const Machine& machine, const GpuDirectory& directory,
                          const Graph& graph);

}  // namespace xtopo
