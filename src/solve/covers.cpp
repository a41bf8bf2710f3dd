// Tours for large sparse graphs, where depth-first search rarely finds one.
//
// A cycle cover gives each vertex one outgoing and one incoming arc, and bipartite matching finds
// one quickly. Two covers can swap the arcs of an alternating cycle and remain covers with the same
// total load. The search makes such swaps, and swaps with unused arcs, at random. It keeps those
// that add no cycles, until each cover is a single tour.
#include <algorithm>
#include <utility>

#include "solve/constructions.hpp"

namespace xtopo::solve {
namespace {

constexpr ArcId kNoArc = ~ArcId{0};
/// The search restarts after this many moves per arc in use. Some starting covers can never
/// succeed, because swaps between covers preserve the parity of the number of cycles.
constexpr std::size_t kMovesPerArc = 60;
constexpr int kStarts = 12;
/// One in this many moves that add cycles is accepted, to escape local minima.
constexpr std::uint64_t kOddsAgainstWorse = 400;
constexpr std::size_t kLongestDetour = 4;

class CoverSearch {
 public:
  CoverSearch(const Problem& problem, const std::vector<int>& quota, Budget& budget)
      : problem_(problem),
        quota_(quota),
        budget_(budget),
        leaving_(problem.vertices),
        seen_(problem.vertices) {
    for (ArcId id = 0; id < problem.arcs.size(); ++id)
      leaving_[problem.arcs[id].from].push_back(id);
  }

  Tours find(std::size_t count) && {
    for (int start = 0; start < kStarts && !budget_.spent(); ++start) {
      if (match_covers(count) && merge_cycles()) return tours();
    }
    return {};
  }

 private:
  struct Cover {
    std::vector<ArcId> out;  ///< By vertex.
    std::vector<ArcId> in;
    std::size_t defects = 0;  ///< Extra cycles, plus 1 if the two depot arcs differ in group.
  };

  std::size_t random_below(std::size_t limit) { return scramble(++random_) % limit; }
  [[nodiscard]] Vertex from(ArcId arc) const { return problem_.arcs[arc].from; }
  [[nodiscard]] Vertex to(ArcId arc) const { return problem_.arcs[arc].to; }
  [[nodiscard]] bool has_room(ArcId arc) const {
    return std::ranges::all_of(problem_.uses_of(arc),
                               [&](ResourceId used) { return load_[used] < quota_[used]; });
  }
  void put(Cover& cover, ArcId arc) const { cover.out[from(arc)] = cover.in[to(arc)] = arc; }

  bool match_covers(std::size_t count) {
    load_.assign(quota_.size(), 0);
    covers_.assign(
        count, {std::vector(problem_.vertices, kNoArc), std::vector(problem_.vertices, kNoArc)});
    for (Cover& cover : covers_) {
      for (Vertex vertex = 0; vertex < problem_.vertices; ++vertex) {
        ++stamp_;
        if (!augment(cover, vertex)) return false;
      }
      add_load(problem_, cover.out, 1, load_);
      if (overuses(problem_, cover.out, load_, quota_)) return false;
      cover.defects = count_defects(cover);
    }
    return true;
  }

  /// Finds an augmenting path: matches `vertex` to a successor, and rematches any displaced vertex.
  bool augment(Cover& cover, Vertex vertex) {
    const std::vector<ArcId>& arcs = leaving_[vertex];
    const std::size_t first = random_below(arcs.size());
    budget_.spend(arcs.size());
    for (std::size_t i = 0; i < arcs.size(); ++i) {
      const ArcId arc = arcs[(first + i) % arcs.size()];
      if (!has_room(arc) || std::exchange(seen_[to(arc)], stamp_) == stamp_) continue;
      if (cover.in[to(arc)] != kNoArc && !augment(cover, from(cover.in[to(arc)]))) continue;
      put(cover, arc);
      return true;
    }
    return false;
  }

  std::size_t count_defects(const Cover& cover) {
    std::size_t cycles = 0;
    ++stamp_;
    for (Vertex first = 0; first < problem_.vertices; ++first) {
      if (seen_[first] != stamp_) ++cycles;
      for (Vertex at = first; std::exchange(seen_[at], stamp_) != stamp_;) at = to(cover.out[at]);
    }
    budget_.spend(problem_.vertices / 2);
    return cycles - (problem_.arcs[cover.out[0]].group == problem_.arcs[cover.in[0]].group ? 1 : 0);
  }

