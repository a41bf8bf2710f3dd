// The part of one domain's plan that other hosts need. It names no rank, address or host, so
// identical hosts encode it to the same bytes.
#pragma once

#include <array>
#include <cstdint>

#include "predict/traffic_ratings.hpp"
#include "rccl/rccl_channels.hpp"
#include "xtopo/group.hpp"

namespace xtopo {

/// A rank's position among those of its domain, in ascending order.
using Member = std::uint16_t;

struct MemberPort {
  Dev dev{};  ///< The port's dev number, as this member sees it.
  Endpoint endpoint;
};

/// A port that a member may use for traffic outside rings and trees.
struct OwnPort : MemberPort {
  /// The class of the path to the member, or LOC for the ports that the member prefers.
  PathClass distance = PathClass::loc;
};

/// The part of a ring, or the chain of a tree, that lies within the domain.
struct ChannelSegment {
  std::vector<Member> members;
  std::optional<MemberPort> entry;  ///< The first member's port.
  /// The last member's port in a ring, or the second member's port in a balanced tree.
  std::optional<MemberPort> exit;
};

struct DomainPlan {
  /// Four variants, each indexed by channel: for even hosts, for odd hosts, and the two
  /// Plan::closing_rings, which may be empty.
  std::array<std::vector<ChannelSegment>, 4> rings;
  std::vector<ChannelSegment> trees;
  /// For each member, every port that it sees, in order of distance.
  std::vector<std::vector<OwnPort>> own_ports;
  bool keeps_rails = false;    ///< NCCL_CROSS_NIC is 0.
  std::vector<Member> by_gpu;  ///< The members, with the partitions of each GPU together.
  Member partitions = 1;       ///< Partitions per GPU, or 1 if the GPUs differ.

  GraphSummary ring_figures;
  GraphSummary tree_figures;
  TrafficRatings ratings;
  Bandwidth network;
  P2pChannels p2p;
  std::uint64_t cpu_kind = 0;  ///< A hash of the architecture and vendor.
};

/// `most_channels` caps the channels to run.
DomainPlan describe_plan(const Paths& paths, const Plan& plan, std::size_t most_channels);

/// Whether every segment visits each of the `members` exactly once, and the figures are in range.
bool is_valid(const DomainPlan& plan, std::size_t members);

}  // namespace xtopo
