// Compares one run's times with the prediction, and finds the faults that account for a slow run.
// docs/logs.md describes the rules.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "predict/time_model.hpp"
#include "results/benchmark_run.hpp"
#include "xtopo/paths.hpp"

namespace xtopo {

struct SizeComparison {
  std::uint64_t bytes = 0;
  Measurement measured;  ///< The fastest at this size, since noise only ever adds time.
  int measurements = 0;
  Prediction predicted;
};

/// Returns the sizes in ascending order. Throws Error if the collective cannot run.
std::vector<SizeComparison> compare_sizes(const BenchmarkRun& run, const TrafficRatings& job,
                                          Collective collective, Launch launch);

/// How a run's latency or bandwidth compares with the prediction.
struct SpeedVerdict {
  enum class Pace { unmeasured, expected, slow, fast };

  Pace pace = Pace::unmeasured;
  bool confirmed = false;       ///< The verdict rests on more than one measurement.
  SizeComparison typical = {};  ///< The median of the sizes that were judged.
  /// The run is slow, but doubts make the predicted range wide enough to include it.
  bool slow_within_range = false;

  /// The typical size's speed, as a share of the predicted one.
  [[nodiscard]] double share() const {
    return typical.predicted.time_us / typical.measured.time_us;
  }
};
std::string_view to_string(SpeedVerdict::Pace pace);

/// Judges the largest sizes, as if the machine's links were `speedup` times as fast.
SpeedVerdict judge_bandwidth(std::span<const SizeComparison> sizes, double speedup = 1);
/// Judges the smallest sizes, after subtracting the time that a slow `bandwidth` explains. Suppose
/// that large sizes run at half their predicted speed, and a small size is predicted to take 20 us
/// of latency and 4 us of transfer. Its transfer should then take 8 us, so a measured 30 us is
/// judged as 26 us.
SpeedVerdict judge_latency(std::span<const SizeComparison> sizes, const SpeedVerdict& bandwidth);

/// The findings that can affect one job.
class RunCauses {
 public:
  /// `job` has the run's GPUs and hosts, and its rings deliver `rating`. `limits` are RCCL's own.
  RunCauses(const Findings& findings, const Paths& job, Bandwidth rating, Findings limits);

  /// The factor by which ring bandwidth would rise if the machine's worst fault were repaired.
  [[nodiscard]] double speedup_if_repaired() const;

  struct Account {
    std::vector<std::string> ids;
    std::string sentence;
  };
  /// Explains a slow run. `bandwidth` is the verdict against the machine as it is. Set
  /// `cite_machine_faults` if the run is slow against the repaired machine.
  [[nodiscard]] Account account_for(const SpeedVerdict& latency, const SpeedVerdict& bandwidth,
                                    bool cite_machine_faults) const;

 private:
  Bandwidth rating_;
  Findings machine_faults_;  ///< Machine faults, which the prediction already includes.
  Findings job_faults_;      ///< Faults in how the job ran, which the prediction ignores.
};

}  // namespace xtopo
