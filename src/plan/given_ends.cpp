#include "plan/ring_problem.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "plan/rails.hpp"
#include "solve/packing.hpp"

namespace xtopo {
namespace {

/// In search steps, for each class of hops that is tried.
constexpr std::int64_t kGivenEndsBudget = 6'000'000;

/// Assigns each `existing` ring to equally many channels. Empty if the NICs do not match `ends`.
std::vector<Channel> assign_existing(const std::vector<RingEnds>& ends,
                                     std::span<const Channel> existing) {
  if (existing.empty() || ends.size() % existing.size() != 0) return {};
  std::vector<std::size_t> left(existing.size(), ends.size() / existing.size());
  std::vector<Channel> rings;
  for (std::size_t channel = 0; channel < ends.size(); ++channel) {
    for (std::size_t step = 0; rings.size() == channel; ++step) {
      if (step == existing.size()) return {};
      const std::size_t i = (channel + step) % existing.size();
      if (left[i] == 0 || std::ranges::count(ends[channel].entries, existing[i].entry) == 0 ||
          std::ranges::count(ends[channel].exits, existing[i].exit) == 0)
        continue;
      --left[i];
      rings.push_back(existing[i]);
    }
  }
  return rings;
}

/// A channel to search for, and optionally a second channel that runs its reverse.
struct RingRequest {
  std::size_t channel;
  std::optional<std::size_t> mirror = {};
};

/// Pairs each channel with one whose entries and exits are swapped. Empty if any has no partner.
std::vector<RingRequest> in_mirrored_pairs(const std::vector<RingEnds>& ends) {
  std::vector<RingRequest> pairs;
  for (std::size_t channel = 0; channel < ends.size(); ++channel) {
    const RingEnds swapped{ends[channel].exits, ends[channel].entries};
    const auto open = std::ranges::find_if(pairs, [&](const RingRequest& pair) {
      return !pair.mirror && ends[pair.channel] == swapped;
    });
    if (open == pairs.end()) {
      pairs.push_back({channel});
    } else {
      open->mirror = channel;
    }
  }
  return 2 * pairs.size() == ends.size() ? pairs : std::vector<RingRequest>{};
}

std::vector<Channel> search_with_ends(const Paths& paths, HopTable& hops, RingLimits limits,
                                      const std::vector<RingEnds>& ends,
                                      const std::vector<RingRequest>& wanted, Bandwidth target) {
  if (wanted.empty()) return {};
  limits.mirrored = wanted.front().mirror.has_value();
  std::vector<int> groups;
  for (const auto& [channel, mirror] : wanted) {
    groups.push_back(std::ranges::find(limits.ends, ends[channel]) - limits.ends.begin());
    if (groups.back() == std::ssize(limits.ends)) limits.ends.push_back(ends[channel]);
  }
  const RingProblem problem = make_problem(paths, hops, limits);
  if (problem.vertices == 0) return {};
  const solve::Tours tours = tours_of_groups(
      problem, groups, target.gb_per_s / (limits.mirrored ? 2 : 1), kGivenEndsBudget);
  std::vector<Channel> rings(tours.empty() ? 0 : ends.size());
  for (std::size_t i = 0; i < tours.size(); ++i) {
    rings[wanted[i].channel] = ring_of(paths, hops, problem, tours[i]);
    if (wanted[i].mirror) rings[*wanted[i].mirror] = reversed(paths, rings[wanted[i].channel]);
  }
  return rings;
}

}  // namespace

std::vector<Channel> rings_with_ends(const Paths& paths, const std::vector<RingEnds>& ends,
                                     Bandwidth target, std::span<const Channel> existing) {
  std::vector<Channel> best;
  Bandwidth most;
  const auto is_enough = [&](std::vector<Channel> rings) {
    if (const Bandwidth delivered =
            rings.empty() ? Bandwidth{} : rate_rings(paths, rings).bandwidth;
        delivered > most)
      std::tie(best, most) = std::pair(std::move(rings), delivered);
    return is_near(most, target);
  };
  if (is_enough(assign_existing(ends, existing))) return best;

  std::set<NicIndex> nics;
  std::vector<RingRequest> unpaired;
  for (const RingEnds& own : ends) {
    nics.insert(own.entries.begin(), own.entries.end());
    nics.insert(own.exits.begin(), own.exits.end());
    unpaired.push_back({unpaired.size()});
  }
  HopRouter router(paths);
  HopTable hops(router, {nics.begin(), nics.end()});
  using enum PathClass;
  for (const RingLimits& limits :
       {RingLimits{xgmi, pxb}, RingLimits{xgmi, sys}, RingLimits{sys, sys}}) {
    if (limits.between_gpus == sys ? most >= indirect_limit(paths) : !hops.partitions_are_direct())
      continue;
    // Mirrored pairs halve the search, which finds twice the bandwidth on meshes of 24 and 32 GPUs.
    if (is_enough(search_with_ends(paths, hops, limits, ends, in_mirrored_pairs(ends), target)) ||
        is_enough(search_with_ends(paths, hops, limits, ends, unpaired, target)))
      break;
  }
  return best;
}

}  // namespace xtopo
