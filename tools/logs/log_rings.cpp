// Converts the rings that a job ran to channels. Rank 0's ring lists are preferred, because a
// setting may override the search result. However, those lists stop at 20 ranks and name no NICs.
#include <fmt/format.h>
#include <algorithm>

#include "base/text.hpp"
#include "logs/log_placement.hpp"
#include "rccl/graph_review.hpp"
#include "rccl/stock_rccl.hpp"
#include "render/style.hpp"

namespace xtopo {
namespace {

class LoggedRings {
 public:
  LoggedRings(const JobLog& log, const LoggedCommunicator& communicator,
              const LoggedPlacement& placement)
      : log_(log),
        communicator_(communicator),
        placement_(placement),
        ranks_(placement.ranks),
        spans_hosts_(placement.paths.job().hosts > 1) {}

  /// from_lists() and from_search() return nothing unless the log gives every ring in full.
  [[nodiscard]] std::vector<Channel> from_lists() const {
    if (std::ssize(communicator_.rings) != communicator_.channels) return {};
    std::vector<Channel> rings;
    for (const auto& [channel, list] : communicator_.rings) {
      const std::vector<Rank> ranks = ranks_on_host(list);
      Channel& ring = rings.emplace_back();
      for (const Rank rank : ranks) ring.gpus.push_back(placement_.gpu_of(rank).value());
      if (spans_hosts_ && !ranks.empty()) {
        ring.entry = nic_of_hop(ranks.front(), channel, /*receives=*/true);
        ring.exit = nic_of_hop(ranks.back(), channel, /*receives=*/false);
      }
      if (!is_whole(ring)) return {};
    }
    return rings;
  }

  [[nodiscard]] std::vector<Channel> from_search() const {
    const LoggedRank& rank = best_informed(ranks_);
    std::vector<Channel> rings;
    for (const HostRing& searched : rank.searched_rings) {
      Channel& ring = rings.emplace_back();
      for (const PciAddress address : searched.gpus) {
        if (const std::optional<GpuIndex> gpu = placement_.gpu_at(address))
          ring.gpus.push_back(*gpu);
      }
      if (spans_hosts_ && searched.entry && searched.exit) {
        ring.entry = nic_numbered(*searched.entry, rank);
        ring.exit = nic_numbered(*searched.exit, rank);
      }
      if (!is_whole(ring)) return {};
    }
    // A channel limit truncates the list of rings.
    if (communicator_.channels > 0 && communicator_.channels < std::ssize(rings))
      rings.resize(*communicator_.channels);
    return rings;
  }

 private:
  /// The host's ranks, in the order in which the ring passes them.
  [[nodiscard]] std::vector<Rank> ranks_on_host(std::vector<Rank> list) const {
    const auto is_local = [&](Rank rank) { return placement_.gpu_of(rank).has_value(); };
    // The list starts at rank 0, which may be in the middle of its host.
    if (std::ssize(list) == communicator_.size)
      std::ranges::rotate(list, std::ranges::find_if_not(list, is_local));
    const auto first = std::ranges::find_if(list, is_local);
    return {first, std::find_if_not(first, list.end(), is_local)};
  }

  [[nodiscard]] bool is_whole(const Channel& ring) const {
    const std::set<GpuIndex> distinct(ring.gpus.begin(), ring.gpus.end());
    return distinct.size() == ring.gpus.size() &&
           distinct.size() == placement_.paths.machine().gpus.size() &&
           (!spans_hosts_ || (ring.entry && ring.exit));
  }

  [[nodiscard]] std::optional<NicIndex> nic_of_hop(Rank rank, int channel, bool receives) const {
    const auto found = std::ranges::find(ranks_, rank, &LoggedRank::rank);
    if (found == ranks_.end()) return {};
    for (const NetworkHop& hop : (*found)->network_hops) {
      if (hop.channel == channel && hop.receives == receives) return nic_numbered(hop.nic, **found);
    }
    return {};
  }

  /// NIC numbers depend on NCCL_IB_HCA, so match by name if both the log and the machine have one.
  [[nodiscard]] std::optional<NicIndex> nic_numbered(Dev dev, const LoggedRank& rank) const {
    const std::map<Dev, LoggedNic>& listed = log_.processes.at(rank.process).nics();
    const auto logged = listed.find(dev);
    return placement_.paths.machine().nics.find_if([&](const Nic& nic) {
      return logged != listed.end() && nic.name ? nic.name == logged->second.name : nic.dev == dev;
    });
  }

