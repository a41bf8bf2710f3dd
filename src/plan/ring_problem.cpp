#include "plan/ring_problem.hpp"

#include <algorithm>
#include <utility>

#include "base/limits.hpp"
#include "base/lists.hpp"

namespace xtopo {
namespace {

static_assert(kMaxGpus + 1 <= solve::kMaxVertices);

/// Partitions the NICs into sets whose members are pairwise `alike`.
std::vector<RingEnds> ends_by(const Graph& graph, const std::vector<NicIndex>& nics, auto alike) {
  std::vector<RingEnds> sets;
  for (const NicIndex nic : nics) {
    const auto set = std::ranges::find_if(sets, [&](const RingEnds& ends) {
      return std::ranges::all_of(ends.entries, [&](NicIndex other) {
        return alike(graph.endpoints[nic], graph.endpoints[other]);
      });
    });
    RingEnds& ends = set == sets.end() ? sets.emplace_back() : *set;
    ends.entries.push_back(nic);
    ends.exits.push_back(nic);
  }
  return sets;
}

class ProblemBuilder {
 public:
  ProblemBuilder(const Paths& paths, HopTable& hops, const RingLimits& limits)
      : paths_(paths), hops_(hops), limits_(limits), nic_pairs_(hops.to_nics(limits.to_nics)) {}

  RingProblem build() && {
    const Graph& graph = paths_.graph();
    const std::vector<HopTable::Pair>& pairs = hops_.between_gpus(limits_.between_gpus);
    problem_.has_depot = !hops_.nics().empty();
    problem_.vertices = hops_.gpus().size() + problem_.first_inner();
    problem_.arcs.reserve(2 * (pairs.size() + nic_pairs_.size()));
    problem_.uses.reserve(4 * pairs.size() + 16 * nic_pairs_.size());
    problem_.arc_nics.reserve(2 * nic_pairs_.size());
    problem_.capacities.reserve(graph.links.size() + 1);
    for (const Link& link : graph.links) problem_.capacities.push_back(link.capacity.gb_per_s);
    if (limits_.between_gpus > PathClass::xgmi)
      problem_.capacities.push_back(indirect_limit(paths_).gb_per_s);

    // A ring must leave on the network plane that it entered on, since no host connects two planes.
    add_nic_arcs(!limits_.ends.empty()
                     ? limits_.ends
                     : ends_by(graph, hops_.nics(), limits_.one_rail ? on_one_rail : can_talk));
    for (const auto& [near, far, out, back] : pairs) {
      add({vertex(near), vertex(far)}, limits_.between_gpus, out, back);
      add({vertex(far), vertex(near)}, limits_.between_gpus, back, out);
    }
    if (!may_have_tour(problem_)) return {};
    problem_.resource_links = transformed(merge_resources(problem_), [&](solve::ResourceId link) {
      return link < graph.links.size() ? std::optional(LinkId{link}) : std::nullopt;
    });
    return std::move(problem_);
  }

 private:
  [[nodiscard]] solve::Vertex vertex(std::size_t gpu) const { return problem_.first_inner() + gpu; }

  void add_nic_arcs(const std::vector<RingEnds>& groups) {
    problem_.groups = std::max<std::size_t>(groups.size(), 1);
    for (std::size_t index = 0; index < groups.size(); ++index) {
      const RingEnds& ends = groups[index];
      const auto group = static_cast<std::uint16_t>(index);
      if (limits_.one_rail && !serves_both_ends(ends)) continue;

      for (const auto& [gpu, position, out, back] : nic_pairs_) {
        const NicIndex nic = hops_.nics()[position];
        if (std::ranges::count(ends.entries, nic) > 0)
          add({0, vertex(gpu), group}, limits_.to_nics, back, out);
        if (std::ranges::count(ends.exits, nic) > 0)
          add({vertex(gpu), 0, group}, limits_.to_nics, out, back);
        if (problem_.arc_nics.size() < problem_.arcs.size())
          problem_.arc_nics.resize(problem_.arcs.size(), nic);
      }
    }
  }

  /// A ring's first and last GPUs differ, so a rail that only one GPU can reach is of no use.
  [[nodiscard]] bool serves_both_ends(const RingEnds& rail) const {
    const auto reaches = [&](const HopTable::Pair& pair) {
      return pair.out.path_class <= limits_.to_nics &&
             std::ranges::count(rail.exits, hops_.nics()[pair.far]) > 0;
    };
    return std::cmp_greater_equal(std::ranges::count_if(nic_pairs_, reaches),
                                  std::min<std::size_t>(hops_.gpus().size(), 2));
  }

  void add(solve::Arc arc, PathClass limit, const HopTable::HopRoute& route,
           const HopTable::HopRoute& reverse) {
    const PathClass path_class =
        limits_.mirrored ? std::max(route.path_class, reverse.path_class) : route.path_class;
    if (path_class > limit) return;
    arc.tier = static_cast<std::uint8_t>(path_class);
    arc.first_use = problem_.uses.size();
    use(route);
    if (limits_.mirrored) use(reverse);
    for (int ring = 0; ring < (limits_.mirrored ? 2 : 1); ++ring) {
      // The hops between a GPU's partitions are charged to the arc that leaves it.
      if (arc.from >= vertex(0)) use(hops_.inside(arc.from - vertex(0)));
      // Every tour leaves vertex 0 exactly once, so indirect_limit() is charged to those arcs.
      if (arc.from == 0 && limits_.between_gpus > PathClass::xgmi)
        problem_.uses.push_back(problem_.capacities.size() - 1);
    }
    arc.end_use = problem_.uses.size();
    problem_.arcs.push_back(arc);
  }

  void use(const HopTable::HopRoute& route) {
    for (const LinkId link : hops_.resources(route))
      problem_.uses.push_back(static_cast<solve::ResourceId>(link));
  }

  const Paths& paths_;
  HopTable& hops_;
  const RingLimits& limits_;
  const std::vector<HopTable::Pair>& nic_pairs_;
  RingProblem problem_;
};

}  // namespace

RingProblem make_problem(const Paths& paths, HopTable& hops, const RingLimits& limits) {
  return ProblemBuilder(paths, hops, limits).build();
}

Channel ring_of(const Paths& paths, const HopTable& hops, const RingProblem& problem,
                const solve::Tour& tour) {
  Channel ring;
  ring.gpus.reserve(paths.machine().gpus.size());
  for (const solve::ArcId id : tour) {
    const solve::Arc& arc = problem.arcs[id];
    if (problem.at_depot(arc)) (arc.from == 0 ? ring.entry : ring.exit) = problem.arc_nics[id];
    if (arc.from < problem.first_inner()) continue;
    for (const GpuIndex partition : hops.gpus()[arc.from - problem.first_inner()])
      ring.gpus.push_back(partition);
  }
  put_nic_users_at_ends(paths, ring);
  return ring;
}

}  // namespace xtopo
