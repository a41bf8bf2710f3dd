// Point-to-point traffic: each rank's peers in each round, and the route to a peer.
#pragma once

#include <mutex>
#include "exchange/joined_plan.hpp"

namespace xtopo {

/// Throws std::out_of_range if there is no such rank or round.
Round round_of(const JoinedPlan& job, Rank rank, int round);

/// The rank in the middle of a two-hop XGMI path. Empty for any other path.
std::optional<Rank> relay_on(const Paths& paths, const Path& path);

/// The routes of one domain's ranks. A sender's routes are worked out when the first of them is
/// asked for, by whichever thread asks.
class RouteTable {
 public:
  explicit RouteTable(std::size_t members) : senders_(members) {}

  /// `paths` describes the domain. Throws NotLocal if neither rank is in it.
  [[nodiscard]] Route route(const JoinedPlan& job, const Paths& paths, Rank from, Rank to,
                            std::size_t channel) const;

 private:
  using RoutesToPort = std::pair<Endpoint, std::vector<Route>>;
  struct Sender {
    std::once_flag is_filled;
    std::vector<Route> to_members;
    /// For each port at which some rank receives, the routes that channels take in turn.
    std::vector<RoutesToPort> to_ports;
  };

  const Sender& sender(const JoinedPlan& job, const Paths& paths, Rank from) const;

  mutable std::vector<Sender> senders_;
};

}  // namespace xtopo
