// Runs two searches and keeps the better result: one over direct XGMI hops only, and one over all
// hops, capped by indirect_limit(). It then looks for equally fast rings that rank higher by the
// preferences of choose_rings().
#include <algorithm>
#include <bitset>
#include <utility>

#include "base/text.hpp"
#include "plan/bounds.hpp"
#include "plan/channels.hpp"
#include "plan/rails.hpp"
#include "plan/ring_problem.hpp"
#include "solve/solver.hpp"
#include "topo/device_name.hpp"
#include "topo/finding_ids.hpp"

namespace xtopo {
namespace {

// Budgets count search steps, of a few nanoseconds each. Most machines use under 1% of a budget.
/// For each round of the search for the best rings and their bound.
constexpr std::int64_t kSearchBudget = 8'000'000;
/// For each round of a search for equally fast rings that better meet the preferences.
constexpr std::int64_t kPreferenceBudget = 50'000;

constexpr std::size_t kFewRails = 4;

/// The distinct path classes of these hops, best first, up to `worst`.
std::vector<PathClass> classes_of(const std::vector<HopTable::Pair>& pairs, PathClass worst) {
  std::bitset<16> seen;
  for (const HopTable::Pair& pair : pairs) {
    seen[static_cast<std::size_t>(pair.out.path_class)] = true;
    seen[static_cast<std::size_t>(pair.back.path_class)] = true;
  }
  std::vector<PathClass> found;
  found.reserve(seen.count());
  for (std::size_t i = 0; i <= static_cast<std::size_t>(worst); ++i) {
    if (seen[i]) found.push_back(static_cast<PathClass>(i));
  }
  return found;
}

/// A search within given limits. It is cached, because it may be repeated with a lower target.
struct Attempt {
  RingLimits limits;
  RingProblem problem;
  std::vector<solve::Proof> cuts = {};
  std::optional<double> wanted = {};  ///< The target bandwidth of the last search.
};

class RingChooser {
 public:
  RingChooser(HopRouter& router, std::vector<NicIndex> nics, const std::vector<std::size_t>& counts,
              bool one_rail)
      : paths_(router.paths()),
        hops_(router, std::move(nics)),
        counts_(counts),
        must_keep_rail_(one_rail) {}

  RingChoice choose() && {
    if (paths_.job().hosts == 1 && hops_.gpus().size() == 1)
      return {{{hops_.gpus().front()}}, bound_within_one_gpu(paths_), {}};
    if (paths_.job().hosts > 1 && hops_.nics().empty()) explain_no_ring();
    if (!hops_.nics().empty()) nic_bound_ = bound_by_nics(paths_, hops_.nics());
    if (hops_.partitions_are_direct() && nic_bound_ &&
        try_nearest_nics(nic_bound_->bandwidth.gb_per_s)) {
      choice_.bound = *nic_bound_;
      return std::move(choice_);
    }
    if (hops_.partitions_are_direct()) search(PathClass::xgmi);
    const Bandwidth limit = indirect_limit(paths_);
    if (choice_.bound.bandwidth < limit || !is_near({delivered_}, limit)) search(PathClass::sys);
    if (choice_.rings.empty()) explain_no_ring();

    const double close_to_bound = choice_.bound.bandwidth.gb_per_s * solve::kCloseEnough;
    if (delivered_ >= close_to_bound) choice_.findings.clear();
    target_ = delivered_ >= close_to_bound ? close_to_bound : delivered_;
    apply_preferences();
    return std::move(choice_);
  }

