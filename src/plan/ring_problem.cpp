#include "plan/ring_problem.hpp"

#include <algorithm>

#include "base/limits.hpp"

namespace xtopo {
namespace {

static_assert(kMaxGpus + 1 <= solve::kMaxVertices);

class ProblemBuilder {
 public:
  ProblemBuilder(const Graph& graph, const HopTable& hops, const RingLimits& limits)
      : graph_(graph), hops_(hops), limits_(limits) {}

  RingProblem build() && {
    problem_.has_depot = !hops_.nics().empty();
    problem_.vertices = hops_.gpus().size() + problem_.first_inner();
    if (limits_.one_rail && problem_.has_depot) problem_.groups = hops_.nics().size();
    for (const Link& link : graph_.links) problem_.capacities.push_back(link.capacity.gb_per_s);
    add_gpu_arcs();
    add_nic_arcs();
    for (const solve::ResourceId link : merge_resources(problem_))
      problem_.resource_links.push_back(LinkId{link});
    return std::move(problem_);
  }

 private:
  [[nodiscard]] solve::Vertex vertex(std::size_t gpu) const { return problem_.first_inner() + gpu; }

  void add_gpu_arcs() {
    for (std::size_t from = 0; from < hops_.gpus().size(); ++from) {
      for (std::size_t to = 0; to < hops_.gpus().size(); ++to) {
        if (from != to)
          add({vertex(from), vertex(to)}, {}, hops_.between(from, to), hops_.between(to, from));
      }
    }
  }

  void add_nic_arcs() {
    const std::vector<NicIndex>& nics = hops_.nics();
    for (std::size_t nic = 0; nic < nics.size(); ++nic) {
      if (limits_.one_rail && !rail_serves_both_ends(nic)) continue;
      std::uint16_t group = 0;  // The first NIC on this one's rail.
      while (limits_.one_rail && !share_rail(group, nic)) ++group;
      for (std::size_t gpu = 0; gpu < hops_.gpus().size(); ++gpu) {
        add({0, vertex(gpu), group}, nics[nic], hops_.entry(nic, gpu), hops_.exit(gpu, nic));
        add({vertex(gpu), 0, group}, nics[nic], hops_.exit(gpu, nic), hops_.entry(nic, gpu));
      }
    }
  }

  [[nodiscard]] bool share_rail(std::size_t a, std::size_t b) const {
    return on_one_rail(graph_.endpoints[hops_.nics()[a]], graph_.endpoints[hops_.nics()[b]]);
  }

  /// A ring's first and last GPUs differ, so a rail that only one GPU can reach is of no use.
  [[nodiscard]] bool rail_serves_both_ends(std::size_t nic) const {
    std::size_t within_reach = 0;
    for (std::size_t other = 0; other < hops_.nics().size(); ++other) {
      if (!share_rail(other, nic)) continue;
      for (std::size_t gpu = 0; gpu < hops_.gpus().size(); ++gpu)
        within_reach += hops_.exit(gpu, other).path_class <= limits_.to_nics ? 1 : 0;
    }
    return within_reach >= std::min<std::size_t>(hops_.gpus().size(), 2);
  }

  void add(solve::Arc arc, std::optional<NicIndex> nic, const Path& path, const Path& reverse) {
    const PathClass path_class =
        limits_.mirrored ? std::max(path.path_class, reverse.path_class) : path.path_class;
    if (path_class > (nic ? limits_.to_nics : limits_.between_gpus)) return;
    arc.tier = static_cast<std::uint8_t>(path_class);
    used_.clear();
    use(path.links);
    if (limits_.mirrored) use(reverse.links);
    // The hops between a GPU's partitions are charged to the arc that leaves it.
    for (int ring = 0; arc.from >= vertex(0) && ring < (limits_.mirrored ? 2 : 1); ++ring)
      use(hops_.inside(arc.from - vertex(0)));
    problem_.add_arc(arc, used_);
    problem_.arc_nics.push_back(nic);
  }

  void use(const std::vector<LinkId>& links) {
    for (const LinkId link : links) used_.push_back(static_cast<solve::ResourceId>(link));
  }

  const Graph& graph_;
  const HopTable& hops_;
  const RingLimits& limits_;
  RingProblem problem_;
  std::vector<solve::ResourceId> used_;  ///< By the arc that is being added.
};

}  // namespace

RingProblem make_problem(const Graph& graph, const HopTable& hops, const RingLimits& limits) {
  return ProblemBuilder(graph, hops, limits).build();
}

}  // namespace xtopo
