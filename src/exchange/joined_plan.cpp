#include "exchange/joined_plan.hpp"

#include <algorithm>
#include <stdexcept>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "exchange/wire_format.hpp"
#include "job/agreement.hpp"
#include "predict/time_model.hpp"

namespace xtopo {
namespace {

std::vector<DomainPlan> read_plans(const RankTable& ranks, const SharedBytes& shared) {
  std::vector<DomainPlan> plans;
  for (const Rank sender : shared.senders) {
    const DomainPlan& plan = plans.emplace_back(decode_as<DomainPlan>(shared.bytes[plans.size()]));
    if (!is_valid(plan, ranks.members_with(sender).size()) ||
        plan.trees.size() != plans.front().trees.size())
      throw_bad_record(sender, "plan");
  }
  for (int domain = 0; domain < ranks.domains(); ++domain) {
    if (plans[shared.kind_of_domain[domain]].by_gpu.size() != ranks.members(domain).size())
      throw_bad_record(ranks.members(domain).front(), "plan");
  }
  return plans;
}

GraphSummary worst_of(std::span<const DomainPlan> plans, GraphSummary DomainPlan::* graph) {
  GraphSummary worst = plans.front().*graph;
  for (const DomainPlan& plan : plans) {
    const GraphSummary& own = plan.*graph;
    for (const auto figure : {&GraphSummary::bandwidth, &GraphSummary::bound, &GraphSummary::within,
                              &GraphSummary::between})
      worst.*figure = std::min(worst.*figure, own.*figure);
    worst.balanced = worst.balanced || own.balanced;
    worst.nic_latency_us = std::max(worst.nic_latency_us, own.nic_latency_us);
    worst.between_gpus = std::max(worst.between_gpus, own.between_gpus);
    worst.to_nics = std::max(worst.to_nics, own.to_nics);
  }
  return worst;
}

std::optional<Dev> dev_of(const std::optional<MemberPort>& port) {
  return port ? std::optional(port->dev) : std::nullopt;
}

}  // namespace

JoinedPlan::JoinedPlan(RankTable ranks, const SharedBytes& plans, std::span<const Bandwidth> alone)
    : ranks_(std::move(ranks)),
      order_(plans.addresses),
      kind_of_domain_(plans.kind_of_domain),
      plans_(read_plans(ranks_, plans)),
      ring_figures_(worst_of(plans_, &DomainPlan::ring_figures)),
      tree_figures_(worst_of(plans_, &DomainPlan::tree_figures)),
      predictor_(std::make_shared<TimeModel>(slowest_of(transformed(plans_, &DomainPlan::ratings),
                                                        {ranks_.domains(), ranks_.ranks()}))) {
  summarise();
  const std::vector<Bandwidth> in_job =
      transformed(kind_of_domain_, [&](int kind) { return plans_[kind].ring_figures.bandwidth; });
  if (const std::optional<std::size_t> domain = limiting_host(alone, in_job))
    summary_.limiting_rank = ranks_.members(static_cast<int>(*domain)).front();
}

void JoinedPlan::summarise() {
  const DomainPlan& first = plans_.front();
  summary_.ranks = ranks_.ranks();
  summary_.hosts = ranks_.hosts();
  summary_.domains = ranks_.domains();
  summary_.channels = static_cast<int>(first.trees.size());
  summary_.rings = ring_figures_.bandwidth;
  summary_.bound = ring_figures_.bound;
  summary_.trees = tree_figures_.bandwidth;
  summary_.between_gpus = ring_figures_.between_gpus;
  summary_.to_nics = ring_figures_.to_nics;
  summary_.channels_to_run = summary_.p2p_channels = summary_.p2p_channels_per_peer = kMaxChannels;
  summary_.network = first.network;
  for (const DomainPlan& plan : plans_) {
    summary_.channels_to_run = std::min(summary_.channels_to_run, plan.ratings.channels);
    summary_.p2p_channels = std::min(summary_.p2p_channels, plan.p2p.all);
    summary_.p2p_channels_per_peer = std::min(summary_.p2p_channels_per_peer, plan.p2p.per_peer);
    summary_.network = std::min(summary_.network, plan.network);
    keeps_rails_ = keeps_rails_ || plan.keeps_rails;
    summary_.mixed_cpus = summary_.mixed_cpus || plan.cpu_kind != first.cpu_kind;
  }
}

const std::vector<ChannelSegment>& JoinedPlan::rings_of(int domain) const {
  const auto& [even, odd, next_to_last, last] = plan_of(domain).rings;
  const int position = order_.position(domain);
  if (!last.empty() && position >= order_.hosts() - 2)
    return position == order_.hosts() - 1 ? last : next_to_last;
  return position % 2 == 0 ? even : odd;
}

Member JoinedPlan::member_of(Rank rank) const {
  const std::span<const Rank> members = ranks_.members_with(rank);
  return static_cast<Member>(std::ranges::lower_bound(members, rank) - members.begin());
}

void JoinedPlan::require_channel(std::size_t channel) const {
  const auto channels = static_cast<std::size_t>(summary_.channels);
  if (channel >= channels)
    throw std::out_of_range(cat("the job has ", count_of(channels, "channel")));
}

HostPart JoinedPlan::part(int domain, std::size_t channel) const {
  const auto ranks_in = [members = ranks_.members(domain)](const ChannelSegment& segment) {
    return transformed(segment.members, [&](Member member) { return members[member]; });
  };
  const ChannelSegment& ring = rings_of(domain)[channel];
  const ChannelSegment& tree = plan_of(domain).trees[channel];
  return {ranks_in(ring),    ranks_in(tree),     dev_of(ring.entry),
          dev_of(ring.exit), dev_of(tree.entry), dev_of(tree.exit)};
}

Seat JoinedPlan::seat(Rank rank, std::size_t channel) const {
  require_channel(channel);
  return join_hosts(order_, ranks_.domain_of(rank), rank,
                    [&](int domain) { return part(domain, channel); });
}

std::vector<Rank> JoinedPlan::ring(std::size_t channel) const {
  require_channel(channel);
  std::vector<Rank> ring;
  ring.reserve(ranks_.ranks());
  for (const int domain : order_.order()) {
    const std::span<const Rank> members = ranks_.members(domain);
    for (const Member member : rings_of(domain)[channel].members) ring.push_back(members[member]);
  }
  return ring;
}

}  // namespace xtopo
