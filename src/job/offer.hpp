// What each kind of domain tells the others, so that they can agree on their channels.
#pragma once

#include <functional>

#include "plan/rails.hpp"

namespace xtopo {

struct HostOffer {
  struct Port {
    Endpoint endpoint;
    Bandwidth capacity;

    bool operator==(const Port&) const = default;
  };

  Bandwidth bandwidth;  ///< What the job would deliver if all its domains were like this one.
  RailPattern own;      ///< The rails that it would then use.
  std::vector<Port> ports;
  std::uint32_t least_channels = 1;
  std::uint32_t most_channels = 1;
  int cross_nic = 2;
  bool follows_graph_file = false;  ///< It cannot plan again.

  /// What its ports on this rail carry, or with `whole_network`, all that can talk to the rail.
  [[nodiscard]] Bandwidth capacity_to(const Endpoint& rail, bool whole_network = false) const;
  bool operator==(const HostOffer&) const = default;
};

/// `most_channels` is a limit besides those of the settings.
HostOffer make_offer(const Paths& paths, const Plan& own, bool follows_graph_file,
                     std::size_t most_channels);

/// Whether any domain has NCCL_CROSS_NIC=0, which then holds for the whole job.
bool must_keep_to_rails(std::span<const HostOffer> offers);

/// Throws NoRing if the domains have no network in common, or must keep to rails and have none in
/// common. `name_of` gives the name of the domain that made an offer.
void require_common_network(std::span<const HostOffer> offers,
                            const std::function<std::string(std::size_t)>& name_of);

/// Adds a note to the plan for each reason why it leaves NICs out. `agreed` is the pattern that the
/// plan follows, if the job's domains differ.
void note_unused_nics(const Paths& paths, Plan& plan, const RailPattern* agreed = nullptr);

}  // namespace xtopo
