#include "results/results_review.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/text.hpp"
#include "rccl/stock_rccl.hpp"
#include "results/run_comparison.hpp"
#include "topo/finding_ids.hpp"

namespace xtopo {
namespace {

void count_wrong_elements(const BenchmarkRun& run, RunReview& review) {
  std::map<std::string, double> by_kind;
  for (const BenchmarkRow& row : run.rows) {
    for (const std::optional<Measurement>& measured : {row.out_of_place, row.in_place}) {
      if (measured && measured->wrong)
        by_kind[std::string(trim(cat(row.type, ' ', row.operation)))] += *measured->wrong;
    }
  }
  for (const auto& [kind, wrong] : by_kind) {
    review.wrong += wrong;
    review.has_right_kind |= wrong == 0;
    if (wrong > 0) review.wrong_kinds.push_back(kind);
  }
}

/// The absolute log ratio of measured to predicted time at the largest size.
double prediction_error(const std::vector<SizeComparison>& sizes) {
  return std::abs(std::log(sizes.back().measured.time_us / sizes.back().predicted.time_us));
}

class RunReviewer {
 public:
  explicit RunReviewer(const ResultsContext& context) : context_(context) {}

  RunReview review(const BenchmarkRun& run) {
    RunReview review{run.where,
                     run.collective ? std::string(to_string(*run.collective)) : run.name};
    count_wrong_elements(run, review);
    if (review.name.empty()) review.name = "a collective";
    try {
      return compared(run, review);
    } catch (const Error& error) {
      review.unrated = error.what();
      return review;
    }
  }

 private:
  struct Model {
    TrafficRatings planned;
    RunCauses possible_causes;
    Findings ring_limit;  ///< The finding of two_ring_cap(), if any.
    std::optional<RcclRings> rings = {};
  };

  /// Most runs in a file share their hosts and GPUs, so each such job is planned only once.
  const Model& model_of(const RunPlacement& placement) {
    const std::pair key(placement.hosts, placement.gpus);
    if (const auto known = models_.find(key); known != models_.end()) return known->second;
    const PlannedJob job = plan_like_hosts(select_gpus(*context_.machine, placement.gpus),
                                           context_.settings, placement.hosts);
    const Paths& paths = job.domains.front().paths;
    const TrafficRatings planned = rate_traffic(job);
    std::optional<RcclRings> rings;
    if (context_.log != nullptr)
      rings = rings_in_log(*context_.log, context_.from_log ? nullptr : context_.machine,
                           placement.hosts, static_cast<int>(planned.ranks()));
    if (!rings && context_.graph_file != nullptr)
      rings = rings_in_graph_file(paths, *context_.graph_file);
    const Findings limit = rings && rings->ran.rings_from_rccl ? Findings{} : two_ring_cap(paths);
    Model model{planned, {context_.findings, paths, job.rating.bandwidth, limit}, limit, rings};
    return models_.emplace(key, std::move(model)).first->second;
  }

