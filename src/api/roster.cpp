#include "api/roster.hpp"

#include <stdexcept>
#include <unordered_map>

#include "topo/text.hpp"
#include "topo/tree.hpp"
#include "xtopo/limits.hpp"

namespace xtopo {
namespace {

std::uint32_t this_release() { return hash_text(XTOPO_VERSION); }

std::uint64_t hash_bytes(std::span<const std::byte> bytes) {
  return hash_text({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

/// Between hosts, a pod's GPUs have no path but P2P over the fabric.
std::uint64_t pod_of(const std::optional<Fabric>& fabric, const Settings& settings) {
  const bool allowed =
      settings.mnnvl_enable && !settings.p2p_disable && settings.p2p_level != PathClass::loc;
  if (!allowed || !fabric ||
      (fabric->uuid_high.value_or(0) == 0 && fabric->uuid_low.value_or(0) == 0))
    return 0;
  return hash_text(cat(fabric->uuid_high.value_or(0), ' ', fabric->uuid_low.value_or(0), ' ',
                       fabric->vpod_id.value_or(-1))) |
         1;
}

}  // namespace

Introduction introduce(const Machine& description, const Settings& settings,
                       std::span<const std::byte> profile) {
  const Gpu& gpu = description.gpus.at(0);
  return {this_release(), static_cast<std::uint32_t>(profile.size()), hash_bytes(profile),
          host_of(description, gpu), pod_of(gpu.driver.fabric, settings)};
}

std::span<const std::byte> profile_in(std::span<const std::byte> row,
                                      const Introduction& introduction, Rank sender) {
  const std::span<const std::byte> profile = row.first(introduction.profile_size);
  if (hash_bytes(profile) != introduction.profile_hash)
    throw Error("the all-gather",
                cat("what it returned for rank ", sender, " is not that rank's description"));
  return profile;
}

Roster::Roster(const Rows& introductions) {
  // A host belongs to a pod only if all its ranks do.
  std::unordered_map<HostId, int> hosts;
  std::vector<std::uint64_t> pods;
  host_of_.reserve(introductions.size());
  for (std::size_t rank = 0; rank < introductions.size(); ++rank) {
    const auto said = introductions.get<Introduction>(rank, sizeof(Envelope));
    if (said.release != introductions.get<Introduction>(0, sizeof(Envelope)).release)
      throw Error(cat("ranks 0 and ", rank), "they have different releases of xtopo");
    const auto [host, is_new] = hosts.try_emplace(said.host, hosts.size());
    if (is_new) pods.push_back(said.pod);
    if (pods[host->second] != said.pod) pods[host->second] = 0;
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

int Roster::domain_of(Rank rank) const {
  if (number(rank) < 0 || number(rank) >= ranks())
    throw std::out_of_range(cat("a job of ", ranks(), " ranks has no rank ", rank));
  return domain_of_host_[host_of_[number(rank)]];
}

Whereabouts Roster::whereabouts(Rank rank) const {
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
