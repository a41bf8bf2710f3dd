#include "place/order_search.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <utility>

#include "base/lists.hpp"
#include "base/scramble.hpp"

namespace xtopo {
namespace {

/// A position in a GpuOrder, and one of the partitions of the GPU there.
struct Slot {
  int position;
  std::size_t partition;
};

std::vector<std::vector<Slot>> slots_by_host(const GroupRater& rater, std::size_t spread) {
  const auto& gpus = rater.gpus();
  std::vector<std::vector<Slot>> hosts(gpus.back().host + 1);
  for (std::size_t position = 0; position < gpus.size(); ++position) {
    for (std::size_t partition = 0; partition < gpus[position].partitions.size(); ++partition)
      hosts[gpus[position].host].push_back({static_cast<int>(position), partition});
  }
  for (std::vector<Slot>& slots : hosts) {
    std::ranges::stable_sort(slots, {}, [&, first = slots.front().position](Slot slot) {
      const Gpu& gpu = rater.paths().machine().gpus[gpus[slot.position].partitions[slot.partition]];
      return spread == 0 ? std::pair<std::size_t, std::size_t>(number(gpu.rank.value()), 0)
                         : std::pair((slot.position - first) / spread, slot.partition);
    });
  }
  return hosts;
}

GpuParts by_gpu(const std::vector<GroupPart>& parts, std::span<const int> position_of_rank) {
  std::map<GpuPart, int> copies;
  for (const GroupPart& part : parts) {
    std::map<int, int> counts;
    for (const int member : part.members) ++counts[position_of_rank[member]];
    ++copies[{{counts.begin(), counts.end()}, part.elsewhere}];
  }
  return {copies.begin(), copies.end()};
}

}  // namespace

Arrangement hips_order(const GroupRater& rater) {
  return {IndexRange<int>(rater.gpus().size()).to_vector()};
}

std::vector<std::vector<GpuIndex>> gpus_by_host(const GroupRater& rater,
                                                const Arrangement& arrangement) {
  const auto gpu_in = [&](Slot slot) {
    return rater.gpus()[arrangement.order[slot.position]].partitions[slot.partition];
  };
  return transformed(slots_by_host(rater, arrangement.spread),
                     [&](const std::vector<Slot>& slots) { return transformed(slots, gpu_in); });
}

OrderSearch::OrderSearch(std::vector<const Site*> sites, std::span<const GroupKind> kinds,
                         std::size_t ranks_per_host)
    : sites_(std::move(sites)), kinds_(kinds), ranks_per_host_(ranks_per_host) {
  std::map<std::vector<int>, int> first_with;
  for (const int gpu : hips_order(*sites_.front()->rater).order) {
    const auto twins_at = [&](const Site* site) { return site->rater->gpus()[gpu].twins; };
    twins_.push_back(first_with.try_emplace(transformed(sites_, twins_at), gpu).first->second);
  }
}

void OrderSearch::lay_out(std::size_t spread) {
  spread_ = spread;
  has_ranks_.assign(twins_.size(), false);
  std::vector<int> position_of_rank;
  for (const std::vector<Slot>& slots : slots_by_host(*sites_.front()->rater, spread)) {
    for (const Slot slot : std::span(slots).first(std::min(slots.size(), ranks_per_host_))) {
      position_of_rank.push_back(slot.position);
      has_ranks_[slot.position] = true;
    }
  }
  parts_.assign(kinds_.size(), {});
  distinct_parts_.assign(kinds_.size(), {});
  ratings_.assign(kinds_.size(), {});
  for (std::size_t kind = 0; kind < kinds_.size(); ++kind) {
    for (const Site* site : sites_)
      parts_[kind].push_back(by_gpu(site->layout[kind], position_of_rank));
    for (const GpuParts& parts : parts_[kind]) {
      if (std::ranges::none_of(distinct_parts_[kind],
                               [&](const GpuParts* seen) { return *seen == parts; }))
        distinct_parts_[kind].push_back(&parts);
    }
  }
}

/// Many orders form the same groups, so ratings are kept by a hash of the groups.
GroupRater::Ratings OrderSearch::rating(std::size_t kind, const GpuOrder& order) {
  std::uint64_t key = 0;
  for (const GpuParts* parts : distinct_parts_[kind]) {
    key = scramble(key);
    for (const auto& [part, copies] : *parts) key += copies * key_of(part, order);
  }
  constexpr double kUnrated = std::numeric_limits<double>::infinity();
  const auto [known, is_new] =
      ratings_[kind].try_emplace(key, GroupRater::Ratings{kUnrated, kUnrated});
  GroupRater::Ratings& least = known->second;
  // Ratings that differ only by rounding errors must tie.
  const auto rounded = [](double gb_per_s) { return std::round(gb_per_s * 1e4) / 1e4; };
  for (std::size_t site = 0; is_new && site < sites_.size(); ++site) {
    const auto [slowest, mean] =
        sites_[site]->rater->rate(kinds_[kind].traffic, parts_[kind][site], order);
    if (std::pair(rounded(slowest), rounded(mean)) < std::pair(least.slowest, least.mean))
      least = {rounded(slowest), rounded(mean)};
  }
  return least;
}

bool OrderSearch::offer(const GpuOrder& order, Candidate& best, bool by_mean) {
  const auto count_positions = [&](const auto& holds) {
    double count = 0;
    for (std::size_t position = 0; position < order.size(); ++position)
      count += holds(position) ? 1 : 0;
    return count;
  };
  const auto uses_suspect = [&](std::size_t position) {
    return has_ranks_[position] && std::ranges::any_of(sites_, [&](const Site* site) {
             return site->rater->gpus()[order[position]].is_suspect;
           });
  };
  const std::size_t per_kind = by_mean ? 2 : 1;
  const std::size_t scores = per_kind * kinds_.size();
  const auto merit = [&](std::size_t level) {
    if (level < scores) {
      const auto [slowest, mean] = rating(level / per_kind, order);
      return level % per_kind == 0 ? slowest : mean;
    }
    if (level == scores) return -count_positions(uses_suspect);
    if (level == scores + 1) return -static_cast<double>(spread_);
    return count_positions(
        [&](std::size_t position) { return std::cmp_equal(order[position], position); });
  };
  std::size_t level = 0;
  while (level < best.merit.size() && merit(level) == best.merit[level]) ++level;
  if (!best.merit.empty() && (level == best.merit.size() || merit(level) < best.merit[level]))
    return false;
  best.arrangement = {order, spread_};
  for (best.merit.resize(scores + 3); level < best.merit.size(); ++level)
    best.merit[level] = merit(level);
  return true;
}

void OrderSearch::try_every_order(Candidate& best) {
  const auto& gpus = sites_.front()->rater->gpus();
  // Twins, which are interchangeable, keep their relative order, so only their positions are
  // permuted.
  std::vector<int> places = twins_;
  std::ranges::sort(places);
  GpuOrder order(places.size());
  do {
    unsigned taken = 0;
    bool fits = true;
    for (std::size_t position = 0; position < order.size(); ++position) {
      int gpu = places[position];
      while (twins_[gpu] != places[position] || (taken >> gpu & 1U) != 0) ++gpu;
      taken |= 1U << gpu;
      order[position] = gpu;
      fits = fits && gpus[gpu].partitions.size() == gpus[position].partitions.size() &&
             gpus[gpu].host == gpus[position].host;
    }
    if (fits) offer(order, best);
  } while (std::ranges::next_permutation(places).found);
}

void OrderSearch::try_exchanges(Candidate& best) {
  constexpr std::size_t kMostGpusPlanned = 16000;  // Each plan starts from a copy of the machine.
  const GroupRater& rater = *sites_.front()->rater;
  const auto& gpus = rater.gpus();
  GpuOrder order = hips_order(rater).order;
  Candidate climbed;
  // The climb goes by the mean too, so that mending one of several slow groups counts as a gain.
  offer(order, climbed, true);
  const std::size_t most_planned = rater.planned() + kMostGpusPlanned / gpus.size();
  for (bool has_gained = true; has_gained;) {
    has_gained = false;
    for (std::size_t a = 0; a < order.size(); ++a) {
      for (std::size_t b = a + 1; b < order.size() && rater.planned() < most_planned; ++b) {
        if (twins_[order[a]] == twins_[order[b]] || gpus[a].host != gpus[b].host ||
            gpus[a].partitions.size() != gpus[b].partitions.size())
          continue;
        std::swap(order[a], order[b]);
        has_gained = offer(order, climbed, true) || has_gained;
        order = climbed.arrangement.order;
      }
    }
  }
  offer(hips_order(rater).order, best);
  offer(order, best);
}

Arrangement OrderSearch::best() {
  const GroupRater& rater = *sites_.front()->rater;
  const std::size_t on_a_host = std::ranges::count(rater.gpus(), 0, &GroupRater::PhysicalGpu::host);
  const bool has_partitions = twins_.size() < rater.paths().machine().gpus.size();
  Candidate best;
  for (std::size_t spread = 0; spread <= (has_partitions ? on_a_host : 0); ++spread) {
    if (spread > 0 && on_a_host % spread != 0) continue;
    lay_out(spread);
    if (twins_.size() <= kMostGpusOrderedExactly) {
      try_every_order(best);
    } else {
      try_exchanges(best);
    }
  }
  return best.arrangement;
}

Score OrderSearch::score(const Arrangement& arrangement) {
  lay_out(arrangement.spread);
  Score score;
  for (std::size_t kind = 0; kind < kinds_.size(); ++kind)
    score.push_back(rating(kind, arrangement.order).slowest);
  return score;
}

}  // namespace xtopo
