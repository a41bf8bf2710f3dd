// Rings and trees, with a bound on what any rings could deliver. docs/planning.md has the method.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "xtopo/paths.hpp"

#pragma GCC visibility push(default)
namespace xtopo {

/// One ring's or tree's way through a host. GPUs and NICs are indices in `Paths::machine()`.
struct Channel {
  std::vector<GpuIndex> gpus;          ///< Every GPU, in order. A tree's root comes first.
  std::optional<NicIndex> entry = {};  ///< The NICs, if the job has several hosts.
  std::optional<NicIndex> exit = {};
  bool operator==(const Channel&) const = default;
};

/// What a set of channels delivers if a collective splits its data evenly over them.
struct Rating {
  Bandwidth bandwidth;
  PathClass between_gpus = PathClass::loc;  ///< The worst class used.
  std::optional<PathClass> to_nics;
  /// Empty if the limit on hops that are not direct XGMI sets the rating, or no data moves.
  std::optional<LinkId> bottleneck;

  /// False for one whole GPU on one host, whose `bandwidth` is 0 and means nothing.
  [[nodiscard]] bool moves_data() const {
    return bottleneck || between_gpus != PathClass::loc || to_nics;
  }
};

/// No rings deliver more than this.
struct Bound {
  Bandwidth bandwidth;
  std::vector<LinkId> links;  ///< Those that set it.
  std::string reason;
};

/// Whether `delivered` is within 1% of `possible`, or above it.
constexpr bool is_near(Bandwidth delivered, Bandwidth possible) {
  return delivered.gb_per_s >= 0.99 * possible.gb_per_s;
}

/// How rings pass from one host to the next. The values are those of a graph file's `crossnic`.
enum class Crossing {
  none,      ///< Every ring leaves on the rail it entered by.
  unpaired,  ///< Some do not.
  mirrored,  ///< Channel 2k + 1 enters where channel 2k leaves, and the other way round.
};

struct Plan {
  int hosts = 1;
  std::vector<Channel> rings;      ///< On hosts 0, 2, 4, ...
  std::vector<Channel> odd_rings;  ///< On the others, where each enters by the NIC it last left.
  /// With an odd number of hosts, alternating would not bring a crossing ring back to its first
  /// rail.
  /// Then the last two hosts run these, which pass through a third. Otherwise they are empty.
  std::array<std::vector<Channel>, 2> closing_rings;
  Crossing crossing = Crossing::none;
  Rating ring_rating;  ///< What the job delivers: the rating of its slowest host's rings.
  Bound bound;
  bool optimal = false;  ///< Within 1% of the bound.
  std::vector<Channel> trees;
  /// A tree's second GPU serves one of the host's children, through the same NIC.
  bool balanced_trees = false;
  Rating tree_rating;
  Bandwidth tree_bound;  ///< No trees of this shape deliver more.
  Findings findings;     ///< Why it is not optimal, if it is not.

  [[nodiscard]] const std::vector<Channel>& rings_on(int host) const {
    if (!closing_rings[0].empty() && host >= hosts - 2) return closing_rings.at(host - (hosts - 2));
    return host % 2 == 0 ? rings : odd_rings;
  }
};

/// Thrown when a job has no ring, which is a fact about its hosts and not a fault in the input.
class NoRing : public Error {
 public:
  using Error::Error;
};

/// Plans for `paths.job().hosts` hosts like this one. The result depends on the wiring and the
/// settings alone: not on time, nor on how devices are numbered. Throws NoRing if there is no ring.
/// Throws Error if such hosts would form a pod: plan_job() plans those.
Plan make_plan(const Paths& paths);

/// Throws Error if there is no ring, or one does not visit every GPU once.
Rating rate_rings(const Paths& paths, std::span<const Channel> rings);

/// A rank's place in one of a channel's two trees, each of which carries half of its data.
struct TreeSeat {
  std::optional<Rank> parent;
  std::vector<Rank> children;
  bool operator==(const TreeSeat&) const = default;
};

/// A rank's place in one channel of the whole job.
struct Seat {
  Rank previous{};
  Rank next{};
  std::optional<Dev> receive_nic;  ///< Only if `previous` is on another host.
  std::optional<Dev> send_nic;     ///< Only if `next` is.
  std::array<TreeSeat, 2> trees;
  std::optional<Dev> tree_nic;  ///< Only for a rank that connects its host to the others.
  bool operator==(const Seat&) const = default;
};

}  // namespace xtopo
#pragma GCC visibility pop
