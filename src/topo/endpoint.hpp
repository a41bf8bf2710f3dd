#pragma once

#include "xtopo/endpoint.hpp"

namespace xtopo {

/// What a port's rail is known by: "rail 3", or else a name that like hosts share.
std::string rail_name(const Machine& machine, const Nic& nic);

ByNic<Endpoint> endpoints_of(const Machine& machine);

}  // namespace xtopo
