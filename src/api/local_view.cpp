#include "api/pipeline.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "exchange/fusion.hpp"
#include "topo/settings_sources.hpp"
#include "topo/tree.hpp"
#include "xtopo/judge.hpp"

namespace xtopo {

LocalView discover_local(const Group& group, int device, const SurveyOptions& options) {
  const auto host = std::make_shared<Survey>(load_local_host(options, Detail::for_planning));
  if (group.report) {
    std::ranges::for_each(host->settings.findings, group.report);
    std::ranges::for_each(host->machine.findings, group.report);
  }
  const std::optional<GpuIndex> gpu =
      host->machine.gpus.find_if([&](const Gpu& own) { return own.rank == Rank{device}; });
  if (!gpu)
    throw Error(cat("device ", device),
                cat("no such GPU: this process sees ", visible(host->machine).gpus.size()));
  apply_graph_file(*host, read_setting_file(host->settings, "NCCL_GRAPH_FILE"));
  return {host->settings, describe(host->machine, *gpu), host->graph_file, host, options.input};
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

Findings judge_local_host(const LocalView& local, const Paths& domain, const JobSummary& job) {
  Survey host = *local.host;
  host.graph_file = local.graph_file;
  const Machine& fused = domain.machine();
  const auto is_on_this_host = [&](const Gpu& gpu) {
    return host_of(fused, gpu) == host_of(local.machine, local.machine.gpus.front());
  };
  int seen = 0;
  for (Machine* machine :
       {host.override_file ? &host.override_file->beneath : &host.machine, &host.machine}) {
    seen = 0;
    for (Gpu& gpu : machine->gpus) {
      const bool in_job = std::ranges::any_of(fused.gpus, [&](const Gpu& other) {
        return is_on_this_host(other) && address_of(fused, other) == address_of(*machine, gpu) &&
               other.partition == gpu.partition;
      });
      gpu.rank = in_job ? std::optional(Rank{seen++}) : std::nullopt;
    }
  }
  const auto findings_in_job = [](Survey survey, int hosts) {
    return judge(make_job(std::move(survey), hosts), {.hosts = hosts, .always_rate = false})
        .findings;
  };
  if (seen == std::ranges::count_if(fused.gpus, is_on_this_host))
    return findings_in_job(std::move(host), job.hosts);

  // A device cgroup hides the other ranks' GPUs from this one, so the domain stands in for the
  // host.
  Machine whole = fused;
  whole.findings = host.machine.findings;
  whole.hidden_gpus = host.machine.hidden_gpus;
  whole.discovered = host.machine.discovered;
  const bool is_pod = pod_host(fused, {}).has_value();
  return findings_in_job({.settings = host.settings,
                          .machine = std::move(whole),
                          .graph_file = host.graph_file,
                          .files = is_pod ? nullptr : host.files},
                         job.domains);
}

}  // namespace xtopo
