#include "job/seat_table.hpp"

#include <algorithm>
#include <bitset>
#include <limits>
#include <stdexcept>

#include "base/finding_ids.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "topo/device_name.hpp"

namespace xtopo {
namespace {

using Small = std::uint16_t;
constexpr Small kNoNic = 0xffff;
static_assert(kMaxGpus < kNoNic && kMaxChannels <= 0x100);

/// A record starts with its domain's figures. It has no padding, so every byte sent is set.
struct Figures {
  std::uint64_t plan_hash = 0;
  Bandwidth rings;
  Bandwidth bound;
  Bandwidth trees;
  std::uint32_t between_gpus = 0;
  std::uint32_t to_nics = 0;
};

/// Ranks of a domain have the same machine, so their indices mean the same.
std::uint64_t hash_of(const Plan& plan) {
  std::vector<std::uint32_t> numbers;
  for (const std::vector<Channel>* channels : {&plan.rings, &plan.odd_rings, &plan.trees}) {
    for (const Channel& channel : *channels) {
      for (const GpuIndex gpu : channel.gpus) numbers.push_back(static_cast<std::uint32_t>(gpu));
      for (const std::optional<NicIndex> nic : {channel.entry, channel.exit})
        numbers.push_back(nic ? static_cast<std::uint32_t>(*nic) : kNoNic);
    }
  }
  return hash_bytes(std::as_bytes(std::span(numbers)));
}

bool makes_sense(const Figures& figures) {
  return figures.rings >= Bandwidth{} && figures.rings <= figures.bound &&
         figures.trees >= Bandwidth{} &&
         std::max(figures.between_gpus, figures.to_nics) <= static_cast<unsigned>(PathClass::sys);
}

std::optional<Dev> dev_in(Small nic) {
  return nic == kNoNic ? std::nullopt : std::optional(Dev{nic});
}

}  // namespace

struct SeatTable::Position {
  Small in_ring = 0;
  Small in_chain = 0;
  Small entry = kNoNic;
  Small exit = kNoNic;
  Small tree_nic = kNoNic;
  RailTag entry_rail = 0;
  RailTag exit_rail = 0;
  RailTag tree_rail = 0;
};

std::size_t SeatTable::record_size(std::size_t channels) {
  return sizeof(Figures) + channels * sizeof(Position);
}

std::vector<std::byte> SeatTable::record(const Paths& paths, const Plan& plan, int domain,
                                         GpuIndex gpu) {
  const Machine& machine = paths.machine();
  const auto index_in = [&](const Channel& channel) {
    return static_cast<Small>(std::ranges::find(channel.gpus, gpu) - channel.gpus.begin());
  };
  const auto dev = [&](std::optional<NicIndex> nic) {
    const std::optional<Dev> own =
        nic ? dev_for(machine.nics[*nic], machine.gpus[gpu].rank) : std::nullopt;
    if (own >= Dev{kNoNic})
      throw Error(name_of(machine, machine.nics[*nic]), cat("its dev must be below ", kNoNic));
    return own ? static_cast<Small>(*own) : kNoNic;
  };
  const auto rail = [&](std::optional<NicIndex> nic) {
    return nic ? rail_tag(paths.graph().endpoints[*nic]) : RailTag{0};
  };

  std::vector<std::byte> bytes(record_size(plan.rings.size()));
  const Rating& rating = plan.ring_rating;
  const Figures figures{hash_of(plan),
                        rating.bandwidth,
                        plan.bound.bandwidth,
                        plan.tree_rating.bandwidth,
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

SeatTable::SeatTable(RankTable ranks, Rows records, std::size_t channels)
    : ranks_(std::move(ranks)), records_(std::move(records)) {
  summary_.channels = static_cast<int>(channels);
  for (int domain = 0; domain < ranks_.domains(); ++domain) validate(domain);
  summarise();
  align_rails();
}

void SeatTable::validate(int domain) const {
  const std::vector<Rank>& members = ranks_.members(domain);
  const auto figures_of = [&](Rank rank) {
    return records_.get<Figures>(number(rank), sizeof(RecordHeader));
  };
  for (const Rank member : members) {
    if (!makes_sense(figures_of(member))) throw_bad_record(member, "rating");
    if (figures_of(member).plan_hash != figures_of(members.front()).plan_hash)
      throw Error(
          cat("ranks ", members.front(), " and ", member),
          "they have different plans for one host or pod; give them the same build of xtopo");
  }
  // In each ring and chain, the members must take every position once.
  std::bitset<kMaxGpus> in_ring;
  std::bitset<kMaxGpus> in_chain;
  for (int channel = 0; channel < summary_.channels; ++channel) {
    in_ring.reset();
    in_chain.reset();
    for (const Rank member : members) {
      const Position own = position(member, channel);
      if (std::max(own.in_ring, own.in_chain) >= members.size() || in_ring[own.in_ring] ||
          in_chain[own.in_chain])
        throw_bad_record(member, "place in the channels");
      in_ring[own.in_ring] = in_chain[own.in_chain] = true;
    }
  }
}

void SeatTable::summarise() {
  summary_.ranks = ranks_.ranks();
  summary_.hosts = ranks_.hosts();
  summary_.domains = ranks_.domains();
  summary_.rings = summary_.bound = summary_.trees = {std::numeric_limits<double>::infinity()};
  for (int domain = 0; domain < ranks_.domains(); ++domain) {
    const auto figures =
        records_.get<Figures>(number(ranks_.members(domain).front()), sizeof(RecordHeader));
    summary_.rings = std::min(summary_.rings, figures.rings);
    summary_.bound = std::min(summary_.bound, figures.bound);
    summary_.trees = std::min(summary_.trees, figures.trees);
    summary_.between_gpus =
        std::max(summary_.between_gpus, static_cast<PathClass>(figures.between_gpus));
    summary_.to_nics = std::max(summary_.to_nics, static_cast<PathClass>(figures.to_nics));
  }
}

/// Orders each domain's channels so that as many as possible enter on the rail by which they left
/// the domain before. Like hosts keep the order that they have.
void SeatTable::align_rails() {
  const auto channels = static_cast<std::size_t>(summary_.channels);
  const auto rails = [&](int domain, RailTag Position::* which) {
    std::vector<RailTag> all(channels);
    for (std::size_t own = 0; own < channels; ++own)
      all[own] = position(ranks_.members(domain).front(), own).*which;
    return all;
  };
  const std::vector<RailTag> first_entries = rails(0, &Position::entry_rail);
  const std::vector<RailTag> first_trees = rails(0, &Position::tree_rail);
  std::vector<RailTag> arriving = first_entries;
  own_channels_.reserve(ranks_.domains() * channels);
  for (int domain = 0; domain < ranks_.domains(); ++domain) {
    const RailMatch rings = match_rails(arriving, rails(domain, &Position::entry_rail));
    const RailMatch trees = match_rails(first_trees, rails(domain, &Position::tree_rail));
    if (!first_rail_change_ && !(rings.perfect && trees.perfect)) first_rail_change_ = domain;
    const std::vector<RailTag> exits = rails(domain, &Position::exit_rail);
    for (std::size_t channel = 0; channel < channels; ++channel) {
      arriving[channel] = exits[rings.order[channel]];
      own_channels_.push_back({static_cast<std::uint8_t>(rings.order[channel]),
                               static_cast<std::uint8_t>(trees.order[channel])});
    }
  }
  if (!first_rail_change_ && arriving != first_entries) first_rail_change_ = 0;
}

SeatTable::Position SeatTable::position(Rank rank, std::size_t own_channel) const {
  return records_.get<Position>(number(rank), sizeof(RecordHeader) + record_size(own_channel));
}

HostPart SeatTable::part(int domain, std::size_t channel) const {
  const auto channels = static_cast<std::size_t>(summary_.channels);
  if (channel >= channels)
    throw std::out_of_range(cat("the job has ", count_of(channels, "channel")));
  const OwnChannels own = own_channels_[domain * channels + channel];
  const std::vector<Rank>& members = ranks_.members(domain);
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

Seat SeatTable::seat(Rank rank, std::size_t channel) const {
  return join_hosts(ranks_.domains(), ranks_.domain_of(rank), rank,
                    [&](int domain) { return part(domain, channel); });
}

std::vector<Rank> SeatTable::ring(std::size_t channel) const {
  std::vector<Rank> ring;
  ring.reserve(ranks_.ranks());
  for (int domain = 0; domain < ranks_.domains(); ++domain) {
    const HostPart own = part(domain, channel);
    ring.insert(ring.end(), own.ring.begin(), own.ring.end());
  }
  return ring;
}

Findings rail_changes(const SeatTable& seats, const Settings& settings) {
  const std::optional<int> domain = seats.first_rail_change();
  if (!domain) return {};
  return {{"rails-cross", settings.cross_nic == 0 ? Severity::warning : Severity::note,
           cat("rank ", seats.ranks().members(*domain).front()),
           "some rings or trees reach this rank's host on another rail than they set out on",
           "if rails are not connected to each other, set NCCL_CROSS_NIC=0, and give every host "
           "the same GPUs and NICs"}};
}

}  // namespace xtopo