  RunReview compared(const BenchmarkRun& run, RunReview review) {
    if (context_.machine == nullptr) throw Error("the log", "it shows no machine");
    if (run.candidates.empty()) throw Error("the run", "xtopo has no model of this collective");
    review.placement = place_run(run, *context_.machine, context_.size);
    review.gpus = device_names(*context_.machine, review.placement.gpus);
    const Model& model = model_of(review.placement);

    const Launch launch = review.placement.launch;
    const TrafficRatings& as_run = model.rings ? model.rings->ran : model.planned;

    // If the output fits several collectives, choose the one whose prediction is closest.
    Collective chosen{};
    for (const Collective collective : run.candidates) {
      std::vector<SizeComparison> sizes = compare_sizes(run, as_run, collective, launch);
      if (sizes.empty()) throw Error("the run", "no row has both a size and a time");
      if (!review.sizes.empty() && prediction_error(review.sizes) <= prediction_error(sizes))
        continue;
      review.sizes = std::move(sizes);
      chosen = collective;
    }
    review.name = to_string(chosen);
    review.name_assumed = run.candidates.size() > 1;
    if (const std::optional<RcclRings>& rings = model.rings) {
      const SizeComparison ours = compare_sizes(run, rings->ours, chosen, launch).back();
      review.rings_from = rings->source;
      review.rings_compared =
          compare_rings(*rings, ours.bytes, review.sizes.back().predicted, ours.predicted);
    }

    using enum SpeedVerdict::Pace;
    review.bandwidth = judge_bandwidth(review.sizes);
    review.latency = judge_latency(review.sizes, review.bandwidth);
    const bool has_large_sizes = review.bandwidth.pace != unmeasured;
    // Findings give their losses from xtopo's plan, so causes are judged against that plan.
    const std::vector<SizeComparison> on_plan = compare_sizes(run, model.planned, chosen, launch);
    const SpeedVerdict against_plan = judge_bandwidth(on_plan);
    if (const double speedup = model.possible_causes.speedup_if_repaired();
        speedup > 1 && has_large_sizes && review.bandwidth.pace != fast) {
      const SpeedVerdict repaired = judge_bandwidth(on_plan, speedup);
      if (repaired.pace == slow) review.if_repaired = repaired;
    }
    auto [ids, sentence] = model.possible_causes.account_for(review.latency, against_plan,
                                                             review.if_repaired.has_value());
    if (!review.if_repaired && has_large_sizes && review.bandwidth.pace != slow &&
        against_plan.pace == slow && !ids.empty())
      review.if_repaired = against_plan;
    if (review.latency.pace != slow && review.bandwidth.pace != slow && !review.if_repaired)
      return review;
    if (!model.ring_limit.empty() && std::ranges::count(ids, model.ring_limit.front().id) > 0)
      review.ring_limit = model.ring_limit.front();
    review.causes = std::move(ids);
    review.account = std::move(sentence);
    return review;
  }

