#pragma once

#include <vector>

#include "xtopo/paths.hpp"

namespace xtopo {

/// The NICs that rings may use.
std::vector<NicIndex> usable_nics(const Paths& paths);

}  // namespace xtopo
