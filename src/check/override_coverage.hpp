#pragma once

#include "check/check.hpp"

namespace xtopo {

/// Fills in which devices are matched, stale and uncovered, and the findings about them.
void compare_devices(const Machine& system, const Machine& file, OverrideReport& report);

}  // namespace xtopo
