#pragma once

#include "xtopo/endpoint.hpp"

namespace xtopo {

ByNic<Endpoint> endpoints_of(const Machine& machine);

}  // namespace xtopo
