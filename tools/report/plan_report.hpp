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

inline std::optional<Dev> nic_dev(const Machine& machine, std::optional<NicIndex> nic) {
  return nic ? machine.nics[*nic].dev : std::nullopt;
}

/// Every rank's neighbours in a job of identical hosts, by rank and then channel. Ranks are
/// numbered host by host. Throws Error if there are too many to print.
std::vector<std::vector<Seat>> all_seats(const Paths& paths, const Plan& plan);

struct PlanReport {
  const Paths& paths;
  const Plan& plan;
  int hosts = 1;  ///< The plan's own `hosts` counts a pod as one.
  double elapsed_ms = 0;
  /// If the job's domains differ, a host of the one that is shown. It is empty if it has no name.
  std::optional<std::string> shown_host = {};
  std::optional<RatedGraphFile> graph_file = {};
  std::vector<std::vector<Seat>> seats = {};  ///< Empty unless --ranks was given.
};
std::string to_text(const PlanReport& report, const Style& style);
std::string to_json(const PlanReport& report);

}  // namespace xtopo
