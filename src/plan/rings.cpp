#include "plan/rings.hpp"

#include <algorithm>

#include "plan/class_limits.hpp"
#include "plan/explain.hpp"
#include "plan/rails.hpp"
#include "plan/solver.hpp"
#include "topo/text.hpp"

namespace xtopo {
namespace {

// In steps of a search, each a few nanoseconds. Most machines need under a hundredth of this.
constexpr std::int64_t kScopeBudget = 40'000'000;
constexpr std::int64_t kSearchBudget = 8'000'000;
constexpr std::int64_t kPreferenceBudget = 300'000;

class Chooser {
 public:
  Chooser(const Paths& paths, const std::vector<std::size_t>& counts)
      : paths_(paths), hops_(paths), counts_(counts) {}

  RingChoice choose() && {
    if (hops_.gpus().size() == 1 && hops_.nics().empty()) return within_one_gpu();
    Budget scope_budget(kScopeBudget);
    Scope scope = find_scope(paths_, hops_, scope_budget);

    Budget budget(kSearchBudget);
    Solver solver(scope.problem, std::move(scope.tour), counts_, budget);
    solver.maximise();
    adopt(scope.problem, solver.tours(), scope.limits);
    choice_.bound = explain(paths_, hops_, scope.problem, solver.best_proof());

    const double close_to_bound = solver.best_proof().bound * kCloseEnough;
    const bool optimal = solver.bandwidth() >= close_to_bound;
    if (!optimal) report_shortfall(solver, budget);
    if (!scope.certain) {
      choice_.findings.push_back(
          {"search-budget", Severity::note, "plan",
           "a ring of a better class may exist; the search for one ran out of its budget",
           "nothing to do"});
    }
    good_enough_ = optimal ? close_to_bound : solver.bandwidth() * kCloseEnough;
    apply_preferences(scope);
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
  void adopt(const Problem& problem, const Tours& tours, const Limits& limits) {
    choice_.rings.clear();
    kept_ = {PathClass::loc, PathClass::loc, true};
    for (const Tour& tour : tours) {
      Channel ring;
      ring.gpus.reserve(paths_.machine().gpus.size());
      for (const ArcId id : tour) {
        const Arc& arc = problem.arcs[id];
        PathClass& worst = arc.nic == Arc::kNoNic ? kept_.between_gpus : kept_.to_nics;
        worst = std::max(worst, arc.path_class);
        if (arc.nic != Arc::kNoNic)
          (arc.from == 0 ? ring.entry : ring.exit) = hops_.nics()[arc.nic];
        if (arc.from < problem.first_gpu()) continue;
        const std::vector<std::size_t>& partitions = hops_.gpus()[arc.from - problem.first_gpu()];
        ring.gpus.insert(ring.gpus.end(), partitions.begin(), partitions.end());
      }
      kept_.same_nic = kept_.same_nic && ring.entry == ring.exit;
      put_nic_users_at_ends(paths_, ring);
      choice_.rings.push_back(ring);
      if (limits.mirrored) choice_.rings.push_back(reversed(paths_, ring));
    }
  }

  /// Adopts rings within `limits` if they are nearly as good as the best.
  bool try_within(const Limits& limits) {
    const std::size_t rings_per_tour = limits.mirrored ? 2 : 1;
    std::vector<std::size_t> counts;
    for (const std::size_t count : counts_) {
      if (count % rings_per_tour == 0) counts.push_back(count / rings_per_tour);
    }
    if (counts.empty() || counts.front() != 1) return false;

    Budget budget(kPreferenceBudget);
    const Problem problem = make_problem(paths_.graph(), hops_, limits);
    Tour tour = any_tour(problem, budget).tour;
    if (tour.empty()) return false;
    Solver solver(problem, std::move(tour), std::move(counts), budget);
    if (!solver.reach(good_enough_ / static_cast<double>(rings_per_tour))) return false;
    adopt(problem, solver.tours(), limits);
    return true;
  }

  void apply_preferences(const Scope& scope) {
    const bool must_keep_nic = paths_.settings().cross_nic == 0;
    for (const PathClass better : classes_between_gpus(hops_, kept_.between_gpus)) {
      if (better < scope.best_between_gpus) continue;
      if (better == kept_.between_gpus || try_within({better, scope.limits.to_nics, must_keep_nic}))
        break;
    }
    for (const PathClass better : classes_to_nics(hops_, kept_.to_nics)) {
      if (better == kept_.to_nics || try_within({kept_.between_gpus, better, must_keep_nic})) break;
    }
    if (kept_.same_nic || try_within({kept_.between_gpus, kept_.to_nics, true})) return;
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

  void report_shortfall(const Solver& solver, const Budget& budget) {
    if (solver.is_best_for_counts()) {
      choice_.findings.push_back(
          {"channel-limit", Severity::note, "plan",
           cat("no allowed number of rings, up to ", counts_.back(), ", can deliver more"),
           "raise NCCL_MAX_NCHANNELS"});
      return;
    }
    const bool exact = hops_.gpus().size() <= kMostGpusForExactBound;
    choice_.findings.push_back(
        {"search-budget", Severity::note, "plan",
         cat(budget.spent() ? "the search ran out of its work budget"
                            : "the search found no better rings",
             exact ? ""
                   : cat("; past ", kMostGpusForExactBound,
                         " GPUs the bound comes from cuts alone, and may be out of reach")),
         "a higher NCCL_MAX_NCHANNELS may help"});
  }

  const Paths& paths_;
  Hops hops_;
  const std::vector<std::size_t>& counts_;
  RingChoice choice_;
  Limits kept_;
  double good_enough_ = 0;
};

}  // namespace

RingChoice choose_rings(const Paths& paths, const std::vector<std::size_t>& counts) {
  return Chooser(paths, counts).choose();
}

}  // namespace xtopo
