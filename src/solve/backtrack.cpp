#include "solve/constructions.hpp"

#include <numeric>

namespace xtopo::solve {
namespace {

class Backtracker {
 public:
  Backtracker(const Problem& problem, std::vector<int> quota, std::size_t count)
      : problem_(problem),
        quota_left_(std::move(quota)),
        count_(count),
        first_leaving_(problem.vertices + 1),
        leaving_(problem.arcs.size()),
        path_(count * problem.vertices) {
    for (const Arc& arc : problem.arcs) ++first_leaving_[arc.from];
    std::partial_sum(first_leaving_.begin(), first_leaving_.end(), first_leaving_.begin());
    for (ArcId arc = problem.arcs.size(); arc-- > 0;)
      leaving_[--first_leaving_[problem.arcs[arc].from]] = arc;
  }

  Tours find(std::int64_t steps) && {
    // Backtracking rarely revisits the first tours, so several short searches beat one long one.
    constexpr int kStarts = 4;
    for (int start = 0; start < kStarts; ++start) {
      steps_left_ = steps / kStarts;
      salt_ = scramble(start);
      if (extend(0, 0, 0, 1)) return tours();
      if (steps_left_ > 0) break;
    }
    return {};
  }

 private:
  bool take(ArcId arc) {
    const std::span<const ResourceId> used = problem_.uses_of(arc);
    if (quota_left_[used.front()] <= 0) return false;
    bool fits = true;
    for (const ResourceId resource : used) fits = --quota_left_[resource] >= 0 && fits;
    if (!fits) release(arc);
    return fits;
  }
  void release(ArcId arc) {
    for (const ResourceId resource : problem_.uses_of(arc)) ++quota_left_[resource];
  }

  bool extend(std::size_t tour, std::size_t depth, Vertex at, std::uint32_t visited) {
    const std::span<const ArcId> arcs(&leaving_[first_leaving_[at]],
                                      first_leaving_[at + 1] - first_leaving_[at]);
    ArcId* const path = &path_[tour * problem_.vertices];
    const bool closes = depth + 1 == problem_.vertices;
    const std::uint32_t forbidden = closes ? ~1U : visited;
    // The order of tours is irrelevant, so break the symmetry: their first arcs must ascend.
    std::size_t index = depth == 0 ? 0 : (salt_ >> (tour + depth) % 32) % arcs.size();
    for (std::size_t left = arcs.size(); left > 0 && --steps_left_ > 0;
         --left, index = index + 1 == arcs.size() ? 0 : index + 1) {
      const ArcId id = arcs[index];
      const Arc& arc = problem_.arcs[id];
      if ((forbidden >> arc.to & 1) != 0 || (closes && arc.group != problem_.arcs[path[0]].group) ||
          (depth == 0 && tour > 0 && id < path_[(tour - 1) * problem_.vertices]) || !take(id))
        continue;
      path[depth] = id;
      if (closes ? tour + 1 == count_ || extend(tour + 1, 0, 0, 1)
                 : extend(tour, depth + 1, arc.to, visited | 1U << arc.to))
        return true;
      release(id);
      // Prune if the later arcs out of vertex 0 have too little quota for the remaining tours.
      if (depth == 0 && !can_start(arcs.subspan(index + 1), count_ - tour)) break;
    }
    return false;
  }

  [[nodiscard]] bool can_start(std::span<const ArcId> arcs, std::size_t tours) const {
    std::size_t starts = 0;
    for (const ArcId arc : arcs) starts += quota_left_[problem_.uses_of(arc).front()];
    return starts >= tours;
  }

  [[nodiscard]] Tours tours() const {
    Tours all;
    all.reserve(count_);
    for (auto first = path_.begin(); first != path_.end(); first += problem_.vertices)
      all.emplace_back(first, first + problem_.vertices);
    return all;
  }

  const Problem& problem_;
  std::vector<int> quota_left_;
  std::size_t count_;
  std::vector<std::uint32_t> first_leaving_;  ///< By vertex: its first index in `leaving_`.
  std::vector<ArcId> leaving_;
  std::vector<ArcId> path_;  ///< All the tours, concatenated.
  std::uint64_t salt_ = 0;
  std::int64_t steps_left_ = 0;
};

}  // namespace

Tours tours_by_backtracking(const Problem& problem, std::vector<int> quota, std::size_t count,
                            std::int64_t steps) {
  return Backtracker(problem, std::move(quota), count).find(steps);
}

}  // namespace xtopo::solve
