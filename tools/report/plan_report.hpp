// `xtopo plan`
#pragma once

#include "plan/follow.hpp"
#include "rccl/stock_rccl.hpp"
#include "render/style.hpp"

namespace xtopo {

/// A graph file that fits the job, to compare with the plan.
struct RatedGraphFile {
  std::string name;
  std::vector<Channel> rings;
  std::optional<Rating> rating;  ///< Empty if it has no rings.
  Bandwidth bound;               ///< The upper bound that applies to the file's rings.
  RcclRun in_rccl = {};
};
RatedGraphFile rate_graph_file(const Paths& paths, const Plan& plan, const GraphFile& graphs,
                               const GivenChannels& channels);

/// Every rank's neighbours, by rank and then channel. Throws Error if there are too many to print.
std::vector<std::vector<Seat>> all_seats(const Paths& paths, const Plan& plan);

struct PlanReport {
  const Paths& paths;
  const Plan& plan;
  int hosts = 1;  ///< The plan's own `hosts` counts a pod as one.
  double elapsed_ms = 0;
  std::vector<std::string> shown_hosts = {};     ///< Those of `paths`, if the job's domains differ.
  std::optional<std::string> slowest_host = {};  ///< The first that limits the job, if one does.
  std::optional<RatedGraphFile> graph_file = {};
  std::vector<std::vector<Seat>> seats = {};  ///< Empty unless --ranks was given.
};
std::string to_text(const PlanReport& report, const Style& style);
std::string to_json(const PlanReport& report);

}  // namespace xtopo
