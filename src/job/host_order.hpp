// The ring and the two trees that join the hosts of a job, fitted to the switches between them.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include "job/nesting.hpp"
#include "plan/trees.hpp"
#include "xtopo/plan.hpp"

namespace xtopo {

/// A host's place among the switches, in a form that is small enough for every rank to send.
struct NetworkAddress {
  /// Hashes of the switches above the host, with the leaf last. With more than four levels, the
  /// first hash covers all the upper switches. All are zero if the location is unknown. Any value
  /// is valid, so an address received from another rank needs no validation.
  std::array<std::uint32_t, 4> switches = {};

  bool operator==(const NetworkAddress&) const = default;
};
static_assert(sizeof(NetworkAddress) == 16 && std::is_trivially_copyable_v<NetworkAddress>);

/// Reads an address in the form of SLURM_TOPOLOGY_ADDR: the switches from the top down and then the
/// host, as in "core.spine2.leaf7.node12". `pattern` is SLURM_TOPOLOGY_ADDR_PATTERN, as in
/// "switch.switch.switch.node". Without one, every name but the last is taken for a switch.
NetworkAddress network_address(std::string_view address, std::string_view pattern = {});

/// The ring and each tree enter every leaf switch, and every group of switches above it, once.
/// If all hosts have one address, or none has any, the ring is 0, 1, 2... and the trees are those
/// of double_binary_tree.
class HostOrder {
 public:
  /// For hosts with no addresses.
  explicit HostOrder(int hosts);
  /// `addresses` has an entry for each host.
  explicit HostOrder(std::span<const NetworkAddress> addresses);
  explicit HostOrder(const Nesting& nesting);

  [[nodiscard]] int hosts() const { return static_cast<int>(order_.size()); }
  /// The hosts in the order of the ring.
  [[nodiscard]] const std::vector<int>& order() const { return order_; }
  [[nodiscard]] int position(int host) const { return positions_.at(host); }
  [[nodiscard]] int next(int host) const { return order_[(position(host) + 1) % hosts()]; }
  [[nodiscard]] int previous(int host) const {
    return order_[(position(host) + hosts() - 1) % hosts()];
  }
  /// A host's parent and children in tree 0 or 1. It has at most two children.
  [[nodiscard]] TreeHosts tree(int host, int which) const;

 private:
  static constexpr int kNoHost = -1;
  using Children = std::array<int, 2>;
  struct TreeLinks {
    int parent = kNoHost;
    Children children = {kNoHost, kNoHost};
  };

  void link(const Nesting& nesting, int which, Stretch group, int level, Children guests);

  std::vector<int> order_;
  std::vector<int> positions_;
  std::array<std::vector<TreeLinks>, 2> trees_;  ///< By host. Empty if all share a leaf.
};

/// One host's part in a channel of the whole job.
struct HostPart {
  std::vector<Rank> ring;
  std::vector<Rank> chain;  ///< The host's part of the tree, starting at its root.
  std::optional<Dev> entry = {};
  std::optional<Dev> exit = {};
  std::optional<Dev> tree_nic = {};
  std::optional<Dev> second_tree_nic = {};  ///< The second rank's NIC, in a balanced tree.
};

/// The ring and tree neighbours of a rank on `host`, in a job whose hosts may differ. `part_of` is
/// called only for that host and the hosts adjacent to it.
Seat join_hosts(const HostOrder& order, int host, Rank rank,
                const std::function<HostPart(int host)>& part_of);

}  // namespace xtopo