 private:
  /// Searches for rings whose hops are of class `between_gpus` or better, and adopts them if they
  /// beat the current rings. Raises the bound to cover such rings.
  void search(PathClass between_gpus) {
    const RingLimits limits{between_gpus, PathClass::sys, must_keep_rail_};
    const RingProblem problem = make_problem(paths_, hops_, limits);
    if (problem.vertices == 0) return;
    const std::vector<solve::Proof> cuts = solve::cut_proofs(problem);
    solve::Solver solver(problem, cuts, counts_, kSearchBudget);
    if (nic_bound_) solver.aim_no_higher_than(nic_bound_->bandwidth.gb_per_s);

    const bool is_done =
        delivered_ >= solver.bound() * solve::kCloseEnough ||
        (between_gpus == PathClass::xgmi && nic_bound_ && try_nearest_nics(solver.bound()));
    if (!is_done && solver.maximise() > delivered_) adopt(problem, solver, limits);

    Bound bound = hops_.lists_every_hop(between_gpus)
                      ? explain(paths_, hops_, problem, solver.best_proof())
                      : bound_by_wiring(paths_);
    if (between_gpus > PathClass::xgmi && indirect_limit(paths_) < bound.bandwidth)
      bound = {indirect_limit(paths_), {}, kIndirectReason};
    if (nic_bound_ && nic_bound_->bandwidth <= bound.bandwidth) bound = *nic_bound_;
    if (bound.bandwidth <= choice_.bound.bandwidth) return;
    choice_.bound = std::move(bound);
    if (delivered_ < choice_.bound.bandwidth.gb_per_s * solve::kCloseEnough)
      choice_.findings = {shortfall(solver)};
  }

  /// Most machines reach their bound on direct hops, with each NIC serving its nearest GPUs. That
  /// search is far smaller, and its result already has the best path classes.
  bool try_nearest_nics(double bound) {
    const std::vector<PathClass> classes =
        classes_of(hops_.to_nics(PathClass::pxb), PathClass::sys);
    if (classes.empty()) return false;
    target_ = bound * solve::kCloseEnough;
    if (try_within({PathClass::xgmi, classes.front(), true})) return true;
    if (must_keep_rail_) return false;

    if (!try_within({PathClass::xgmi, classes.front()})) return false;
    keep_to_rails();
    return true;
  }

  /// Takes the solver's tours as the rings, and records the tightest limits that they satisfy.
  void adopt(const RingProblem& problem, const solve::Solver& solver, const RingLimits& limits) {
    choice_.rings.clear();
    delivered_ = solver.bandwidth() * (limits.mirrored ? 2 : 1);
    satisfied_ = {PathClass::xgmi, PathClass::loc, true};
    for (const solve::Tour& tour : solver.tours()) {
      for (const solve::ArcId id : tour) {
        const solve::Arc& arc = problem.arcs[id];
        PathClass& worst = problem.at_depot(arc) ? satisfied_.to_nics : satisfied_.between_gpus;
        worst = std::max(worst, static_cast<PathClass>(arc.tier));
      }
      choice_.rings.push_back(ring_of(paths_, hops_, problem, tour));
      satisfied_.one_rail = satisfied_.one_rail && !changes_rail(paths_, choice_.rings.back());
      if (limits.mirrored) choice_.rings.push_back(reversed(paths_, choice_.rings.back()));
    }
  }

  Attempt& attempt_within(const RingLimits& limits) {
    const auto known = std::ranges::find(attempts_, limits, &Attempt::limits);
    if (known != attempts_.end()) return *known;
    Attempt& attempt = attempts_.emplace_back(Attempt{limits, make_problem(paths_, hops_, limits)});
    if (attempt.problem.vertices > 0) attempt.cuts = solve::cut_proofs(attempt.problem);
    return attempt;
  }

  /// Adopts rings within `limits` if they are good enough.
  bool try_within(const RingLimits& limits) {
    const std::size_t rings_per_tour = limits.mirrored ? 2 : 1;
    std::vector<std::size_t> counts;
    for (const std::size_t count : counts_) {
      // Mirroring only adds a constraint, so fewer rings than the current ones will rarely suffice.
      if (count % rings_per_tour == 0 && (!limits.mirrored || count >= choice_.rings.size()))
        counts.push_back(count / rings_per_tour);
    }
    if (counts.empty()) return false;
    Attempt& attempt = attempt_within(limits);
    const RingProblem& problem = attempt.problem;
    const double target = target_ / static_cast<double>(rings_per_tour);
    if (std::exchange(attempt.wanted, target_) == target_ || problem.vertices == 0) return false;
    // The linear programme searches each rail in turn: too slow for a preference if there are many.
    const bool thorough = problem.groups <= kFewRails || must_keep_rail_;
    solve::Solver solver(problem, attempt.cuts, std::move(counts), kPreferenceBudget);
    if (!solver.reach(target, thorough)) return false;
    adopt(problem, solver, limits);
    return true;
  }