  bool accepts(std::size_t before, std::size_t after) {
    return after <= before || (after <= before + 2 && random_below(kOddsAgainstWorse) == 0);
  }

  bool merge_cycles() {
    const auto is_tour = [](const Cover& cover) { return cover.defects == 0; };
    for (std::size_t moves = kMovesPerArc * covers_.size() * problem_.vertices;
         moves > 0 && !budget_.spent(); --moves) {
      if (std::ranges::all_of(covers_, is_tour)) return true;
      std::size_t defective = random_below(covers_.size());
      while (is_tour(covers_[defective])) defective = (defective + 1) % covers_.size();
      const std::size_t other = random_below(covers_.size());
      const auto vertex = static_cast<Vertex>(random_below(problem_.vertices));
      if (other == defective) {
        detour(covers_[defective], vertex);
      } else {
        trade(covers_[defective], covers_[other], vertex);
      }
      budget_.spend(covers_.size());
    }
    return false;
  }

  /// Swaps the arcs of the alternating cycle through `first`. The swap is its own inverse.
  void swap_arcs(Cover& a, Cover& b, Vertex first) {
    moved_.clear();
    for (Vertex at = first; moved_.empty() || at != first; at = from(b.in[to(a.out[at])]))
      moved_.push_back(at);
    for (const Vertex at : moved_) {
      const ArcId own = a.out[at];
      put(a, b.out[at]);
      put(b, own);
    }
  }

  void trade(Cover& a, Cover& b, Vertex first) {
    swap_arcs(a, b, first);
    const std::size_t in_a = count_defects(a);
    const std::size_t in_b = count_defects(b);
    if (!accepts(a.defects + b.defects, in_a + in_b)) {
      swap_arcs(a, b, first);
      return;
    }
    a.defects = in_a;
    b.defects = in_b;
  }

  /// Rotates the successors of a few vertices, using other arcs that fit within the quotas.
  void detour(Cover& cover, Vertex first) {
    std::vector<ArcId> added;
    std::vector<ArcId> removed;
    for (Vertex at = first; added.empty() || at != first; at = from(cover.in[to(added.back())])) {
      if (added.size() == kLongestDetour || std::ranges::count(removed, cover.out[at]) > 0) return;
      const std::vector<ArcId>& arcs = leaving_[at];
      const auto closing = std::ranges::find_if(arcs, [&](ArcId arc) {
        return at != first && to(arc) == to(cover.out[first]) && has_room(arc);
      });
      added.push_back(closing != arcs.end() ? *closing : arcs[random_below(arcs.size())]);
      removed.push_back(cover.out[at]);
    }
    const auto replace = [&](const std::vector<ArcId>& old_arcs,
                             const std::vector<ArcId>& new_arcs) {
      add_load(problem_, old_arcs, -1, load_);
      add_load(problem_, new_arcs, 1, load_);
      for (const ArcId arc : new_arcs) put(cover, arc);
    };
    replace(removed, added);
    if (!overuses(problem_, added, load_, quota_)) {
      const std::size_t defects = count_defects(cover);
      if (accepts(cover.defects, defects)) {
        cover.defects = defects;
        return;
      }
    }
    replace(added, removed);
  }

  [[nodiscard]] Tours tours() const {
    Tours all;
    for (const Cover& cover : covers_) {
      Tour& tour = all.emplace_back(1, cover.out[0]);
      while (tour.size() < problem_.vertices) tour.push_back(cover.out[to(tour.back())]);
    }
    return all;
  }

  const Problem& problem_;
  const std::vector<int>& quota_;
  Budget& budget_;
  std::vector<std::vector<ArcId>> leaving_;
  std::vector<Cover> covers_;
  std::vector<int> load_;
  std::vector<std::uint64_t> seen_;  ///< A vertex has been seen if it has the latest stamp.
  std::uint64_t stamp_ = 0;
  std::uint64_t random_ = 0;
  std::vector<Vertex> moved_;
};

}  // namespace

Tours tours_from_covers(const Problem& problem, const std::vector<int>& quota, std::size_t count,
                        Budget& budget) {
  return CoverSearch(problem, quota, budget).find(count);
}

}  // namespace xtopo::solve
