// The jobs that a split creates: the ranks of each, and each job's share of the links they share.
#pragma once

#include "exchange/rank_table.hpp"
#include "xtopo/plan.hpp"

namespace xtopo {

/// Gathers every rank's colour and key, and returns the ranks with this rank's colour in their new
/// order. The result is empty for a negative colour.
std::vector<Rank> ranks_of_colour(Exchange& exchange, int colour, int key);

/// Every rank calls this, and learns whether any of `ranks` passed true.
bool any_says(Exchange& exchange, std::span<const Rank> ranks, bool own);

/// Every rank of the parent calls this with the ranks of its own child, or with none. It calls
/// `set_up` with the child's Group. If that throws on one rank, this throws on all of the parent's.
void set_up_children(Exchange& parent, std::span<const Rank> ranks,
                     const std::function<void(Group)>& set_up);

/// The load, in GB/s, that a child job at full speed would put on each of the parent's links.
ByLink<double> demand_on(const Paths& parent, const Paths& child, const Plan& plan);

/// The capacities of the child's links, with each shared link divided among the jobs in proportion
/// to their demands. Empty if no capacity changes.
std::optional<ByLink<Bandwidth>> share_of_links(const Paths& parent, const Paths& child,
                                                const ByLink<double>& own,
                                                const ByLink<double>& all);

}  // namespace xtopo
