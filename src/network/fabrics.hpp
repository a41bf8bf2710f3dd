// Finds the parts of a network that no switch joins.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "network/network.hpp"
#include "xtopo/finding.hpp"

namespace xtopo {

/// The fabric of each named host, as one of that fabric's switches. It is empty for a host that the
/// network lacks. Separate rails of the same hosts are one fabric, and so are all of Slurm's blocks
/// or rings.
std::vector<std::optional<SwitchIndex>> fabrics_of(const Network& network,
                                                   std::span<const std::string> names);

/// A warning if a job of the named hosts would span fabrics that have no switch in common.
Findings check_fabrics(const Network& network, std::span<const std::string> names);

}  // namespace xtopo
