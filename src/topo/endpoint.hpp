#pragma once

#include "xtopo/endpoint.hpp"

namespace xtopo {

ByNic<Endpoint> endpoints_of(const Machine& machine);

/// What ranks tell each other of a port. It is equal for ports that are on_one_rail(), and for two
/// others once in 65,536 times.
using RailTag = std::uint16_t;
RailTag rail_tag(const Endpoint& endpoint);

}  // namespace xtopo
