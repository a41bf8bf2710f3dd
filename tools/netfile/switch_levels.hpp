#pragma once

#include "network/network.hpp"

namespace xtopo {

/// A scan does not say which switches are leaves, so this infers them. It sets each switch's level
/// to its distance from the nearest leaf, and returns the number of levels.
std::size_t assign_levels(Network& network);

}  // namespace xtopo
