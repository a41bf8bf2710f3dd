#pragma once

#include <vector>

#include "xtopo/paths.hpp"

namespace xtopo {

/// The NICs that rings may use: those within PXB of a GPU; and a GPU's widest, then nearest, if its
/// port is faster than each of those on the GPU's NUMA node. That leaves out front-end NICs, which
/// hang off the CPU and are on another network. All have one link layer, the one with the most
/// capacity, and no two share a port.
std::vector<NicIndex> usable_nics(const Paths& paths);

/// The same, but of every link layer.
std::vector<NicIndex> candidate_nics(const Paths& paths);
/// Those of `nics` that have the link layer with the most capacity.
std::vector<NicIndex> of_one_link_layer(const Paths& paths, std::vector<NicIndex> nics);

}  // namespace xtopo
