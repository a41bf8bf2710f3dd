// What one rank finds out before it talks to any other.
#pragma once

#include "api/load.hpp"
#include "base/limits.hpp"
#include "job/wire_format.hpp"
#include "xtopo/group.hpp"
#include "xtopo/plan.hpp"

namespace xtopo {

struct LocalView {
  Settings settings;
  Machine machine;  ///< With only this rank's GPU.
  std::optional<GraphFile> graph_file = {};
  std::shared_ptr<const InputFiles> files_read = {};
  std::shared_ptr<const Input> host =
      {};  ///< All that this rank sees, to be checked if it is slow.
  // From a parent job.
  std::size_t most_channels = kMaxChannels;
  std::optional<ByLink<Bandwidth>> share_of_links = {};
};

/// `device` is HIP's number for the rank's GPU. Findings go to the group's callback.
LocalView discover_local(const Group& group, int device, const SurveyOptions& options);

RankDescription description_of(const LocalView& local, Rank rank);

/// What the domain would run if all were like it.
Plan plan_alone(const LocalView& local, const Paths& paths);

/// The warnings and errors about this rank's host. `domain` has the GPUs of all its ranks.
Findings check_host(const LocalView& local, const Paths& domain);

}  // namespace xtopo
