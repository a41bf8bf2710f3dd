// A plan as RCCL takes it: in a graph file, or in memory if RCCL links xtopo.
#pragma once

#include "xml/graph_file.hpp"
#include "xtopo/plan.hpp"
#include "xtopo/rccl_graph.hpp"

namespace xtopo {

/// For NCCL_GRAPH_FILE. Its rings are repeated until RCCL runs its usual number of channels.
/// Under NCCL_CROSS_NIC=0 they change rail inside a host only if RCCL can then keep every hop
/// between hosts on its rail. Otherwise the rings are planned again, which may throw NoRing.
GraphFile graph_file_of(const Paths& paths, const Plan& plan);

/// The rings or the trees of the host at `position` in the job.
RcclGraph linked_graph(const Paths& paths, Plan plan, int position, bool trees);

}  // namespace xtopo
