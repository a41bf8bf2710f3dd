// The trees are built group by group, from the top down. The members of a group (its smaller
// groups, or its hosts) form a binary heap. To the level above, a group looks like a single host:
// it has one root, and takes up to two children from outside, its "guests", which it hangs near its
// root. So a group is connected within itself, and a step between groups costs a few hops.
//
// Tree 0 fills each heap from the first member, and tree 1 from the last. A group has at most two
// guests in the two trees together, so the fillings do not overlap: no host has more than two
// children in all, and at most one host of a leaf has a child in both trees.
#include "job/host_order.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace xtopo {
namespace {

GroupLabels labels_of(std::span<const NetworkAddress> addresses) {
  GroupLabels labels(NetworkAddress().switches.size());
  for (std::size_t level = 0; level < labels.size(); ++level)
    labels[level] = transformed(addresses, [&](const auto& host) { return host.switches[level]; });
  return labels;
}

/// Where each name of `address` ends. Slurm does not escape the dots in a name such as
/// "switch.1.2", so with `join_numbers` a dot before a digit or a range is part of the name.
std::vector<std::size_t> name_ends(std::string_view address, bool join_numbers) {
  std::vector<std::size_t> ends;
  for (std::size_t at = 0; at < address.size(); ++at) {
    if (address[at] != '.') continue;
    const bool before_number = address.substr(at + 1, 1).find_first_of("0123456789[") == 0;
    if (!join_numbers || !before_number) ends.push_back(at);
  }
  ends.push_back(address.size());
  return ends;
}

}  // namespace

HostOrder::HostOrder(int hosts) : HostOrder(Nesting(hosts, {})) {}

HostOrder::HostOrder(std::span<const NetworkAddress> addresses)
    : HostOrder(Nesting(static_cast<int>(addresses.size()), labels_of(addresses))) {}

HostOrder::HostOrder(const Nesting& nesting) : order_(nesting.order()), positions_(order_.size()) {
  for (int at = 0; at < hosts(); ++at) positions_[order_[at]] = at;
  if (nesting.is_one_leaf()) return;
  for (const int which : {0, 1}) {
    trees_.at(which).resize(order_.size());
    link(nesting, which, nesting.all(), 0, {kNoHost, kNoHost});
  }
}

/// Links the members of `group`, which are groups of `level`, and attaches `guests` as children.
void HostOrder::link(const Nesting& nesting, int which, Stretch group, int level, Children guests) {
  if (group.size() == 1) {
    std::vector<TreeLinks>& links = trees_.at(which);
    const int host = order_[group.begin];
    links[host].children = guests;
    for (const int child : guests) {
      if (child != kNoHost) links[child].parent = host;
    }
    return;
  }

  std::vector<Stretch> members = nesting.split(group, level);
  if (which == 1) std::ranges::reverse(members);

  // Member i takes entries 2i and 2i + 1 as its own guests. A first guest is nearer to the root
  // than a second, so the group's guests go in those places.
  std::vector<int> heap;
  heap.reserve(2 * members.size());
  for (std::size_t i = 1; i < members.size(); ++i)
    heap.push_back(order_[which == 0 ? members[i].begin : members[i].end - 1]);
  if (guests[0] != kNoHost) heap.insert(heap.begin(), guests[0]);
  if (guests[1] != kNoHost) heap.insert(heap.begin() + (members.size() > 1 ? 2 : 1), guests[1]);
  heap.resize(2 * members.size(), kNoHost);

  for (std::size_t i = 0; i < members.size(); ++i)
    link(nesting, which, members[i], level + 1, {heap[2 * i], heap[2 * i + 1]});
}

TreeHosts HostOrder::tree(int host, int which) const {
  if (trees_.at(which).empty()) return double_binary_tree(hosts(), host, which);
  const TreeLinks& links = trees_.at(which).at(host);
  TreeHosts place;
  if (links.parent != kNoHost) place.parent = links.parent;
  for (const int child : links.children) {
    if (child != kNoHost) place.children.push_back(child);
  }
  return place;
}

NetworkAddress network_address(std::string_view address, std::string_view pattern) {
  address = trim(address);
  pattern = trim(pattern);
  std::vector<std::size_t> ends = name_ends(address, false);
  std::size_t switches = ends.size() - 1;
  if (!pattern.empty()) {
    const std::vector<std::string_view> kinds = split(pattern, '.');
    switches = std::min(ends.size(), kinds.size() - (kinds.back() == "node" ? 1 : 0));
    if (ends.size() > kinds.size()) {
      // Some name contains dots. Dots still left over after joining belong to the host's domain.
      std::vector<std::size_t> joined = name_ends(address, true);
      if (joined.size() >= kinds.size()) ends = std::move(joined);
    }
  }

  NetworkAddress result;
  if (switches == 0 || trim(address.substr(0, ends[switches - 1]), ".").empty()) return result;
  const std::size_t slots = result.switches.size();
  for (std::size_t slot = 0; slot < slots; ++slot) {
    // Each hash covers the whole path down to its switch. A short path repeats its leaf.
    const std::size_t depth =
        switches > slots ? switches - slots + slot : std::min(slot, switches - 1);
    const std::uint64_t hash = hash_text(address.substr(0, ends[depth]));
    result.switches.at(slot) = std::max(1U, static_cast<std::uint32_t>(hash ^ hash >> 32));
  }
  return result;
}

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
