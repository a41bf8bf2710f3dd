// From one host's channels to a rank's neighbours in the whole job.
#include "job/host_order.hpp"

#include <algorithm>

namespace xtopo {

Seat join_hosts(const HostOrder& order, int host, Rank rank,
                const std::function<HostPart(int host)>& part_of) {
  Seat seat;
  const HostPart own = part_of(host);
  const auto in_ring = std::ranges::find(own.ring, rank);
  const bool is_first = in_ring == own.ring.begin();
  const bool is_last = in_ring + 1 == own.ring.end();
  seat.previous = is_first ? part_of(order.previous(host)).ring.back() : in_ring[-1];
  seat.next = is_last ? part_of(order.next(host)).ring.front() : in_ring[1];
  if (is_first) seat.receive_nic = own.entry;
  if (is_last) seat.send_nic = own.exit;

  // In a balanced tree, the second rank serves the host's first child.
  const auto server_of = [](const HostPart& parent, bool is_first_child) {
    return parent.chain[is_first_child && parent.second_tree_nic ? 1 : 0];
  };
  const auto in_chain = std::ranges::find(own.chain, rank);
  if (rank == server_of(own, true)) seat.tree_nic = own.second_tree_nic;
  if (in_chain == own.chain.begin()) seat.tree_nic = own.tree_nic;
  for (const int which : {0, 1}) {
    TreeSeat& tree = seat.trees.at(which);
    const TreeHosts place = order.tree(host, which);
    if (in_chain + 1 != own.chain.end()) tree.children.push_back(in_chain[1]);
    for (const int child : place.children) {
      if (rank == server_of(own, child == place.children.front()))
        tree.children.push_back(part_of(child).chain.front());
    }
    if (in_chain != own.chain.begin()) {
      tree.parent = in_chain[-1];
    } else if (place.parent) {
      tree.parent = server_of(part_of(*place.parent),
                              order.tree(*place.parent, which).children.front() == host);
    }
  }
  return seat;
}

}  // namespace xtopo
