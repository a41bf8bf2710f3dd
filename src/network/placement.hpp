// Which hosts a job should run on, and in what order. An empty Network stands for no network file.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "job/nesting.hpp"
#include "network/network.hpp"
#include "xtopo/finding.hpp"

namespace xtopo {

/// The named hosts, sorted by their switches.
Nesting nest_hosts(const Network& network, std::span<const std::string> names);

struct OrderedHosts {
  std::vector<int> order;  ///< Positions in the list of names.
  Findings findings;
};

/// An order in which a ring enters each leaf, and each group above it, once. Hosts that the network
/// does not know go last, with a finding. With no network, the order is unchanged.
OrderedHosts order_hosts(const Network& network, std::span<const std::string> names);

/// How many hops of a closed ring over `order` leave a leaf switch. In a rail-optimised network a
/// hop counts once, not once for each rail. Unknown hosts count as sharing a leaf of their own.
int leaf_crossings(const Network& network, std::span<const std::string> order);

/// Chooses `count` hosts, within one fabric if any has enough, so that the slowest is as fast as
/// possible, and then so that they span the fewest switches. `rates` has an entry for each name.
/// Hosts marked in `has_warning` are chosen only if the others are too few. Returns positions in
/// `names`, in ring order. Throws Error if `count` is not between 1 and the number of hosts.
std::vector<int> choose_hosts(const Network& network, std::span<const std::string> names,
                              std::span<const Bandwidth> rates, int count,
                              const std::vector<bool>& has_warning = {});

}  // namespace xtopo
