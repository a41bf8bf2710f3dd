// What one rank finds out before it talks to any other.
#pragma once

#include "api/load.hpp"
#include "base/limits.hpp"
#include "exchange/wire_format.hpp"
#include "xml/graph_file.hpp"
#include "xtopo/group.hpp"
#include "xtopo/plan.hpp"

namespace xtopo {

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

}  // namespace xtopo
