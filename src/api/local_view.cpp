#include "api/local_view.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "job/fusion.hpp"
#include "topo/settings_sources.hpp"
#include "topo/tree.hpp"

namespace xtopo {

LocalView discover_local(const Group& group, int device, const SurveyOptions& options) {
  Input input = load_local_host(options);
  if (group.report) {
    std::ranges::for_each(input.settings.findings, group.report);
    std::ranges::for_each(input.machine.findings, group.report);
  }
  const std::optional<GpuIndex> gpu =
      input.machine.gpus.find_if([&](const Gpu& own) { return own.rank == Rank{device}; });
  if (!gpu)
    throw Error(cat("device ", device),
                cat("no such GPU: this process sees ", visible(input.machine).gpus.size()));
  std::optional<GraphFile> graph_file = load_graph_file(input, {});
  return {std::move(input.settings), describe(std::move(input.machine), *gpu),
          std::move(graph_file), input.files_read};
}

RankDescription description_of(const LocalView& local, Rank rank) {
  RankDescription description{local.machine, planning_settings(local.settings)};
  description.machine.gpus[GpuIndex{}].rank = rank;
  // By content, since each host of a pod may have its own copy.
  description.planning_settings.push_back(
      {"the hash of NCCL_GRAPH_FILE",
       local.graph_file ? hex(hash_text(write_graph_file(*local.graph_file))) : "unset", ""});
  return description;
}

void require_graph_file_fits(const LocalView& local, const Plan& plan, std::size_t channels) {
  if (local.graph_file && channels % plan.rings.size() != 0)
    throw Error(local.graph_file->file, cat("its ", count_of(plan.rings.size(), "channel"),
                                            " do not divide the job's ", channels));
}

}  // namespace xtopo
