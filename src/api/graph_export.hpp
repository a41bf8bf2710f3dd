// A plan in the forms that stock RCCL takes.
#pragma once

#include "xml/graph_file.hpp"
#include "xtopo/plan.hpp"

namespace xtopo {

/// For NCCL_GRAPH_FILE.
GraphFile graph_file_of(const Paths& paths, const Plan& plan);
/// For NCCL_RINGS. Throws Error for a pod, since the string has no way to name a host.
std::string rings_string(const Paths& paths, const Plan& plan);
/// A warning if RCCL may number the NICs of a plan differently.
Findings numbering_caveats(const Paths& paths, const Plan& plan);

}  // namespace xtopo
