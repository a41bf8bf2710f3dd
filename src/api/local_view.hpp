// What one rank finds out before it talks to any other.
#pragma once

#include "api/load.hpp"
#include "job/wire_format.hpp"
#include "xtopo/group.hpp"
#include "xtopo/plan.hpp"

namespace xtopo {

struct LocalView {
  Settings settings;
  Machine machine;  ///< With only this rank's GPU.
  std::optional<GraphFile> graph_file = {};
  std::shared_ptr<const InputFiles> files_read = {};
};

/// `device` is HIP's number for the rank's GPU. Findings go to the group's callback.
LocalView discover_local(const Group& group, int device, const SurveyOptions& options);

RankDescription description_of(const LocalView& local, Rank rank);

/// Throws Error if `plan` follows a graph file whose channels cannot be repeated to `channels`.
void require_graph_file_fits(const LocalView& local, const Plan& plan, std::size_t channels);

}  // namespace xtopo
