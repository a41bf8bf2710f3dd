// Cut bounds. Take some arcs, of which every tour uses at least m, and some resources, of which
// every one of those arcs uses at least one: the tours deliver at most their capacity over m. Each
// cut costs a pass over its arcs.
#include <algorithm>
#include <numeric>
#include <set>

#include "solve/proof.hpp"

namespace xtopo::solve {
namespace {

class Cuts {
 public:
  explicit Cuts(const Problem& problem)
      : problem_(problem), users_(problem.capacities.size()), chosen_(problem.capacities.size()) {}

  std::vector<Proof> find() && {
    add_single_vertices();
    for (const std::vector<Vertex>& cluster : clusters()) add_cluster(cluster);
    add_inner_arcs();
    return std::move(proofs_);
  }

 private:
  /// Covers the arcs greedily, with resources that are narrow and that many of them share.
  void add(Proof::Kind kind, std::vector<Vertex> vertices, const std::vector<ArcId>& arcs,
           Cost uses = 1) {
    for (const ArcId arc : arcs) {
      for (const ResourceId resource : problem_.uses_of(arc)) ++users_[resource];
    }
    Proof proof{kind, std::move(vertices), {}, uses};
    for (const ArcId arc : arcs) {
      const std::span<const ResourceId> used = problem_.uses_of(arc);
      if (std::ranges::any_of(used, [&](ResourceId resource) { return chosen_[resource] != 0; }))
        continue;
      const ResourceId best = std::ranges::min(used, {}, [&](ResourceId resource) {
        return problem_.capacities[resource] / users_[resource];
      });
      chosen_[best] = 1;
      proof.prices.emplace_back(best, 1);
    }
    for (const ArcId arc : arcs) {
      for (const ResourceId resource : problem_.uses_of(arc))
        users_[resource] = chosen_[resource] = 0;
    }
    proof.compute_bound(problem_);
    proofs_.push_back(std::move(proof));
  }

  void add_single_vertices() {
    std::vector<std::vector<ArcId>> leaving(problem_.vertices);
    std::vector<std::vector<ArcId>> entering(problem_.vertices);
    for (Vertex vertex = 0; vertex < problem_.vertices; ++vertex) {
      leaving[vertex].reserve(problem_.vertices);
      entering[vertex].reserve(problem_.vertices);
    }
    for (ArcId arc = 0; arc < problem_.arcs.size(); ++arc) {
      leaving[problem_.arcs[arc].from].push_back(arc);
      entering[problem_.arcs[arc].to].push_back(arc);
    }
    for (Vertex vertex = 0; vertex < problem_.vertices; ++vertex) {
      add(Proof::Kind::leaving, {vertex}, leaving[vertex]);
      add(Proof::Kind::entering, {vertex}, entering[vertex]);
    }
  }

  void add_cluster(const std::vector<Vertex>& cluster) {
    std::vector<std::uint8_t> inside(problem_.vertices);
    for (const Vertex vertex : cluster) inside[vertex] = 1;
    std::vector<ArcId> leaving;
    std::vector<ArcId> entering;
    for (ArcId id = 0; id < problem_.arcs.size(); ++id) {
      const Arc& arc = problem_.arcs[id];
      if (inside[arc.from] != inside[arc.to])
        (inside[arc.from] != 0 ? leaving : entering).push_back(id);
    }
    add(Proof::Kind::leaving, cluster, leaving);
    add(Proof::Kind::entering, cluster, entering);
  }

  void add_inner_arcs() {
    std::vector<ArcId> arcs;
    for (ArcId arc = 0; arc < problem_.arcs.size(); ++arc) {
      if (!problem_.at_depot(problem_.arcs[arc])) arcs.push_back(arc);
    }
    const std::size_t per_tour = problem_.vertices - 2 * problem_.first_inner();
    if (per_tour > 0) add(Proof::Kind::inner_arcs, {}, arcs, static_cast<Cost>(per_tour));
  }

  /// Clusters of inner vertices, by single linkage: arcs are added by tier, and then widest first.
  [[nodiscard]] std::set<std::vector<Vertex>> clusters() const {
    std::vector<std::pair<std::pair<int, double>, ArcId>> arcs_by_tier;
    for (ArcId id = 0; id < problem_.arcs.size(); ++id) {
      const Arc& arc = problem_.arcs[id];
      if (problem_.at_depot(arc) || arc.from > arc.to) continue;
      double width = problem_.capacities[problem_.uses_of(id).front()];
      for (const ResourceId resource : problem_.uses_of(id))
        width = std::min(width, problem_.capacities[resource]);
      arcs_by_tier.push_back({{arc.tier, -width}, id});
    }
    std::ranges::sort(arcs_by_tier);

    // Each cluster costs a pass over the arcs. Real machines have fewer than twenty.
    constexpr std::size_t kMostClusters = 64;
    std::set<std::vector<Vertex>> found;
    std::vector<Vertex> leader(problem_.vertices);
    std::iota(leader.begin(), leader.end(), 0);
    for (std::size_t i = 0; i < arcs_by_tier.size(); ++i) {
      const Vertex a = leader[problem_.arcs[arcs_by_tier[i].second].from];
      const Vertex b = leader[problem_.arcs[arcs_by_tier[i].second].to];
      if (a != b) std::ranges::replace(leader, b, a);
      if (i + 1 == arcs_by_tier.size() || arcs_by_tier[i + 1].first == arcs_by_tier[i].first)
        continue;
      std::vector<std::vector<Vertex>> members(problem_.vertices);
      for (Vertex vertex = problem_.first_inner(); vertex < problem_.vertices; ++vertex)
        members[leader[vertex]].push_back(vertex);
      for (std::vector<Vertex>& cluster : members) {
        const bool proper =
            cluster.size() > 1 && cluster.size() + problem_.first_inner() < problem_.vertices;
        if (proper && found.size() < kMostClusters) found.insert(std::move(cluster));
      }
    }
    return found;
  }

  const Problem& problem_;
  std::vector<int> users_;
  std::vector<int> chosen_;
  std::vector<Proof> proofs_;
};

}  // namespace

std::vector<Proof> cut_proofs(const Problem& problem) { return Cuts(problem).find(); }

}  // namespace xtopo::solve
