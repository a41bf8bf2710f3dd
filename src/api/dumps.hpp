// NCCL_TOPO_DUMP_FILE and NCCL_GRAPH_DUMP_FILE. A dump is an aid to debugging, so one that cannot
// be written gives a finding and does not stop the job.
#pragma once

#include "api/local_view.hpp"

namespace xtopo {

/// Each does nothing unless its variable is set, and `rank` is the one that is to write it.
Findings dump_topology(const LocalView& local, Rank rank, const Paths& paths);
Findings dump_graphs(const LocalView& local, Rank rank, const Paths& paths, const Plan& plan);

}  // namespace xtopo
