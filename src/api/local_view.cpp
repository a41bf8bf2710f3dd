#include "api/local_view.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "check/check.hpp"
#include "check/graph_review.hpp"
#include "discover/discover.hpp"
#include "job/fusion.hpp"
#include "plan/channels.hpp"
#include "plan/follow.hpp"
#include "plan/usable_nics.hpp"
#include "topo/settings_sources.hpp"
#include "topo/tree.hpp"

namespace xtopo {

LocalView discover_local(const Group& group, int device, const SurveyOptions& options) {
  const auto host = std::make_shared<Input>(load_local_host(options));
  Input& input = *host;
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
  return {input.settings, describe(input.machine, *gpu), std::move(graph_file), input.files_read,
          host};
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

Plan plan_alone(const LocalView& local, const Paths& paths) {
  const Plan plan =
      plan_over(paths, paths.job().hosts > 1 ? usable_nics(paths) : std::vector<NicIndex>{},
                ChannelLimits(paths.settings()).at_most(local.most_channels));
  return local.graph_file ? follow(paths, channels_of(paths, *local.graph_file), plan) : plan;
}

Findings check_host(const LocalView& local, const Paths& domain) {
  const Input& host = *local.host;
  const Paths seen(host.machine, host.settings);
  Findings findings = check_machine(seen, host.system,
                                    host.files ? read_health(*host.files, host.system) : Health{});
  // A device cgroup may hide the other ranks' GPUs from this one.
  if (seen.machine().gpus.size() < domain.machine().gpus.size()) {
    for (Finding& finding : check_machine(domain, domain.machine(), {})) {
      if (std::ranges::count(findings, finding.message, &Finding::message) == 0)
        findings.push_back(std::move(finding));
    }
  }
  std::erase_if(findings,
                [](const Finding& finding) { return finding.severity == Severity::note; });
  return findings;
}

}  // namespace xtopo
