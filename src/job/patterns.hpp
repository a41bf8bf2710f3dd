// The rail patterns that unlike domains try. They follow from the offers and the proposals alone,
// whatever their order, so every rank arrives at the same ones.
#pragma once

#include "job/offer.hpp"
#include "plan/channels.hpp"

namespace xtopo {

/// The pattern that suits one domain best, given the rails that all the domains have. Every rank
/// gathers one from every other rank, so it is small and has a fixed size.
struct Proposal {
  Bandwidth bandwidth;
  std::size_t channels = 0;  ///< 0 if the domain proposes nothing.
  /// RailPattern's `first`, `second` and `last`, as positions among the common rails.
  std::array<std::array<std::uint8_t, kMostRingsBetweenHosts>, 3> rails = {};

  auto operator<=>(const Proposal&) const = default;
};

class PatternMaker {
 public:
  static constexpr std::size_t kMostPatterns = 6;

  /// The offers must have passed require_common_network(). Throws NoRing if their graph files
  /// conflict.
  PatternMaker(std::vector<HostOffer> offers, int domains);

  /// What the weakest domain delivers among its like. If hops may not change rail, it is at most
  /// what the rails carry, each at its slowest domain's rate.
  [[nodiscard]] Bandwidth target(bool crosses) const;
  /// Plans a domain as if each of its rails were as slow as on the rail's slowest domain.
  [[nodiscard]] Proposal propose(const Paths& paths) const;
  /// The likeliest come first. At most one pattern crosses, and none does under NCCL_CROSS_NIC=0.
  [[nodiscard]] std::vector<RailPattern> candidates(std::vector<Proposal> proposals) const;

 private:
  using Port = HostOffer::Port;

  [[nodiscard]] std::vector<Port> common(bool networks) const;
  [[nodiscard]] std::vector<std::size_t> multiples_of(std::size_t step) const;
  [[nodiscard]] RailPattern spread_over(std::span<const Port> rails, std::size_t channels,
                                        bool changes_rail) const;
  [[nodiscard]] RailPattern repeated(const Proposal& proposal) const;
  [[nodiscard]] RailPattern crossing() const;

  std::vector<HostOffer> offers_;  ///< Those that follow a graph file first, then the weakest.
  bool is_odd_;
  std::size_t least_channels_ = 1;
  std::size_t most_channels_ = 1;
  std::vector<Port> networks_;
  std::vector<Port> rails_;
};

}  // namespace xtopo
