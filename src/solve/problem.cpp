#include "solve/problem.hpp"

#include <algorithm>
#include <limits>
#include <unordered_map>
#include <utility>

namespace xtopo::solve {

void Problem::add_arc(Arc arc, std::span<const ResourceId> used) {
  arc.first_use = uses.size();
  uses.insert(uses.end(), used.begin(), used.end());
  arc.end_use = uses.size();
  arcs.push_back(arc);
}

std::vector<ResourceId> merge_resources(Problem& problem) {
  // A resource's signature is a hash of the arcs that use it.
  std::vector<std::uint64_t> signature(problem.capacities.size());
  for (ArcId arc = 0; arc < problem.arcs.size(); ++arc) {
    for (const ResourceId resource : problem.uses_of(arc)) signature[resource] += scramble(arc);
  }

  constexpr ResourceId kUnseen = std::numeric_limits<ResourceId>::max();
  constexpr ResourceId kMerged = kUnseen - 1;
  std::vector<ResourceId> new_id(signature.size(), kUnseen);
  std::vector<ResourceId> old_ids;
  std::vector<double> capacities;
  std::unordered_map<std::uint64_t, ResourceId> by_signature(signature.size());
  for (const ResourceId old : problem.uses) {
    if (new_id[old] != kUnseen) continue;
    const auto [known, is_new] = by_signature.try_emplace(signature[old], old_ids.size());
    new_id[old] = is_new ? known->second : kMerged;
    if (is_new) {
      old_ids.push_back(old);
      capacities.push_back(problem.capacities[old]);
    } else if (problem.capacities[old] < capacities[known->second]) {
      old_ids[known->second] = old;
      capacities[known->second] = problem.capacities[old];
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

double delivered(const Problem& problem, std::size_t count, const std::vector<int>& load) {
  double each = std::numeric_limits<double>::infinity();
  for (ResourceId resource = 0; resource < load.size(); ++resource) {
    if (load[resource] > 0) each = std::min(each, problem.capacities[resource] / load[resource]);
  }
  return each * static_cast<double>(count);
}

}  // namespace xtopo::solve