  const JobLog& log_;
  const LoggedCommunicator& communicator_;
  const LoggedPlacement& placement_;
  LoggedRanks ranks_;
  bool spans_hosts_;
};

RcclRings rate_both(const Paths& paths, const Plan& plan, const GivenChannels& given,
                    int channels) {
  RcclRings rings{given.origin, rate_traffic(paths, follow(paths, given, plan)),
                  rate_traffic(paths, plan)};
  rings.ran.rings_from_rccl = rings.ours.rings_from_rccl = !given.rings.empty();
  if (channels > 0) rings.ran.channels = channels;
  rings.ran.distinct_rings = 1;  // RCCL does not round its channels to whole sets of rings.
  return rings;
}

}  // namespace

std::vector<Channel> logged_rings(const JobLog& log, const LoggedCommunicator& communicator,
                                  const LoggedPlacement& placement) {
  const LoggedRings logged(log, communicator, placement);
  const std::vector<Channel> rings = logged.from_lists();
  return rings.empty() ? logged.from_search() : rings;
}

std::optional<RcclRings> rings_in_log(const JobLog& log, const Machine* given_machine,
                                      std::optional<int> hosts, std::optional<int> ranks) {
  Placer placer(log, given_machine);
  std::optional<RcclRings> largest;
  for (const LoggedCommunicator& communicator : log.communicators) {
    const int size = communicator.size.value_or(0);
    if (size != ranks.value_or(size) || (largest && size <= largest->ran.ranks())) continue;
    const std::optional<LoggedPlacement> placed = placer.place(communicator);
    if (!placed || !placed->plan || placed->plan->hosts != hosts.value_or(placed->plan->hosts))
      continue;
    const GivenChannels given{log.name, placed->rings};
    if (given.rings.empty() && !communicator.channels) continue;
    RcclRings rings =
        rate_both(placed->paths, *placed->plan, given, communicator.channels.value_or(0));
    // A dump lists the RDMA NICs even if the job fell back to TCP on other ports.
    const LoggedProcess& process = log.processes.at(communicator.ranks.front().process);
    for (TrafficRatings* job : {&rings.ran, &rings.ours}) {
      if (process.network != kSocketNetwork || job->sockets || job->hosts == 1) continue;
      job->sockets = true;
      job->port_gb_per_s =
          job->rings.nic / std::max(static_cast<double>(process.nics().size()), 1.0);
    }
    if (rings.ran.ranks() == size) largest = std::move(rings);
  }
  return largest;
}

std::optional<RcclRings> rings_in_graph_file(const Paths& paths, const GraphFile& file) {
  const GivenChannels given = review(paths, file).channels;
  const std::optional<Plan> plan = given.rings.empty() ? std::nullopt : plan_if_possible(paths);
  if (!plan) return {};
  const RcclRun run = as_rccl_runs(paths, file, given);
  RcclRings rings = rate_both(paths, *plan, given, static_cast<int>(run.channels));
  // RCCL may truncate the list, or give odd hosts the wrong NICs.
  double& limit = plan->hosts > 1 ? rings.ran.rings.nic : rings.ran.rings.xgmi;
  if (!is_near(run.bandwidth, rate_rings(paths, given.rings).bandwidth))
    limit = run.bandwidth.gb_per_s;
  return rings;
}

std::string compare_rings(const RcclRings& rings, std::uint64_t bytes, const Prediction& ran,
                          const Prediction& ours) {
  const auto gain = fmt::format("raise busbw from {:.1f} to {:.1f} GB/s", ran.busbw.gb_per_s,
                                ours.busbw.gb_per_s);
  return cat("The prediction is for the ", rings.ran.rings_from_rccl ? "rings and the " : "",
             count_of(rings.ran.channels, "channel"), " of ", rings.source,
             rings.ran.rings_from_rccl ? "" : ", which omits its rings", ". At ", size_name(bytes),
             ", xtopo's rings on ", count_of(rings.ours.channels, "channel"), " would ",
             is_near(ran.busbw, ours.busbw) ? "add nothing" : gain);
}

}  // namespace xtopo
