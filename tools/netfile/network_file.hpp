// Reads the files that describe the network between hosts.
#pragma once

#include "network/network.hpp"
#include "xtopo/machine.hpp"

namespace xtopo {

/// Reads Slurm's topology.conf or topology.yaml, or the output of `scontrol show topology` or
/// `ibnetdiscover`. The contents decide which it is; `file` is only for messages. Throws Error if
/// the text is none of them, is malformed, or has no host.
Network read_network(std::string_view bytes, const std::string& file);

/// Whether decoded text has a line of one of those formats.
bool looks_like_network(std::string_view text);

/// Tells a scan's GPU hosts from its fabric managers, login nodes and storage servers.
/// Removes from `names` the hosts whose cables show that they are not like `machine`, and adds a
/// note about them to `findings`. A host that has only lost some cables stays.
void keep_gpu_hosts(const Network& network, const Machine& machine, std::vector<std::string>& names,
                    Findings& findings);

}  // namespace xtopo
