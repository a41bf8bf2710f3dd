#include "api/seating.hpp"

#include <algorithm>
#include <limits>
#include <stdexcept>

#include "topo/text.hpp"
#include "topo/tree.hpp"
#include "xtopo/limits.hpp"

namespace xtopo {
namespace {

using Small = std::uint16_t;
constexpr Small kNoNic = 0xffff;
static_assert(kMaxGpus < kNoNic && kMaxChannels <= 0x100);

/// A record starts with its domain's figures. It has no padding, so every byte sent is set.
struct Figures {
  Bandwidth rings;
  Bandwidth bound;
  Bandwidth trees;
  std::uint32_t between_gpus = 0;
  std::uint32_t to_nics = 0;
};

std::optional<Dev> dev_in(Small nic) {
  return nic == kNoNic ? std::nullopt : std::optional(Dev{nic});
}

}  // namespace

struct Seating::Position {
  Small in_ring = 0;
  Small in_chain = 0;
  Small entry = kNoNic;
  Small exit = kNoNic;
  Small tree_nic = kNoNic;
  Rail entry_rail = 0;
  Rail exit_rail = 0;
  Rail tree_rail = 0;
};

std::size_t Seating::record_size(std::size_t channels) {
  return sizeof(Figures) + channels * sizeof(Position);
}

std::vector<std::byte> Seating::record(const Paths& paths, const Plan& plan, int domain,
                                       std::size_t gpu) {
  const Machine& machine = paths.machine();
  const auto index_in = [&](const Channel& channel) {
    return static_cast<Small>(std::ranges::find(channel.gpus, gpu) - channel.gpus.begin());
  };
  const auto dev = [&](std::optional<std::size_t> nic) {
    const std::optional<Dev> own =
        nic ? dev_for(machine.nics[*nic], machine.gpus[gpu].rank) : std::nullopt;
    if (own >= Dev{kNoNic})
      throw Error(name_of(machine.nics[*nic]), cat("its dev must be below ", kNoNic));
    return own ? static_cast<Small>(*own) : kNoNic;
  };
  const auto rail = [&](std::optional<std::size_t> nic) {
    return nic ? rail_of(machine, machine.nics[*nic]) : Rail{0};
  };

  std::vector<std::byte> bytes(record_size(plan.rings.size()));
  const Rating& rating = plan.ring_rating;
  const Figures figures{rating.bandwidth, plan.bound.bandwidth, plan.tree_rating.bandwidth,
                        static_cast<std::uint32_t>(rating.between_gpus),
                        static_cast<std::uint32_t>(rating.to_nics.value_or(PathClass::loc))};
  std::memcpy(bytes.data(), &figures, sizeof figures);
  for (std::size_t channel = 0; channel < plan.rings.size(); ++channel) {
    const Channel& ring = plan.rings_on(domain)[channel];
    const Channel& chain = plan.trees[channel];
    const Position own{index_in(ring),   index_in(chain),  dev(ring.entry), dev(ring.exit),
                       dev(chain.entry), rail(ring.entry), rail(ring.exit), rail(chain.entry)};
    std::memcpy(&bytes[record_size(channel)], &own, sizeof own);
  }
  return bytes;
}

Seating::Seating(Roster roster, Rows records, std::size_t channels)
    : roster_(std::move(roster)), records_(std::move(records)) {
  summary_.channels = static_cast<int>(channels);
  summarise();
  align_rails();
}

void Seating::summarise() {
  summary_.ranks = roster_.ranks();
  summary_.hosts = roster_.hosts();
  summary_.domains = roster_.domains();
  summary_.rings = summary_.bound = summary_.trees = {std::numeric_limits<double>::infinity()};
  for (int domain = 0; domain < roster_.domains(); ++domain) {
    const auto figures =
        records_.get<Figures>(number(roster_.members(domain).front()), sizeof(Envelope));
    summary_.rings = std::min(summary_.rings, figures.rings);
    summary_.bound = std::min(summary_.bound, figures.bound);
    summary_.trees = std::min(summary_.trees, figures.trees);
    summary_.between_gpus =
        std::max(summary_.between_gpus, static_cast<PathClass>(figures.between_gpus));
    summary_.to_nics = std::max(summary_.to_nics, static_cast<PathClass>(figures.to_nics));
  }
}

/// Like hosts are aligned already. Any other runs its channels in the order that best meets the one
/// before.
void Seating::align_rails() {
  const auto channels = static_cast<std::size_t>(summary_.channels);
  const auto rails = [&](int domain, Rail Position::* which) {
    std::vector<Rail> all(channels);
    for (std::size_t own = 0; own < channels; ++own)
      all[own] = position(roster_.members(domain).front(), own).*which;
    return all;
  };
  const std::vector<Rail> first_entries = rails(0, &Position::entry_rail);
  const std::vector<Rail> first_trees = rails(0, &Position::tree_rail);
  std::vector<Rail> arriving = first_entries;
  own_channels_.reserve(roster_.domains() * channels);
  for (int domain = 0; domain < roster_.domains(); ++domain) {
    const RailMatch rings = match_rails(arriving, rails(domain, &Position::entry_rail));
    const RailMatch trees = match_rails(first_trees, rails(domain, &Position::tree_rail));
    if (!first_rail_change_ && !(rings.perfect && trees.perfect)) first_rail_change_ = domain;
    const std::vector<Rail> exits = rails(domain, &Position::exit_rail);
    for (std::size_t channel = 0; channel < channels; ++channel) {
      arriving[channel] = exits[rings.order[channel]];
      own_channels_.push_back({static_cast<std::uint8_t>(rings.order[channel]),
                               static_cast<std::uint8_t>(trees.order[channel])});
    }
  }
  if (!first_rail_change_ && arriving != first_entries) first_rail_change_ = 0;
}

Seating::Position Seating::position(Rank rank, std::size_t own_channel) const {
  return records_.get<Position>(number(rank), sizeof(Envelope) + record_size(own_channel));
}

HostPart Seating::part(int domain, std::size_t channel) const {
  const auto channels = static_cast<std::size_t>(summary_.channels);
  if (channel >= channels)
    throw std::out_of_range(cat("the job has ", count_of(channels, "channel")));
  const Own own = own_channels_[domain * channels + channel];
  const std::vector<Rank>& members = roster_.members(domain);
  HostPart part{members, members};
  for (const Rank member : members) {
    const Position ring = position(member, own.ring);
    const Position tree = position(member, own.tree);
    part.ring.at(ring.in_ring) = part.chain.at(tree.in_chain) = member;
    if (ring.in_ring == 0) part.entry = dev_in(ring.entry);
    if (ring.in_ring + 1U == members.size()) part.exit = dev_in(ring.exit);
    if (tree.in_chain == 0) part.tree_nic = dev_in(tree.tree_nic);
  }
  return part;
}

Seat Seating::seat(Rank rank, std::size_t channel) const {
  return join_hosts(roster_.domains(), roster_.domain_of(rank), rank,
                    [&](int domain) { return part(domain, channel); });
}

std::vector<Rank> Seating::ring(std::size_t channel) const {
  std::vector<Rank> ring;
  ring.reserve(roster_.ranks());
  for (int domain = 0; domain < roster_.domains(); ++domain) {
    const HostPart own = part(domain, channel);
    ring.insert(ring.end(), own.ring.begin(), own.ring.end());
  }
  return ring;
}

}  // namespace xtopo
