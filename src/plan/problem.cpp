#include "plan/problem.hpp"

#include <algorithm>
#include <limits>
#include <unordered_map>
#include <utility>

namespace xtopo {
namespace {

bool can_serve_both_ends(const Hops& hops, std::size_t nic, PathClass limit) {
  std::size_t near = 0;
  for (std::size_t gpu = 0; gpu < hops.gpus().size(); ++gpu)
    near += hops.exit(gpu, nic).path_class <= limit ? 1 : 0;
  return near >= std::min<std::size_t>(hops.gpus().size(), 2);
}

/// Adds arcs whose uses are still link ids.
void add_arcs(Problem& problem, const Hops& hops, const Limits& limits) {
  const auto gpus = static_cast<Stop>(hops.gpus().size());
  const Stop first = problem.first_gpu();
  const auto cross = [&](const std::vector<LinkId>& links) {
    problem.uses.insert(problem.uses.end(), links.begin(), links.end());
  };
  const auto add = [&](Stop from, Stop to, int nic, const Path& path, const Path& reverse) {
    const PathClass path_class =
        limits.mirrored ? std::max(path.path_class, reverse.path_class) : path.path_class;
    if (path_class > (nic == Arc::kNoNic ? limits.between_gpus : limits.to_nics)) return;
    const auto first_use = static_cast<std::uint32_t>(problem.uses.size());
    cross(path.links);
    if (limits.mirrored) cross(reverse.links);
    for (int ring = 0; from >= first && ring < (limits.mirrored ? 2 : 1); ++ring)
      cross(hops.inside(from - first));
    problem.arcs.push_back(
        {from, to, nic, path_class, first_use, static_cast<std::uint32_t>(problem.uses.size())});
  };

  for (Stop from = 0; from < gpus; ++from) {
    for (Stop to = 0; to < gpus; ++to) {
      if (from != to)
        add(first + from, first + to, Arc::kNoNic, hops.between(from, to), hops.between(to, from));
    }
  }
  for (std::size_t nic = 0; nic < problem.nics; ++nic) {
    if (limits.same_nic && !can_serve_both_ends(hops, nic, limits.to_nics)) continue;
    for (Stop gpu = 0; gpu < gpus; ++gpu) {
      add(0, first + gpu, static_cast<int>(nic), hops.entry(nic, gpu), hops.exit(gpu, nic));
      add(first + gpu, 0, static_cast<int>(nic), hops.exit(gpu, nic), hops.entry(nic, gpu));
    }
  }
}

/// Links that the same arcs cross, such as a chain of PCIe switches, become one resource.
void merge_links(Problem& problem, const Graph& graph) {
  std::vector<std::uint64_t> signature(graph.links.size());
  for (ArcId arc = 0; arc < problem.arcs.size(); ++arc) {
    for (const LinkId link : problem.uses_of(arc)) signature[link] += scramble(arc);
  }

  constexpr ResourceId kUnseen = std::numeric_limits<ResourceId>::max();
  constexpr ResourceId kMerged = kUnseen - 1;
  std::vector<ResourceId> resource_of(graph.links.size(), kUnseen);
  std::unordered_map<std::uint64_t, ResourceId> by_signature(graph.links.size());
  for (const LinkId link : problem.uses) {
    if (resource_of[link] != kUnseen) continue;
    const Resource resource{graph.links[link].capacity.gb_per_s, link};
    const auto [known, is_new] =
        by_signature.try_emplace(signature[link], problem.resources.size());
    resource_of[link] = is_new ? known->second : kMerged;
    if (is_new) problem.resources.push_back(resource);
    if (resource.capacity < problem.resources[known->second].capacity)
      problem.resources[known->second] = resource;
  }

  std::uint32_t kept = 0;
  for (Arc& arc : problem.arcs) {
    for (std::uint32_t use = std::exchange(arc.first_use, kept); use < arc.end_use; ++use) {
      const ResourceId resource = resource_of[problem.uses[use]];
      if (resource != kMerged) problem.uses[kept++] = resource;
    }
    arc.end_use = kept;
  }
  problem.uses.resize(kept);
}

}  // namespace

Problem make_problem(const Graph& graph, const Hops& hops, const Limits& limits) {
  Problem problem;
  problem.nics = hops.nics().size();
  problem.stops = hops.gpus().size() + problem.first_gpu();
  problem.same_nic = limits.same_nic && problem.nics > 1;
  add_arcs(problem, hops, limits);
  merge_links(problem, graph);
  return problem;
}

void add_load(const Problem& problem, const Tour& tour, int times, std::vector<int>& load) {
  for (const ArcId arc : tour) {
    for (const ResourceId resource : problem.uses_of(arc)) load[resource] += times;
  }
}

double delivered(const Problem& problem, std::size_t count, const std::vector<int>& load) {
  double each = std::numeric_limits<double>::infinity();
  for (ResourceId resource = 0; resource < load.size(); ++resource) {
    if (load[resource] > 0)
      each = std::min(each, problem.resources[resource].capacity / load[resource]);
  }
  return each * static_cast<double>(count);
}

}  // namespace xtopo
