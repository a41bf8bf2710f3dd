// The bandwidth limits that the links between switches put on a job.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "network/network.hpp"

namespace xtopo {

enum class Traffic {
  ring,                 ///< Each host sends to the next, and each port keeps to its rail.
  all_to_all,           ///< Each port sends equally to every port of the other hosts.
  all_to_all_on_rails,  ///< The same under PXN: data changes rail inside the host that sends it.
};

/// The tightest limit on `traffic` among the hosts of `order`. It is an upper bound, which assumes
/// that routing spreads the load evenly. Empty if the network has no rates, or if no data passes
/// between switches. Hosts missing from the network are ignored.
std::optional<UplinkLimit> rate_uplinks(const Network& network, std::span<const std::string> order,
                                        Traffic traffic);

}  // namespace xtopo
