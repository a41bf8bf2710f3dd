// Groups ranks into communicators by communicator id and size. If a release prints no id, the Nth
// communicator of a given size on one GPU is matched with the Nth on every other GPU.
#include <algorithm>

#include "logs/log_ranks.hpp"

namespace xtopo {
namespace {

/// Fills in the rank's own GPU, and the size of a single-host communicator from its searched rings.
void complete_record(RankRecord& record) {
  LoggedRank& rank = record.rank;
  if (rank.rank && record.gpu) rank.host_gpus[*rank.rank] = *record.gpu;
  const std::vector<HostRing>& searched = rank.searched_rings;
  if (!searched.empty() && !searched.front().entry && !record.size && !rank.uses(Transport::net)) {
    record.size = static_cast<int>(searched.front().gpus.size());
    record.hosts = 1;
  }
}

class RankGrouper {
 public:
  RankGrouper(std::deque<RankRecord> records, const std::vector<LoggedProcess>& processes)
      : records_(std::move(records)), processes_(processes) {}

  std::vector<LoggedCommunicator> group() && {
    for (RankRecord& record : records_) {
      complete_record(record);
      if (record.rank.uses(Transport::net)) networked_.emplace(host_of(record.rank), record.size);
    }
    adopt_strays();
    std::map<std::tuple<Key, std::optional<Rank>>, std::size_t> times_seen;
    std::map<std::tuple<Key, std::size_t>, std::vector<std::size_t>> groups;
    for (const auto& [ordinal, device, index] : in_matching_order()) {
      const Key key = key_of(records_[index]);
      groups[{key, times_seen[{key, records_[index].rank.rank}]++}].push_back(index);
    }

    std::vector<std::vector<std::size_t>> in_order;
    for (auto& [key, members] : groups) {
      std::ranges::sort(members);
      in_order.push_back(std::move(members));
    }
    std::ranges::sort(in_order);
    std::vector<LoggedCommunicator> communicators;
    communicators.reserve(in_order.size());
    for (const std::vector<std::size_t>& members : in_order)
      communicators.push_back(merge(members));
    return communicators;
  }

 private:
  using Key = std::tuple<std::string_view, std::optional<int>, std::string_view>;

  [[nodiscard]] std::string_view host_of(const LoggedRank& rank) const {
    return processes_[rank.process].host;
  }

  /// Ranks that share one log file overwrite each other, so a rank may have lost the lines that
  /// give its communicator's id. It then joins the first communicator that lacks such a rank.
  void adopt_strays() {
    constexpr std::size_t kMostSearched = 256;
    struct Named {
      const RankRecord* first;
      std::map<std::optional<Rank>, std::size_t> processes;  ///< By rank.
    };
    std::vector<Named> named;
    for (const RankRecord& record : records_) {
      if (record.lineage.empty()) continue;
      auto found = std::ranges::find_if(named, [&](const Named& each) {
        return each.first->lineage == record.lineage && each.first->size == record.size;
      });
      if (found == named.end() && named.size() == kMostSearched) return;
      if (found == named.end()) found = named.insert(found, {&record, {}});
      found->processes.emplace(record.rank.rank, record.rank.process);
    }
    for (RankRecord& record : records_) {
      if (!record.lineage.empty()) continue;
      const std::optional<Rank> rank = record.rank.rank;
      const auto fits = [&](const Named& each) {
        return (record.size ? each.first->size == record.size
                            : rank && number(*rank) < each.first->size) &&
               (each.first->hosts != 1 || each.first->has_clique ||
                host_of(each.first->rank) == host_of(record.rank));
      };
      const auto home = std::ranges::find_if(named, [&](const Named& each) {
        return rank && fits(each) && !each.processes.contains(rank);
      });
      if (home != named.end()) {
        home->processes.emplace(rank, record.rank.process);
        record.lineage = home->first->lineage;
        record.comm_id = home->first->comm_id;
        record.size = home->first->size;
      } else if (!record.rank.began_setup && !record.is_complete &&
                 std::ranges::any_of(named, fits)) {
        // These are more lines of a rank that is known already.
        record.rank.rank.reset();
        record.size.reset();
      }
    }
  }

  /// Single-host communicators that have no id are told apart by host name.
  [[nodiscard]] Key key_of(const RankRecord& record) const {
    const std::string_view host = host_of(record.rank);
    const bool stays_on_host =
        record.hosts ? record.hosts == 1
                     : record.rank.is_connected() && !networked_.contains({host, record.size});
    return {record.lineage, record.size, !record.comm_id && stays_on_host ? host : ""};
  }

  /// Each record's ordinal on its GPU, its GPU and its index, sorted in that order. A record that
  /// has no rank and no size is left out.
  [[nodiscard]] std::vector<std::tuple<int, int, std::size_t>> in_matching_order() const {
    std::map<std::tuple<LineSource, Key>, int> earlier;
    std::vector<std::tuple<int, int, std::size_t>> keyed;
    for (std::size_t index = 0; const RankRecord& record : records_) {
      const LineSource source{record.rank.process, record.rank.device};
      if (record.rank.rank || record.size)
        keyed.emplace_back(earlier[{source, key_of(record)}]++, record.rank.device, index);
      ++index;
    }
    std::ranges::sort(keyed);
    return keyed;
  }

  LoggedCommunicator merge(const std::vector<std::size_t>& members) {
    LoggedCommunicator all;
    all.where = records_[members.front()].where;
    all.id = records_[members.front()].lineage;
    all.size = records_[members.front()].size;
    all.ranks.reserve(members.size());
    for (const std::size_t index : members) {
      RankRecord& record = records_[index];
      if (!all.hosts) all.hosts = record.hosts;
      if (!all.channels) all.channels = record.rank.channels;
      all.has_clique |= record.has_clique;
      all.rings.merge(record.rings);
      all.ranks.push_back(std::move(record.rank));
    }
    std::ranges::sort(all.ranks, {}, &LoggedRank::rank);
    if (!all.channels && !all.rings.empty()) all.channels = all.rings.rbegin()->first + 1;
    if (!all.hosts) all.hosts = count_hosts(all);
    return all;
  }

  [[nodiscard]] std::optional<int> count_hosts(const LoggedCommunicator& all) const {
    if (std::ssize(all.ranks.front().host_gpus) == all.size) return 1;
    if (std::ssize(all.ranks) != all.size) return {};
    std::set<std::string_view> hosts;
    for (const LoggedRank& rank : all.ranks) hosts.insert(host_of(rank));
    return static_cast<int>(hosts.size());
  }

  std::deque<RankRecord> records_;
  const std::vector<LoggedProcess>& processes_;
  /// The pairs of host and communicator size for which a network connection was logged.
  std::set<std::pair<std::string_view, std::optional<int>>> networked_;
};

}  // namespace

std::vector<LoggedCommunicator> group_ranks(std::deque<RankRecord> records,
                                            const std::vector<LoggedProcess>& processes) {
  return RankGrouper(std::move(records), processes).group();
}

}  // namespace xtopo
