// Finds cabling faults. No file says how a network was meant to be built, so each host and switch
// is compared with similar ones.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "network/network.hpp"
#include "network/switch_groups.hpp"
#include "xtopo/finding.hpp"

namespace xtopo {

/// The `where` of each finding is its host's or switch's name.
struct CablingFindings {
  std::vector<Findings> hosts;  ///< An entry for each name that was given.
  Findings switches;            ///< About the switches above those hosts.
};

/// Finds slow links, missing links, and ports cabled to another rail's leaf. The whole network
/// determines what is usual, but only faults that affect the named hosts are reported. A network
/// that lists no cables has no findings.
CablingFindings check_cabling(const Network& network, std::span<const std::string> names);

/// The two halves of check_cabling. Each checks the whole network.
ByNetworkHost<Findings> check_host_ports(const Network& network, const SwitchGroups& groups);
BySwitch<Findings> check_uplinks(const Network& network, const SwitchGroups& groups);

/// Formats a rate in the unit that cables are sold in, such as "400 Gb/s".
std::string cable_rate(Bandwidth rate);

}  // namespace xtopo
