// Compares a job's hosts with each other, and rates them together.
#pragma once

#include "job/kinds.hpp"
#include "xtopo/judge.hpp"

namespace xtopo {

/// A job whose hosts have each been judged by themselves.
struct JudgedHosts {
  const Job& job;
  const JudgeOptions& options;
  int size;                                ///< Of the job that is rated.
  std::vector<const Diagnosis*> own = {};  ///< For each host.
  std::vector<RatedKind> kinds = {};       ///< As rank_kinds() gives them.

  [[nodiscard]] const Diagnosis& diagnosis_of(const Host& host) const {
    return *own[&host - job.hosts.data()];
  }
};

/// Groups the hosts, and finds what each group costs the job. `cabling` and `line_rates` have an
/// entry for each host.
std::vector<HostGroup> compare_hosts(const JudgedHosts& judged, std::span<const Findings> cabling,
                                     std::span<const std::optional<Bandwidth>> line_rates);

/// Chooses and orders the hosts, and rates them on the job's network.
JobRating rate_job(const JudgedHosts& judged);

}  // namespace xtopo
