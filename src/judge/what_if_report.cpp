// Rates a job as it was before its what-if changes, and says why a change gains nothing.
#include "base/text.hpp"
#include "job/job.hpp"
#include "judge/steps.hpp"
#include "topo/overlay.hpp"
#include "topo/tree.hpp"

namespace xtopo {
namespace {

/// Leaves ranks only to the GPUs that the user has chosen in `now`, which is `machine` changed.
void choose_alike(Machine& machine, const Machine& now) {
  for (int next = 0; Gpu& gpu : machine.gpus) {
    const bool is_chosen = std::ranges::any_of(now.gpus, [&](const Gpu& part) {
      // Unless the GPU's mode has changed, each partition stands for itself.
      return part.rank && location_of(now, part.pci) == location_of(machine, gpu.pci) &&
             (part.sm != gpu.sm || part.partition == gpu.partition);
    });
    gpu.rank = is_chosen ? std::optional(Rank{next++}) : std::nullopt;
  }
}

/// The machine as it was found, for a job on the GPUs that `host` uses and under its override.
void undo_changes(Survey& host) {
  if (!host.what_if) return;
  const std::shared_ptr<const WhatIf> what_if = std::exchange(host.what_if, nullptr);
  Machine machine = what_if->unchanged;
  if (gpus_in_rank_order(host.machine).size() < what_if->ranks) choose_alike(machine, host.machine);
  host.machine = machine;
  if (!host.override_file) return;
  host.machine = overlay(machine, host.override_file->file);
  host.override_file->beneath = std::move(machine);
}

std::string limit_of(const Job& job, const Diagnosis& diagnosis, const Delivery& delivery) {
  const PlannedJob planned = plan_job(resized(job, delivery.hosts));
  if (planned.failure) return planned.failure->what();
  if (diagnosis.job && !is_near(delivery.now, planned.rating.bandwidth)) {
    const NetworkRating& network = diagnosis.job->network;
    if (network.ring && is_near(delivery.now, network.ring->per_host))
      return "the uplinks of " + network.ring->limited_by;
    if (network.slowest_host) return "the hosts' cables in the network file";
  }
  const PlannedKind& kind = planned.domains[planned.limiting];
  const Bound& bound = kind.required_plan().bound;
  if (bound.links.empty()) return bound.reason;
  const Graph& graph = kind.paths.graph();
  // If the wires that limit the rings differ, the slowest is the one to mend.
  const Link& link = graph.links[std::ranges::min(
      bound.links, {}, [&](LinkId id) { return graph.links[id].capacity; })];
  const auto name = [&](NodeId node) { return node_name(kind.paths.machine(), graph, node); };
  return cat(wire_name(link), " at ", link.capacity,
             link.from == link.to ? " of " + name(link.from)
                                  : cat(" from ", name(link.from), " to ", name(link.to)),
             "; ", bound.reason);
}

}  // namespace

std::optional<WhatIfReport> report_what_if(const Job& job, const JudgeOptions& options,
                                           const Diagnosis& diagnosis) {
  WhatIfReport report;
  if (const std::shared_ptr<const WhatIf>& own = job.hosts.front().survey->what_if)
    report.changes = own->changes;
  const bool is_network_changed = job.network && job.network->unchanged;
  if (is_network_changed) report.changes.push_back(job.network->change);
  if (report.changes.empty()) return {};

  Job unchanged = edited(job, undo_changes);
  if (is_network_changed) unchanged.network = job.network->unchanged;
  std::vector<Delivery> earlier = judge(unchanged, options).deliveries;
  for (const Delivery& delivery : diagnosis.deliveries) {
    // A change to a tray changes how many of them fill a pod, and so which job needs the NICs.
    if (std::ranges::count(earlier, delivery.hosts, &Delivery::hosts) == 0)
      earlier = judge(unchanged, {.hosts = delivery.hosts}).deliveries;
    const auto before = std::ranges::find(earlier, delivery.hosts, &Delivery::hosts);
    if (before == earlier.end() || std::max(before->now, delivery.now) == Bandwidth{}) continue;
    WhatIfReport::Rings& rings =
        report.rings.emplace_back(WhatIfReport::Rings{delivery.hosts, before->now, delivery.now});
    if (is_near(rings.before, rings.after) && is_near(rings.after, rings.before))
      rings.limit = limit_of(job, diagnosis, delivery);
  }
  return report;
}

}  // namespace xtopo
