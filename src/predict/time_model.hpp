// Predicts how long a collective takes, from the bandwidth ratings of the job's links.
//
// An algorithm uses an eager protocol (low latency, less bandwidth) or a bulk one. Each is linear
// in the message size: a latency that depends on the hop count, plus a time per byte set by the
// slowest kind of wire or by the number of channels. The prediction is the lowest line, or the
// launch time if that is longer.
#pragma once

#include <array>

#include "predict/constants.hpp"
#include "predict/traffic_ratings.hpp"
#include "xtopo/predict.hpp"

namespace xtopo {

/// Holds one linear model per collective, algorithm and protocol. A query allocates nothing.
class TimeModel {
 public:
  explicit TimeModel(const TrafficRatings& job, const ModelConstants& constants = kModelConstants);

  /// See Predictor::predict.
  [[nodiscard]] std::optional<Prediction> predict(Collective collective, std::uint64_t bytes,
                                                  std::optional<Algorithm> algorithm,
                                                  Launch launch) const;

 private:
  struct Line {
    double latency_us = 0;
    double us_per_byte = 0;
  };
  struct Factors {
    double low = 1;
    double high = 1;
  };
  struct Entry {
    bool applies = false;
    Line eager;
    Line bulk;
    double least_us_per_byte = 0;  ///< At the full rating; the floor of the predicted range.
    Factors latency;
    Factors bandwidth;
    std::uint32_t doubts = 0;
  };

  [[nodiscard]] int channels_for(Algorithm algorithm, double bytes) const;
  static Entry make_entry(const TrafficRatings& job, const ModelConstants& constants,
                          Collective collective, Algorithm algorithm);

  std::array<std::array<Entry, kAlgorithms>, kCollectives> entries_;
  std::array<double, kLaunches> launch_us_ = {};  ///< What each way to launch adds.
  double thread_floor_us_;
  double ranks_;
  int channels_;
  int distinct_rings_;
};

}  // namespace xtopo
