#include "plan/rings.hpp"

#include <algorithm>

#include "base/finding_ids.hpp"
#include "base/text.hpp"
#include "plan/explain.hpp"
#include "plan/rails.hpp"
#include "plan/search_space.hpp"
#include "solve/solver.hpp"

namespace xtopo {
namespace {

// Budgets are in search steps, each a few nanoseconds. Most machines need under a hundredth of
// them.

/// For finding any ring at all. It allows a few exhaustive searches of 16 GPUs, one for each class.
constexpr std::int64_t kFirstRingBudget = 40'000'000;
/// For the best rings and their bound. It holds the worst case to some tens of milliseconds.
constexpr std::int64_t kSearchBudget = 8'000'000;
/// For each attempt to find equally good rings that are nicer, which is not worth a millisecond.
constexpr std::int64_t kPreferenceBudget = 300'000;

class RingChooser {
 public:
  RingChooser(const Paths& paths, const std::vector<std::size_t>& counts)
      : paths_(paths), hops_(paths), counts_(counts) {}

  RingChoice choose() && {
    if (hops_.gpus().size() == 1 && hops_.nics().empty()) return within_one_gpu();
    solve::Budget first_ring_budget(kFirstRingBudget);
    SearchSpace space = find_search_space(paths_, hops_, first_ring_budget);

    solve::Budget budget(kSearchBudget);
    solve::Solver solver(space.problem, std::move(space.tour), counts_, budget);
    solver.maximise();
    adopt(space.problem, solver.tours(), space.limits);
    choice_.bound = explain(paths_, hops_, space.problem, solver.best_proof());

    const double close_to_bound = solver.best_proof().bound * solve::kCloseEnough;
    const bool optimal = solver.bandwidth() >= close_to_bound;
    if (!optimal) report_shortfall(solver, budget);
    if (!space.certain) {
      choice_.findings.push_back(
          {"search-budget", Severity::note, "plan",
           "a ring of a better class may exist; the search for one ran out of its budget",
           "nothing to do"});
    }
    good_enough_ = optimal ? close_to_bound : solver.bandwidth() * solve::kCloseEnough;
    apply_preferences(space);
    return std::move(choice_);
  }

 private:
  RingChoice within_one_gpu() {
    choice_.rings = {{hops_.gpus().front()}};
    choice_.bound = {
        rate_rings(paths_, choice_.rings).bandwidth, {}, "the ring never leaves one GPU"};
    return std::move(choice_);
  }

  /// Takes these tours as the rings, and notes the tightest limits that they keep to.
  void adopt(const RingProblem& problem, const solve::Tours& tours, const RingLimits& limits) {
    choice_.rings.clear();
    kept_ = {PathClass::loc, PathClass::loc, true};
    for (const solve::Tour& tour : tours) {
      Channel ring;
      ring.gpus.reserve(paths_.machine().gpus.size());
      for (const solve::ArcId id : tour) {
        const solve::Arc& arc = problem.arcs[id];
        const std::optional<NicIndex> nic = problem.arc_nics[id];
        PathClass& worst = nic ? kept_.to_nics : kept_.between_gpus;
        worst = std::max(worst, class_of(arc));
        if (nic) (arc.from == 0 ? ring.entry : ring.exit) = nic;
        if (arc.from < problem.first_inner()) continue;
        const Partitions& partitions = hops_.gpus()[arc.from - problem.first_inner()];
        ring.gpus.insert(ring.gpus.end(), partitions.begin(), partitions.end());
      }
      kept_.one_rail = kept_.one_rail && !changes_rail(paths_, ring);
      put_nic_users_at_ends(paths_, ring);
      choice_.rings.push_back(ring);
      if (limits.mirrored) choice_.rings.push_back(reversed(paths_, ring));
    }
  }

  /// Adopts rings within `limits` if they are nearly as good as the best.
  bool try_within(const RingLimits& limits) {
    const std::size_t rings_per_tour = limits.mirrored ? 2 : 1;
    std::vector<std::size_t> counts;
    for (const std::size_t count : counts_) {
      if (count % rings_per_tour == 0) counts.push_back(count / rings_per_tour);
    }
    if (counts.empty() || counts.front() != 1) return false;

    solve::Budget budget(kPreferenceBudget);
    const RingProblem problem = make_problem(paths_.graph(), hops_, limits);
    solve::Tour tour = any_tour(problem, budget).tour;
    if (tour.empty()) return false;
    solve::Solver solver(problem, std::move(tour), std::move(counts), budget);
    if (!solver.reach(good_enough_ / static_cast<double>(rings_per_tour))) return false;
    adopt(problem, solver.tours(), limits);
    return true;
  }

  void apply_preferences(const SearchSpace& space) {
    const bool must_keep_rail = paths_.settings().cross_nic == 0;
    for (const PathClass better : classes_between_gpus(hops_, kept_.between_gpus)) {
      if (better < space.best_between_gpus) continue;
      if (better == kept_.between_gpus ||
          try_within({better, space.limits.to_nics, must_keep_rail}))
        break;
    }
    for (const PathClass better : classes_to_nics(hops_, kept_.to_nics)) {
      if (better == kept_.to_nics || try_within({kept_.between_gpus, better, must_keep_rail}))
        break;
    }
    if (kept_.one_rail || try_within({kept_.between_gpus, kept_.to_nics, true})) return;
    if (pair_up(choice_.rings) || try_within({kept_.between_gpus, kept_.to_nics, false, true}))
      return;
    add_mirror_images();
  }

  void add_mirror_images() {
    std::vector<Channel> doubled;
    for (const Channel& ring : choice_.rings)
      doubled.insert(doubled.end(), {ring, reversed(paths_, ring)});
    if (!std::ranges::binary_search(counts_, doubled.size())) return;
    const Rating rating = rate_rings(paths_, doubled);
    if (rating.bandwidth.gb_per_s >= good_enough_ &&
        rating.between_gpus <= std::max(kept_.between_gpus, PathClass::xgmi) &&
        rating.to_nics <= kept_.to_nics) {
      choice_.rings = std::move(doubled);
    }
  }

  void report_shortfall(const solve::Solver& solver, const solve::Budget& budget) {
    if (solver.is_best_for_counts()) {
      choice_.findings.push_back(
          {"channel-limit", Severity::note, "plan",
           cat("no allowed number of rings, up to ", counts_.back(), ", can deliver more"),
           "raise NCCL_MAX_NCHANNELS"});
      return;
    }
    const bool exact = hops_.gpus().size() <= solve::kMostVerticesForExactBound;
    choice_.findings.push_back(
        {"search-budget", Severity::note, "plan",
         cat(budget.spent() ? "the search ran out of its work budget"
                            : "the search found no better rings",
             exact ? ""
                   : cat("; past ", solve::kMostVerticesForExactBound,
                         " GPUs the bound comes from cuts alone, and may be out of reach")),
         "a higher NCCL_MAX_NCHANNELS may help"});
  }

  const Paths& paths_;
  HopTable hops_;
  const std::vector<std::size_t>& counts_;
  RingChoice choice_;
  RingLimits kept_;
  double good_enough_ = 0;
};

}  // namespace

RingChoice choose_rings(const Paths& paths, const std::vector<std::size_t>& counts) {
  return RingChooser(paths, counts).choose();
}

}  // namespace xtopo
