#include "exchange/rank_table.hpp"

#include <stdexcept>
#include <unordered_map>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "exchange/wire_format.hpp"
#include "job/domains.hpp"
#include "topo/tree.hpp"

namespace xtopo {
namespace {

std::uint32_t this_release() { return hash_text(cat(XTOPO_VERSION, ' ', kWireFormat)); }

}  // namespace

RankInfo make_rank_info(const Machine& machine, const Settings& settings,
                        std::span<const std::byte> description) {
  const Gpu& gpu = machine.gpus[GpuIndex{}];
  return {this_release(), static_cast<std::uint32_t>(description.size()), hash_bytes(description),
          host_of(machine, gpu), pod_of(gpu.driver.fabric, settings)};
}

RankTable::RankTable(const Rows& infos) {
  // A host belongs to a pod only if all its ranks do.
  std::unordered_map<HostId, int> hosts;
  std::vector<std::uint64_t> pods;
  host_of_.reserve(infos.size());
  for (const Rank rank : IndexRange<Rank>(infos.size())) {
    const auto info = infos.record<RankInfo>(rank);
    if (info.release != infos.record<RankInfo>(Rank{0}).release)
      throw Error(cat("ranks 0 and ", rank), "they have different releases of xtopo");
    if (info.description_size > kMaxFileBytes) throw_bad_record(rank, "record");
    const auto [host, is_new] = hosts.try_emplace(info.host, hosts.size());
    if (is_new) pods.push_back(info.pod);
    if (pods[host->second] != info.pod) pods[host->second] = 0;
    host_of_.push_back(host->second);
  }

  std::unordered_map<std::uint64_t, int> domain_of_pod;
  for (const std::uint64_t pod : pods) {
    domain_of_host_.push_back(pod == 0 ? domains()
                                       : domain_of_pod.try_emplace(pod, domains()).first->second);
    if (domain_of_host_.back() == domains()) members_.emplace_back();
  }
  for (int rank = 0; rank < ranks(); ++rank) {
    std::vector<Rank>& domain = members_[domain_of(Rank{rank})];
    if (domain.size() == kMaxGpus)
      throw Error(cat("ranks ", domain.front(), " and ", rank),
                  cat("their host or pod has more than the limit of ", kMaxGpus, " ranks"));
    domain.push_back(Rank{rank});
  }
}

int RankTable::domain_of(Rank rank) const {
  if (number(rank) < 0 || number(rank) >= ranks())
    throw std::out_of_range(cat("a job of ", ranks(), " ranks has no rank ", rank));
  return domain_of_host_[host_of_[number(rank)]];
}

Whereabouts RankTable::whereabouts(Rank rank) const {
  Whereabouts place{.domain = domain_of(rank)};
  place.host = host_of_[number(rank)];
  for (const Rank member : members_[place.domain]) {
    if (host_of_[number(member)] != place.host) continue;
    ++place.local_ranks;
    if (member < rank) ++place.local_rank;
  }
  return place;
}

}  // namespace xtopo
