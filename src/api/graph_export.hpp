// A plan in the forms that stock RCCL takes.
#pragma once

#include "xml/graph_file.hpp"
#include "xtopo/plan.hpp"

namespace xtopo {

/// For NCCL_GRAPH_FILE. Its rings are repeated until RCCL runs its usual number of channels.
GraphFile graph_file_of(const Paths& paths, const Plan& plan);

/// For NCCL_RINGS. Throws Error if RCCL would drop or misread the string.
std::string rings_string(const Paths& paths, const Plan& plan);

/// Throws Error if RCCL would know the plan's NICs by other numbers, because it merges them.
void require_unmerged_nics(const Paths& paths, const Plan& plan);

/// What a user should know before setting `setting` to the plan.
Findings export_advice(const Paths& paths, const Plan& plan, std::string_view setting);

}  // namespace xtopo
