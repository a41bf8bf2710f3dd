// Checks that the seats of all ranks, for one channel, fit together.
#pragma once

#include "xtopo/plan.hpp"

namespace xtopo {

/// Follows the ring once round, and returns how often the NIC's number changed between hosts.
int check_ring(const std::vector<Seat>& seats);
void check_tree(const std::vector<Seat>& seats, int which);

}  // namespace xtopo
