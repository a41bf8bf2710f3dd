// hwloc's view of the input's CPUs. Never that of the machine replaying it.
#pragma once

#include "input.hpp"

namespace xtopo::cli {

/// As hwloc's XML. Empty if the input has no CPU data.
std::optional<std::string> hwloc_view(const Input& input);
/// It has no cores if they are unknown.
CpuLayout cpu_layout_of(const Input& input);

}  // namespace xtopo::cli
