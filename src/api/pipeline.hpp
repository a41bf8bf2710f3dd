// A job's set-up, as one rank goes through it.
#pragma once

#include "api/load.hpp"
#include "base/limits.hpp"
#include "exchange/joined_plan.hpp"
#include "exchange/wire_format.hpp"
#include "xml/graph_file.hpp"

namespace xtopo {

/// What one rank finds out before it talks to any other.
struct LocalView {
  Settings settings;
  Machine machine;  ///< With only this rank's GPU.
  std::shared_ptr<const GraphFile> graph_file = {};
  /// All that this rank sees, which only the judge needs.
  std::shared_ptr<const Survey> host = {};
  std::optional<std::string> input = {};  ///< The stand-in that the host was read from.

  // From a parent job.
  std::size_t most_channels = kMaxChannels;
  std::optional<ByLink<Bandwidth>> share_of_links = {};
};

/// `device` is HIP's number for the rank's GPU. Findings go to the group's callback.
LocalView discover_local(const Group& group, int device, const SurveyOptions& options);

RankDescription description_of(const LocalView& local, Rank rank);

/// Judges this rank's host, with only the job's GPUs. `domain` has the GPUs of all its ranks.
Findings judge_local_host(const LocalView& local, const Paths& domain, const JobSummary& job);

/// What a rank knows once its job is set up.
struct JobState {
  Rank rank;
  LocalView local;
  Paths paths;
  Plan plan;
  JoinedPlan job;
  RouteTable routes;
  Findings limiting_findings;
  std::vector<Rank> parent_ranks = {};  ///< Only after a split by colour.
};

/// Every rank of the group calls this. If any step throws on one rank, including `find_local_view`,
/// it throws on all.
JobState set_up(const Group& group, const std::function<LocalView()>& find_local_view);

/// The same GPU in another job.
JobState set_up_child(const JobState& parent, const Group& group);

/// Communicator::split() by colour. `group` is the parent's.
std::optional<JobState> set_up_siblings(const JobState& parent, const Group& group, int colour,
                                        int key);

/// NCCL_TOPO_DUMP_FILE and NCCL_GRAPH_DUMP_FILE. Each does nothing unless its variable is set, and
/// `rank` is the one that is to write it. A dump is an aid to debugging, so one that cannot be
/// written gives a finding and does not stop the job.
Findings dump_topology(const LocalView& local, Rank rank, const Paths& paths);
Findings dump_graphs(const LocalView& local, Rank rank, const Paths& paths, const Plan& plan);

}  // namespace xtopo
