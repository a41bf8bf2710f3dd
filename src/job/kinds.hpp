// The kinds of host in a job, and which of them is best. Hosts of one kind share a Survey.
#pragma once

#include <algorithm>
#include <functional>
#include <map>

#include "topo/structure.hpp"
#include "xtopo/job.hpp"

namespace xtopo {

/// What a job sees of a host, with the settings that can change its plan. `describe` is
/// job_structure_of() or shape_of().
Structure describe_kind(const Survey& kind,
                        Structure (*describe)(const Machine&) = job_structure_of);

/// Sorts items by the contents of their surveys, so that the result does not depend on the order or
/// the names of hosts. Items of one kind keep their order.
template <typename T>
void sort_by_kind(std::vector<T>& items, const auto& survey_of) {
  if (items.size() < 2) return;
  std::map<const Survey*, std::array<std::uint64_t, 2>> hashes;
  for (const T& item : items) hashes[survey_of(item)];
  if (hashes.size() == 1) return;
  for (auto& [kind, hash] : hashes)
    hash = {hash_of(describe_kind(*kind, shape_of)), hash_of(describe_kind(*kind))};
  std::ranges::stable_sort(items, {}, [&](const T& item) { return hashes[survey_of(item)]; });
}

/// What a job of only one kind of host delivers.
struct RatedKind {
  const Host* first;  ///< The job's first host of this kind.
  int hosts = 0;      ///< How many the job has.
  Bandwidth alone = {};
  Bandwidth bound = {};      ///< No job with such a host delivers more.
  std::string failure = {};  ///< Why that job would not start.
  Bandwidth within_host = {};
  Bandwidth pod_ports = {};  ///< The sum of a tray's ports, which a job in one pod does not show.
  bool is_healthy = true;

  [[nodiscard]] const Survey& survey() const { return *first->survey; }
};

/// Rates each of the job's kinds in a job of `size` hosts. The first is the reference, and the rest
/// follow from the fastest down. A fault may affect most hosts, so the reference is the kind that
/// delivers the most. Among equals it has the most GPUs, then is healthy, then has the most hosts.
/// `review` may lower a kind's rating, or mark it as not healthy.
std::vector<RatedKind> rank_kinds(const Job& job, int size,
                                  const std::function<void(RatedKind&)>& review = {});

std::vector<std::string> host_names(const Job& job);
[[nodiscard]] bool is_of_one_kind(const Job& job);
/// A host of the reference kind: the first, or the first in the best pod.
const Host& reference_of(const Job& job);
/// The job with `size` hosts. Its fastest pods and hosts are left out, or its reference is
/// repeated.
Job resized(Job job, int size);
/// A job of `size` hosts like `usual`, in the pods that this job's hosts are in. The `odd` hosts
/// of the job stay as they are.
Job with_hosts_like(const Job& job, int size, const Host& usual,
                    std::span<const Host* const> odd = {});
/// The job with the hosts at these positions, in this order.
Job subset_of(const Job& job, std::span<const std::size_t> hosts);
/// The job after `edit` has changed each kind of host.
Job edited(Job job, const std::function<void(Survey&)>& edit);

}  // namespace xtopo
