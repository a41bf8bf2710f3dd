#include "judge/compare_hosts.hpp"

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "job/job.hpp"
#include "topo/finding_ids.hpp"
#include "topo/loss.hpp"

namespace xtopo {
namespace {

/// The group that a kind's hosts would make if they all had the same health and cables.
HostGroup compare_kind(const JudgedHosts& judged, const RatedKind& kind) {
  constexpr std::size_t kDifferencesListed = 4;
  // A log shows only the GPUs that its job used, so it need not have as many as a dump has.
  const int ranks = ranks_on(kind.survey());
  const RatedKind& best = *std::ranges::find_if(judged.kinds, [&](const RatedKind& other) {
    return other.survey().from_log == kind.survey().from_log || ranks_on(other.survey()) == ranks;
  });
  HostGroup group{{}, kind.alone, kind.alone};
  std::string failure = kind.failure;
  if (&kind != &best && best.survey().from_log == kind.survey().from_log) {
    for (const Difference& difference :
         differences(describe_kind(best.survey()), describe_kind(kind.survey())))
      group.differences.push_back(printable(to_string(difference)));
  }
  const Bandwidth usual =
      best.first->pod == 0 ? best.alone : plan_with_hosts_like(judged, best).rating.bandwidth;
  if (&kind == &best) {
    group.in_job = usual;
  } else if (judged.size > 1 && best.failure.empty() && (failure.empty() || kind.first->pod != 0)) {
    const PlannedJob with_one = plan_with_hosts_like(judged, best, kind.first);
    // In a pod, the other hosts' NICs may make up for this one's.
    group.in_job = best.first->pod != 0 ? with_one.rating.bandwidth
                                        : std::min(kind.alone, with_one.rating.bandwidth);
    failure = with_one.failure ? with_one.failure->what() : "";
  }

  std::string causes;
  if (!group.differences.empty())
    causes = cat(". Compared with ", best.first->name, ", ",
                 join_some(group.differences, kDifferencesListed, "; "));
  const auto add = [&](FindingId id, Severity severity, const std::string& message,
                       std::optional<Bandwidth> lost = {}) {
    group.findings.push_back({id, severity, kind.first->name, message + causes,
                              severity == Severity::note
                                  ? "nothing to do, if the difference is intended"
                                  : "fix the difference, or leave the host out of the job",
                              lost});
  };
  const Bandwidth lost{usual.gb_per_s - group.in_job.gb_per_s};
  // If no size was asked for, hosts that all lack a network may be meant to work alone.
  if (!failure.empty() && (judged.options.hosts || best.failure.empty())) {
    add("host-unusable", Severity::error, "a job with this host would not start: " + failure, lost);
  } else if (!is_near(group.in_job, usual)) {
    add("host-slow", Severity::warning, cat("it holds any job that includes it to ", group.in_job),
        lost);
  } else if (ranks != ranks_on(best.survey())) {
    add("host-differs", Severity::warning,
        cat("it has ", count_of(ranks, "rank"), ", not ", ranks_on(best.survey())));
  } else if (is_significant_gain(best.within_host, kind.within_host)) {
    add("host-differs", Severity::warning,
        cat("rings within it deliver ", kind.within_host, ", not ", best.within_host));
  } else if (!group.differences.empty()) {
    add("host-differs", Severity::note, "it differs, at no cost to this job's rings");
  }
  return group;
}

std::string findings_key(const Findings& findings) {
  std::string text;
  for (const Finding& finding : findings) text += cat(finding.id, ' ', finding.message, '\n');
  return text;
}

std::vector<std::string> names_in(const Job& job, const HostGroup& group, bool with_assumed) {
  std::vector<std::string> names;
  for (const std::size_t host : group.hosts) {
    if (with_assumed || !job.hosts[host].is_assumed)
      names.push_back(printable(job.hosts[host].name));
  }
  return names;
}

}  // namespace

PlannedJob plan_with_hosts_like(const JudgedHosts& judged, const RatedKind& usual,
                                const Host* odd) {
  // Hosts stay in their pods, and one that has fallen out of its pod is given the usual host's.
  std::map<PodKey, int> pods;
  for (const Host& host : judged.job.hosts) {
    const bool keeps_pod = host.pod != 0 && usual.first->pod != 0;
    if (&host != odd) pods[keeps_pod ? host.pod : usual.first->pod] += host.count;
  }
  Job job;
  for (const auto& [pod, count] : pods)
    job.hosts.push_back({usual.first->name, usual.first->survey, pod, count});
  if (odd == nullptr) return plan_job(resized(std::move(job), judged.size));
  job = resized(std::move(job), judged.size - 1);
  job.hosts.push_back({odd->name, odd->survey, odd->pod});
  return plan_job(job);
}

std::vector<HostGroup> compare_hosts(const JudgedHosts& judged, std::span<const Findings> cabling,
                                     std::span<const std::optional<Bandwidth>> line_rates) {
  const std::vector<Host>& hosts = judged.job.hosts;
  std::map<const Survey*, HostGroup> kinds;
  for (const RatedKind& kind : judged.kinds) kinds[&kind.survey()] = compare_kind(judged, kind);

  std::vector<HostGroup> groups;
  std::map<std::tuple<const Survey*, double, std::string>, std::size_t> positions;
  Bandwidth best;
  for (std::size_t host = 0; host < hosts.size(); ++host) {
    const HostGroup& kind = kinds.at(hosts[host].survey.get());
    const Findings& own = judged.own[host]->findings;
    const Bandwidth in_job = std::min(kind.in_job, line_rates[host].value_or(kind.in_job));
    best = std::max(best, in_job);
    const auto [position, is_new] =
        positions.try_emplace({hosts[host].survey.get(), in_job.gb_per_s,
                               findings_key(own) + findings_key(cabling[host])},
                              groups.size());
    if (is_new) {
      HostGroup& group = groups.emplace_back(kind);
      group.in_job = in_job;
      add_all(group.findings, cabling[host]);
    }
    groups[position->second].hosts.push_back(host);
  }

  for (HostGroup& group : groups) {
    const Host& first = hosts[group.hosts.front()];
    if (!is_near(group.in_job, best)) group.lost = {best.gb_per_s - group.in_job.gb_per_s};
    if (group.lost > Bandwidth{} && group.in_job < kinds.at(first.survey.get()).in_job)
      group.findings.push_back({"host-slow", Severity::warning, first.name,
                                cat("its cables in the network file carry only ", group.in_job),
                                "check its ports and cables, or leave the host out of the job",
                                group.lost});
    const std::vector<std::string> names = names_in(judged.job, group, true);
    for (Finding& finding : group.findings) finding.hosts = names;
    const std::vector<std::string> shown = names_in(judged.job, group, false);
    for (const Finding& finding : judged.own[group.hosts.front()]->findings)
      group.findings.emplace_back(finding).hosts = shown;
    std::ranges::stable_sort(group.findings, std::greater{}, &Finding::severity);
  }
  std::ranges::max_element(groups, {}, [&](const HostGroup& group) {
    return std::tuple(hosts[group.hosts.front()].survey == judged.kinds.front().first->survey,
                      group.in_job, !has_warning(group.findings), group.hosts.size());
  })->is_reference = true;
  std::ranges::stable_sort(groups, std::greater{}, [](const HostGroup& group) {
    return std::tuple(!group.is_reference, group.lost, has_warning(group.findings));
  });
  return groups;
}

}  // namespace xtopo
