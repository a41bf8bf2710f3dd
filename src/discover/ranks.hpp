#pragma once

#include "discover/discover.hpp"
#include "discover/kfd.hpp"

namespace xtopo {

/// Ranks the GPUs in HIP's order, and leaves those that HIP does not show without a rank. Without
/// a report, works out what HIP would say.
void assign_ranks(Sysfs& sysfs, const Kfd& kfd, const Settings& settings,
                  const std::optional<HipReport>& hip, Machine& machine);

}  // namespace xtopo
