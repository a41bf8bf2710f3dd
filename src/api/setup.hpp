// A job's set-up, as one rank goes through it.
#pragma once

#include "api/seating.hpp"
#include "xtopo/graph_file.hpp"

namespace xtopo {

/// What a rank finds out alone.
struct Newcomer {
  Settings settings;
  Machine description;
  std::optional<GraphFile> graph_file = {};
  std::optional<std::string> input = {};  ///< No dump is written over it.
};

/// What it knows in the end.
struct Member {
  Rank rank;
  Newcomer newcomer;
  Paths paths;
  Plan plan;
  Seating seating;
};

Newcomer look_around(int device, const SurveyOptions& options, const Exchange& exchange);

/// `arrive` may throw: every rank then does.
Member set_up(const Group& group, const std::function<Newcomer(const Exchange&)>& arrive);

}  // namespace xtopo
