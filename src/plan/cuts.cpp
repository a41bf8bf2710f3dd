// Cut bounds. Take some arcs, of which every tour uses at least m, and some resources, of which
// every one of those arcs uses at least one: the rings deliver at most their capacity over m. Each
// cut costs a pass over its arcs.
#include <algorithm>
#include <numeric>
#include <set>

#include "plan/proof.hpp"

namespace xtopo {
namespace {

class Cuts {
 public:
  explicit Cuts(const Problem& problem)
      : problem_(problem), users_(problem.resources.size()), chosen_(problem.resources.size()) {}

  std::vector<Proof> find() && {
    add_single_stops();
    for (const std::vector<Stop>& group : groups()) add_group(group);
    add_all_hops();
    return std::move(proofs_);
  }

 private:
  /// Covers the arcs greedily, with resources that are narrow and that many of them share.
  void add(Proof::Kind kind, std::vector<Stop> stops, const std::vector<ArcId>& arcs,
           Cost uses = 1) {
    for (const ArcId arc : arcs) {
      for (const ResourceId resource : problem_.uses_of(arc)) ++users_[resource];
    }
    Proof proof{kind, std::move(stops), {}, uses};
    for (const ArcId arc : arcs) {
      const std::span<const ResourceId> used = problem_.uses_of(arc);
      if (std::ranges::any_of(used, [&](ResourceId resource) { return chosen_[resource] != 0; }))
        continue;
      const ResourceId best = std::ranges::min(used, {}, [&](ResourceId resource) {
        return problem_.resources[resource].capacity / users_[resource];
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

  void add_single_stops() {
    std::vector<std::vector<ArcId>> leaving(problem_.stops);
    std::vector<std::vector<ArcId>> entering(problem_.stops);
    for (Stop stop = 0; stop < problem_.stops; ++stop) {
      leaving[stop].reserve(problem_.stops);
      entering[stop].reserve(problem_.stops);
    }
    for (ArcId arc = 0; arc < problem_.arcs.size(); ++arc) {
      leaving[problem_.arcs[arc].from].push_back(arc);
      entering[problem_.arcs[arc].to].push_back(arc);
    }
    for (Stop stop = 0; stop < problem_.stops; ++stop) {
      add(Proof::Kind::leaving, {stop}, leaving[stop]);
      add(Proof::Kind::entering, {stop}, entering[stop]);
    }
  }

  void add_group(const std::vector<Stop>& group) {
    std::vector<std::uint8_t> inside(problem_.stops);
    for (const Stop stop : group) inside[stop] = 1;
    std::vector<ArcId> leaving;
    std::vector<ArcId> entering;
    for (ArcId id = 0; id < problem_.arcs.size(); ++id) {
      const Arc& arc = problem_.arcs[id];
      if (inside[arc.from] != inside[arc.to])
        (inside[arc.from] != 0 ? leaving : entering).push_back(id);
    }
    add(Proof::Kind::leaving, group, leaving);
    add(Proof::Kind::entering, group, entering);
  }

  void add_all_hops() {
    std::vector<ArcId> arcs;
    for (ArcId arc = 0; arc < problem_.arcs.size() && problem_.arcs[arc].nic == Arc::kNoNic; ++arc)
      arcs.push_back(arc);
    const std::size_t hops = problem_.stops - 2 * problem_.first_gpu();
    if (hops > 0) add(Proof::Kind::all_hops, {}, arcs, static_cast<Cost>(hops));
  }

  /// The sets of GPUs that form as ever worse hops are allowed to join them: hives, switches, CPUs.
  [[nodiscard]] std::set<std::vector<Stop>> groups() const {
    std::vector<std::pair<std::pair<PathClass, double>, ArcId>> hops;
    for (ArcId id = 0; id < problem_.arcs.size(); ++id) {
      const Arc& arc = problem_.arcs[id];
      if (arc.nic != Arc::kNoNic || arc.from > arc.to) continue;
      double width = problem_.resources[problem_.uses_of(id).front()].capacity;
      for (const ResourceId resource : problem_.uses_of(id))
        width = std::min(width, problem_.resources[resource].capacity);
      hops.push_back({{arc.path_class, -width}, id});
    }
    std::ranges::sort(hops);

    constexpr std::size_t kEnough = 64;
    std::set<std::vector<Stop>> found;
    std::vector<Stop> leader(problem_.stops);
    std::iota(leader.begin(), leader.end(), 0);
    for (std::size_t i = 0; i < hops.size(); ++i) {
      const Stop a = leader[problem_.arcs[hops[i].second].from];
      const Stop b = leader[problem_.arcs[hops[i].second].to];
      if (a != b) std::ranges::replace(leader, b, a);
      if (i + 1 == hops.size() || hops[i + 1].first == hops[i].first) continue;
      std::vector<std::vector<Stop>> members(problem_.stops);
      for (Stop stop = problem_.first_gpu(); stop < problem_.stops; ++stop)
        members[leader[stop]].push_back(stop);
      for (std::vector<Stop>& group : members) {
        const bool proper =
            group.size() > 1 && group.size() + problem_.first_gpu() < problem_.stops;
        if (proper && found.size() < kEnough) found.insert(std::move(group));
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

}  // namespace xtopo
