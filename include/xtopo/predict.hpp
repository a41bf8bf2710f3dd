// How long a collective should take. A rating is a ceiling; a prediction is what a library like
// RCCL should measure. docs/prediction.md has the model and its errors.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "xtopo/collective.hpp"
#include "xtopo/job.hpp"

namespace xtopo {
class TimeModel;  // Declared outside the visibility pragma, so that it is not exported.
}

#pragma GCC visibility push(default)
namespace xtopo {

/// Sizes, times, algbw and busbw are as in rccl-tests.
struct Prediction {
  Algorithm algorithm = Algorithm::ring;
  double time_us = 0;
  double low_us = 0;  ///< Nine runs in ten should take between this and `high_us`.
  double high_us = 0;
  double latency_us = 0;  ///< The part of the time that goes on the launch and on hops.
  Bandwidth algbw = {};
  Bandwidth busbw = {};
  int channels = 1;  ///< How many are worth using at this size.
  /// A bit for each way in which the job is unlike the runs that the model was fitted on.
  std::uint32_t doubts = 0;
};

/// A sentence for each doubt. Each has widened the range.
std::vector<std::string_view> describe_doubts(std::uint32_t doubts);

/// Immutable, so any number of threads may share one.
class Predictor {
 public:
  /// For a job of `plan.hosts` hosts like this one.
  Predictor(const Paths& paths, const Plan& plan);
  /// Throws NoRing if the job would not start.
  explicit Predictor(const PlannedJob& job);
  explicit Predictor(std::shared_ptr<const TimeModel> model) : model_(std::move(model)) {}

  /// `bytes` is the whole buffer of one rank. With no algorithm, it takes the fastest. Empty if the
  /// algorithm cannot run this collective in this job. It allocates nothing.
  [[nodiscard]] std::optional<Prediction> predict(Collective collective, std::uint64_t bytes,
                                                  std::optional<Algorithm> algorithm = {},
                                                  Launch launch = Launch::process) const;

 private:
  std::shared_ptr<const TimeModel> model_;
};

}  // namespace xtopo
#pragma GCC visibility pop