  const ResultsContext& context_;
  std::map<std::pair<int, std::vector<GpuIndex>>, Model> models_;
};

std::string tenths(double value) { return decimal(std::round(value * 10) / 10); }

/// "busbw is 254.2 GB/s where 404.3 is predicted".
std::string busbw_against_prediction(const SpeedVerdict& verdict,
                                     const std::optional<SpeedVerdict>& if_repaired = {}) {
  const double predicted = verdict.typical.predicted.busbw.gb_per_s;
  const std::string measured = cat("busbw is ", tenths(verdict.share() * predicted), " GB/s");
  if (!if_repaired) return cat(measured, " where ", tenths(predicted), " is predicted");
  return cat(measured, ", and should be about ",
             tenths(if_repaired->typical.predicted.busbw.gb_per_s), " with its worst fault fixed");
}

std::optional<Finding> wrong_results(const RunReview& run) {
  if (run.wrong == 0) return {};
  return Finding(
      "results-wrong", Severity::error, run.where,
      cat(run.name, " gave wrong values", run.has_right_kind ? " only" : "", " for ",
          join_some(run.wrong_kinds, 6), ": #wrong adds up to ", run.wrong),
      run.has_right_kind
          ? "the other types and operations are right, so suspect the library's kernel for this "
            "one, or the benchmark's tolerance, before the hardware. Try another release of each"
          : "trust no job on these hosts until this is explained. Look for memory and link errors "
            "in dmesg and amd-smi, and try another type, and fewer GPUs or hosts, to find the "
            "fault");
}

std::string advice_for_slow(const RunReview& run) {
  if (!run.causes.empty()) return "fix the cause, and run the benchmark again";
  const std::string guess = cat("the output does not list its hosts, so if there were more than ",
                                run.placement.hosts, ", give --hosts. Otherwise ");
  return cat(run.placement.hosts_assumed ? guess : "",
             "check every host of the job, with its NCCL_DEBUG=INFO output as --log. xtopo cannot "
             "see congestion, clocks or other jobs");
}

std::optional<Finding> slow_results(const RunReview& run) {
  if (run.account.empty()) return {};
  std::vector<std::string> faults;
  bool confirmed = false;
  if (run.latency.pace == SpeedVerdict::Pace::slow) {
    const SizeComparison& size = run.latency.typical;
    faults.push_back(cat("latency is off: small sizes take ", tenths(size.measured.time_us),
                         " us where ", tenths(size.predicted.time_us), " is predicted"));
    confirmed = run.latency.confirmed;
  }
  if (run.bandwidth.pace == SpeedVerdict::Pace::slow || run.if_repaired) {
    faults.push_back("bandwidth is off: at large sizes " +
                     busbw_against_prediction(run.bandwidth, run.if_repaired));
    confirmed = confirmed || run.bandwidth.confirmed;
  }
  const bool slow_within_range =
      run.bandwidth.slow_within_range && run.causes.empty() && faults.size() == 1;
  Finding finding("results-slow",
                  confirmed && !slow_within_range ? Severity::warning : Severity::note, run.where,
                  cat("in ", run.name, ", ", join(faults, "; ")),
                  confirmed ? advice_for_slow(run)
                            : "run it again over more sizes, such as with -b 1K -e 8G -f 2");
  finding.add_detail(run.account);
  if (!confirmed) finding.add_detail("Only one size shows it, so it may be noise");
  if (slow_within_range) finding.add_detail("The range is wide for this job, and includes the run");
  return finding;
}

std::optional<Finding> fast_results(const RunReview& run) {
  if (run.bandwidth.pace != SpeedVerdict::Pace::fast) return {};
  return Finding("results-fast", Severity::note, run.where,
                 cat("in ", run.name, ", ", busbw_against_prediction(run.bandwidth),
                     ", so the machine given may not be the one that ran"),
                 "give a dump or a capture of one of the run's hosts, with the run's settings");
}

std::optional<Finding> unrated_results(const RunReview& run) {
  if (!run.unrated) return {};
  return Finding(
      "results-unrated", Severity::note, run.where,
      cat(run.name, " is not compared with a prediction (", *run.unrated, ')'),
      "a prediction needs a job that `xtopo predict` can model, and one of its hosts as the input: "
      "a dump, a capture, or a log made with NCCL_DEBUG=INFO NCCL_DEBUG_SUBSYS=INIT,ENV,GRAPH");
}

/// At most one finding per id, taken from the first run that has its highest severity.
Findings findings_of_runs(const std::vector<RunReview>& runs, bool is_asked_for) {
  Findings findings;
  for (const auto rule : {wrong_results, slow_results, fast_results, unrated_results}) {
    std::optional<Finding> kept;
    std::size_t count = 0;
    for (const RunReview& run : runs) {
      std::optional<Finding> finding = rule(run);
      if (!finding) continue;
      ++count;
      if (!kept || finding->severity > kept->severity) kept = std::move(finding);
    }
    if (count > 1) kept->add_detail(cat(count, " of the ", runs.size(), " runs have this finding"));
    // If no run could be compared, --results has checked nothing, which deserves a warning.
    if (kept && is_asked_for && rule == unrated_results && count == runs.size())
      kept->severity = Severity::warning;
    if (kept) findings.push_back(std::move(*kept));
  }
  return findings;
}

}  // namespace

ResultsReview review_results(const std::vector<BenchmarkRun>& runs, const ResultsContext& context) {
  RunReviewer reviewer(context);
  ResultsReview review;
  for (const BenchmarkRun& run : runs) review.runs.push_back(reviewer.review(run));
  review.findings = findings_of_runs(review.runs, context.is_asked_for);
  // The machine check reports the two-ring limit only for a job on all GPUs, so add it if missing.
  const auto limited = std::ranges::find_if(
      review.runs, [](const RunReview& run) { return run.ring_limit.has_value(); });
  if (limited != review.runs.end() &&
      std::ranges::count(context.findings, limited->ring_limit.value().id, &Finding::id) == 0)
    review.findings.push_back(limited->ring_limit.value());
  return review;
}

}  // namespace xtopo
