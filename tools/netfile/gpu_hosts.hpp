// Tells a scan's GPU hosts from its fabric managers, login nodes and storage servers.
#pragma once

#include <string>
#include <vector>

#include "network/network.hpp"
#include "xtopo/finding.hpp"
#include "xtopo/machine.hpp"

namespace xtopo {

/// Removes from `names` the hosts whose cables show that they are not like `machine`, and adds a
/// note about them to `findings`. A host that has only lost some cables stays.
void keep_gpu_hosts(const Network& network, const Machine& machine, std::vector<std::string>& names,
                    Findings& findings);

}  // namespace xtopo
