#include "solve/problem.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

namespace xtopo::solve {

std::vector<ResourceId> merge_resources(Problem& problem) {
  // A resource's signature is a hash of the arcs that use it.
  std::vector<std::uint64_t> signature(problem.capacities.size());
  for (ArcId arc = 0; arc < problem.arcs.size(); ++arc) {
    const std::uint64_t key = scramble(arc);
    for (const ResourceId resource : problem.uses_of(arc)) signature[resource] += key;
  }

  constexpr ResourceId kUnseen = std::numeric_limits<ResourceId>::max();
  constexpr ResourceId kMerged = kUnseen - 1;
  std::vector<ResourceId> new_id(signature.size(), kUnseen);
  std::vector<ResourceId> old_ids;
  std::vector<double> capacities;
  old_ids.reserve(signature.size());
  capacities.reserve(signature.size());
  // A hash table with open addressing.
  std::vector<ResourceId> by_signature(std::bit_ceil(2 * signature.size()), kUnseen);
  for (const ResourceId old : problem.uses) {
    if (new_id[old] != kUnseen) continue;
    std::size_t slot = signature[old] & (by_signature.size() - 1);
    while (by_signature[slot] != kUnseen &&
           signature[old_ids[by_signature[slot]]] != signature[old])
      slot = (slot + 1) & (by_signature.size() - 1);
    ResourceId& known = by_signature[slot];
    new_id[old] = known == kUnseen ? old_ids.size() : kMerged;
    if (known == kUnseen) {
      known = new_id[old];
      old_ids.push_back(old);
      capacities.push_back(problem.capacities[old]);
    } else if (problem.capacities[old] < capacities[known]) {
      old_ids[known] = old;
      capacities[known] = problem.capacities[old];
    }
  }

  std::uint32_t kept = 0;
  for (Arc& arc : problem.arcs) {
    for (std::uint32_t use = std::exchange(arc.first_use, kept); use < arc.end_use; ++use) {
      const ResourceId resource = new_id[problem.uses[use]];
      if (resource != kMerged) problem.uses[kept++] = resource;
    }
    arc.end_use = kept;
  }
  problem.uses.resize(kept);
  problem.capacities = std::move(capacities);
  return old_ids;
}

void add_load(const Problem& problem, const Tour& tour, int times, std::vector<int>& load) {
  for (const ArcId arc : tour) {
    for (const ResourceId resource : problem.uses_of(arc)) load[resource] += times;
  }
}

bool overuses(const Problem& problem, std::span<const ArcId> arcs, const std::vector<int>& load,
              const std::vector<int>& quota) {
  return std::ranges::any_of(arcs, [&](ArcId arc) {
    return std::ranges::any_of(problem.uses_of(arc),
                               [&](ResourceId used) { return load[used] > quota[used]; });
  });
}

double delivered(const Problem& problem, std::size_t count, const std::vector<int>& load) {
  double each = std::numeric_limits<double>::infinity();
  for (ResourceId resource = 0; resource < load.size(); ++resource) {
    if (load[resource] > 0) each = std::min(each, problem.capacities[resource] / load[resource]);
  }
  return each * static_cast<double>(count);
}

double delivered(const Problem& problem, std::span<const Tour> tours) {
  std::vector<int> load(problem.capacities.size());
  for (const Tour& tour : tours) add_load(problem, tour, 1, load);
  return delivered(problem, tours.size(), load);
}

std::vector<int> quotas(const Problem& problem, std::size_t count, double target) {
  std::vector<int> quota(problem.capacities.size());
  for (ResourceId resource = 0; resource < quota.size(); ++resource)
    quota[resource] = quota_of(problem.capacities[resource], count, target);
  return quota;
}

double next_target(const Problem& problem, std::size_t count, double target) {
  double next = 0;
  for (const double capacity : problem.capacities)
    next = std::max(
        next, capacity * static_cast<double>(count) / (quota_of(capacity, count, target) + 1));
  return std::min(next, target * (1 - kLeastGain));
}

bool may_have_tour(const Problem& problem) {
  std::vector<std::uint8_t> has_exit(problem.vertices);
  std::vector<std::uint8_t> has_entry(problem.vertices);
  for (const Arc& arc : problem.arcs) has_exit[arc.from] = has_entry[arc.to] = 1;
  if (std::ranges::count(has_exit, 0) + std::ranges::count(has_entry, 0) > 0) return false;

  // A tour visits the depot only once, so the inner vertices must be connected without it.
  std::vector<std::uint8_t> reached(problem.vertices);
  reached.back() = 1;
  std::size_t count = problem.first_inner() + 1;
  for (std::size_t before = 0; before != count && count < problem.vertices;) {
    before = count;
    for (const Arc& arc : problem.arcs) {
      if (problem.at_depot(arc) || reached[arc.from] == reached[arc.to]) continue;
      reached[arc.from] = reached[arc.to] = 1;
      ++count;
    }
  }
  return count == problem.vertices;
}

}  // namespace xtopo::solve
