// Looking up hosts in a network.
#pragma once

#include <span>

#include "xtopo/network.hpp"

namespace xtopo {

std::vector<std::string> host_names(const Network& network);

/// A host's name without its digits: "gpu-" for "gpu3-12".
std::string name_pattern(std::string name);

/// Looks up each name. If there is no exact match, case and domain are ignored, provided that only
/// one host then matches. Each call indexes the network, so look up all the names in one call.
std::vector<std::optional<NetworkHostIndex>> find_hosts(const Network& network,
                                                        std::span<const std::string> names);

/// The total rate of a host's ports, if every port's rate is known.
std::optional<Bandwidth> line_rate(const Network::Host& host);
/// The same for each named host.
std::vector<std::optional<Bandwidth>> line_rates(const Network& network,
                                                 std::span<const std::string> names);

}  // namespace xtopo