  void apply_preferences() {
    if (satisfied_.between_gpus > PathClass::xgmi) {
      for (const PathClass better :
           classes_of(hops_.between_gpus(PathClass::sys), satisfied_.between_gpus)) {
        if (better <= PathClass::xgmi) continue;  // The XGMI search has already covered these.
        if (better == satisfied_.between_gpus ||
            try_within({better, PathClass::sys, must_keep_rail_}))
          break;
      }
    }
    for (const PathClass better : classes_of(hops_.to_nics(PathClass::sys), satisfied_.to_nics)) {
      if (better == satisfied_.to_nics ||
          try_within({satisfied_.between_gpus, better, must_keep_rail_}))
        break;
    }
    keep_to_rails();
  }

  void keep_to_rails() {
    if (satisfied_.one_rail || try_within({satisfied_.between_gpus, satisfied_.to_nics, true}))
      return;
    if (pair_up(paths_, choice_.rings) ||
        try_within({satisfied_.between_gpus, satisfied_.to_nics, false, true}))
      return;
    // As a last resort, add the reverse of each ring.
    std::vector<Channel> doubled;
    for (const Channel& ring : choice_.rings)
      doubled.insert(doubled.end(), {ring, reversed(paths_, ring)});
    if (!std::ranges::binary_search(counts_, doubled.size())) return;
    const Rating rating = rate_rings(paths_, doubled);
    if (rating.bandwidth.gb_per_s >= target_ && rating.between_gpus <= satisfied_.between_gpus &&
        rating.to_nics <= satisfied_.to_nics)
      choice_.rings = std::move(doubled);
  }

  [[nodiscard]] Finding shortfall(const solve::Solver& solver) const {
    if (solver.is_best_for_counts())
      return {"channel-limit", Severity::note, "plan",
              cat("no allowed number of rings, up to ", counts_.back(), ", can deliver more"),
              "raise NCCL_MAX_NCHANNELS"};
    const bool exact = hops_.gpus().size() <= solve::kMostVerticesForExactBound;
    return {"search-budget", Severity::note, "plan",
            cat(solver.ran_out() ? "the search ran out of its work budget"
                                 : "the search found no better rings",
                exact ? ""
                      : cat("; past ", solve::kMostVerticesForExactBound,
                            " GPUs the bound comes from cuts alone, and may be out of reach")),
            "a higher NCCL_MAX_NCHANNELS may help"};
  }

  [[noreturn]] void explain_no_ring() const {
    const Machine& machine = paths_.machine();
    const GpuIndex first = hops_.gpus().front().front();
    for (const Partitions& gpu : hops_.gpus()) {
      if (std::max(paths_.gpu_to_gpu(first, gpu.front()).path_class,
                   paths_.gpu_to_gpu(gpu.front(), first).path_class) > PathClass::sys)
        throw NoRing(
            name_of(machine, machine.gpus[gpu.front()]),
            cat("there is no ring: it is cut off from ", name_of(machine, machine.gpus[first]),
                ", which is on another host and shares no fabric with it"));
    }
    if (machine.nics.empty())
      throw NoRing("plan", "the search found no ring within its work budget");
    if (must_keep_rail_ && !machine.nics.front().users.empty())
      throw NoRing(
          cite(paths_.settings(), "NCCL_CROSS_NIC"),
          "there is no ring: a ring needs a NIC that both its first and its last rank can use");
    throw NoRing(name_of(machine, machine.nics.front()),
                 "there is no ring: it is cut off from the GPUs, and so is every other NIC");
  }

  const Paths& paths_;
  HopTable hops_;
  const std::vector<std::size_t>& counts_;
  bool must_keep_rail_;
  RingChoice choice_;
  double delivered_ = 0;  ///< The bandwidth of `choice_.rings`.
  RingLimits satisfied_;
  std::optional<Bound> nic_bound_;
  std::vector<Attempt> attempts_;
  double target_ = 0;
};

}  // namespace

RingChoice choose_rings(HopRouter& router, std::vector<NicIndex> nics,
                        const std::vector<std::size_t>& counts, bool one_rail) {
  return RingChooser(router, std::move(nics), counts, one_rail).choose();
}

}  // namespace xtopo
