#include "job/kinds.hpp"

#include "base/text.hpp"
#include "job/job.hpp"
#include "topo/tree.hpp"
#include "xml/graph_file.hpp"

namespace xtopo {
namespace {

/// Whether hosts that differ in this setting are different kinds. Some settings differ on every
/// host, and others act only through the machine or the graph file, which are compared anyway.
bool distinguishes_kinds(const Assignment& given) {
  return !given.name.starts_with("SLURM_") && given.name != "NCCL_HOSTID" &&
         !given.name.ends_with("_VISIBLE_DEVICES") && given.name.find("_FILE") == std::string::npos;
}

/// Moves the reference to the front. Ratings within 1% count as equal.
void put_reference_first(std::vector<RatedKind>& kinds,
                         const std::function<bool(const Host&)>& is_healthy) {
  auto end = kinds.end();
  for (const auto rating : {&RatedKind::alone, &RatedKind::within_host}) {
    const Bandwidth most = (*std::ranges::max_element(kinds.begin(), end, {}, rating)).*rating;
    end = std::stable_partition(kinds.begin(), end,
                                [&](const RatedKind& kind) { return is_near(kind.*rating, most); });
  }
  const auto best = std::ranges::max_element(kinds.begin(), end, {}, [&](const RatedKind& kind) {
    return std::tuple(physical_gpus(visible(kind.survey().machine)).size(),
                      !is_healthy || is_healthy(*kind.first), kind.hosts);
  });
  std::rotate(kinds.begin(), best, best + 1);
}

}  // namespace

Structure describe_kind(const Survey& kind, Structure (*describe)(const Machine&)) {
  const bool all_visible = ranks_on(kind) == std::ssize(kind.machine.gpus);
  Structure structure = all_visible ? describe(kind.machine) : describe(visible(kind.machine));
  auto& settings = structure.parts["settings"].properties;
  for (const Assignment& given : kind.settings.in_effect) {
    if (distinguishes_kinds(given)) settings[given.name] = given.value;
  }
  if (kind.graph_file)
    settings["graph file"] = "one with hash " + hex(hash_text(write_graph_file(*kind.graph_file)));
  return structure;
}

std::vector<RatedKind> rank_kinds(const Job& job, int size,
                                  const std::function<bool(const Host&)>& is_healthy) {
  std::vector<RatedKind> kinds;
  std::map<const Survey*, std::size_t> positions;
  for (const Host& host : job.hosts) {
    const auto [position, is_new] = positions.try_emplace(host.survey.get(), kinds.size());
    if (is_new) kinds.push_back({&host});
    kinds[position->second].hosts += host.count;
  }
  for (RatedKind& kind : kinds) {
    const Survey& survey = kind.survey();
    const PlannedJob planned = plan_job(job_of_like_hosts(kind.first->survey, size));
    kind.alone = planned.rating.bandwidth;
    kind.bound = planned.bound;
    if (planned.failure) kind.failure = planned.failure->what();
    if (kinds.size() > 1)
      kind.within_host = plan_like_hosts(survey.machine, survey.settings, 1).rating.bandwidth;
  }
  sort_by_kind(kinds, [](const RatedKind& kind) { return &kind.survey(); });
  std::ranges::stable_sort(kinds, std::greater{}, [](const RatedKind& kind) {
    return std::pair(kind.alone, kind.within_host);
  });
  put_reference_first(kinds, is_healthy);
  return kinds;
}

std::vector<std::string> host_names(const Job& job) { return transformed(job.hosts, &Host::name); }

bool is_of_one_kind(const Job& job) {
  return std::ranges::count(job.hosts, job.hosts.front().survey, &Host::survey) ==
         std::ssize(job.hosts);
}

const Host& reference_of(const Job& job) {
  return is_of_one_kind(job) ? job.hosts.front() : *rank_kinds(job, job.size()).front().first;
}

Job resized(Job job, int size) {
  if (size == job.size()) return job;
  std::map<const Survey*, std::size_t> places;
  if (!is_of_one_kind(job)) {
    for (const RatedKind& kind : rank_kinds(job, size))
      places.emplace(&kind.survey(), places.size());
  }
  std::vector<Host*> fastest_first;
  for (Host& host : job.hosts) fastest_first.push_back(&host);
  std::ranges::reverse(fastest_first);  // Among like hosts, the last goes first.
  std::ranges::stable_sort(fastest_first, {}, [&](const Host* host) {
    return std::pair(places[host->survey.get()], host->pod);
  });
  int surplus = job.size() - size;
  for (Host* host : fastest_first) {
    const int removed = std::min(surplus, host->count);  // A negative number adds hosts.
    host->count -= removed;
    surplus -= removed;
  }
  std::erase_if(job.hosts, [](const Host& host) { return host.count == 0; });
  return job;
}

Job subset_of(const Job& job, std::span<const std::size_t> hosts) {
  Job subset{{}, job.network};
  for (const std::size_t host : hosts) subset.hosts.push_back(job.hosts.at(host));
  return subset;
}

Job edited(Job job, const std::function<void(Survey&)>& edit) {
  std::map<std::shared_ptr<const Survey>, std::shared_ptr<Survey>> copies;
  for (Host& host : job.hosts) {
    std::shared_ptr<Survey>& copy = copies[host.survey];
    if (!copy) edit(*(copy = std::make_shared<Survey>(*host.survey)));
    host.survey = copy;
  }
  return job;
}

}  // namespace xtopo
