// A line belongs to the communicator whose pointer it gives, or else to the communicator that its
// GPU is initialising. Old releases print the pointer only when initialisation is complete.
#include "logs/log_ranks.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace xtopo {

RankRecord& RankRecords::start(LineSource source) {
  RankRecord& record = records_.emplace_back();
  record.rank.process = source.process;
  record.rank.device = source.device;
  by_gpu_[source].records.push_back(&record);
  return record;
}

RankRecord* RankRecords::open(LineSource source) {
  const auto found = by_gpu_.find(source);
  if (found == by_gpu_.end() || found->second.records.empty()) return nullptr;
  RankRecord* const latest = found->second.records.back();
  return latest->is_complete ? nullptr : latest;
}

RankRecord& RankRecords::initialising(LineSource source) {
  RankRecord* const record = open(source);
  return record != nullptr ? *record : start(source);
}

RankRecord* RankRecords::last_connected(LineSource source) {
  const auto found = by_gpu_.find(source);
  return found == by_gpu_.end() ? nullptr : found->second.last_connected;
}

RankRecord* RankRecords::with_pointer(std::size_t process, std::optional<std::uint64_t> comm) {
  const auto found = comm ? by_pointer_.find({process, *comm}) : by_pointer_.end();
  return found == by_pointer_.end() ? nullptr : found->second;
}

RankRecord& RankRecords::choose(LineSource source, const logged::Identity& identity) {
  RankRecord* const known = with_pointer(source.process, identity.comm);
  if (identity.stage == logged::Identity::Stage::init_start) {
    // A destroyed communicator's pointer may be reused. If the id matches too, these lines are
    // duplicates, as when both a launcher's output and a rank's own log file are given.
    if (known == nullptr || !identity.comm_id || known->comm_id != identity.comm_id)
      return start(source);
    std::vector<RankRecord*>& earlier = by_gpu_[source].records;
    std::erase(earlier, known);
    earlier.push_back(known);
    known->is_complete = false;
    return *known;
  }
  const auto fits = [&](const RankRecord& record) {
    return !record.rank.rank || !identity.rank || record.rank.rank == identity.rank;
  };
  RankRecord* const latest = open(source);
  if (latest != nullptr && fits(*latest) && (!latest->comm || !identity.comm)) return *latest;
  return known != nullptr && fits(*known) ? *known : start(source);
}

void RankRecords::learn(RankRecord& record, const logged::Identity& identity) {
  const auto keep_first = [](auto& known, const auto& given) {
    if (!known) known = given;
  };
  if (identity.comm && !record.comm) {
    // In a file that ranks share, a line may end with the pointer from another rank's line.
    RankRecord*& owner = by_pointer_[{record.rank.process, *identity.comm}];
    if (owner == nullptr || !owner->rank.began_setup ||
        identity.stage != logged::Identity::Stage::other)
      owner = &record;
  }
  keep_first(record.comm, identity.comm);
  keep_first(record.comm_id, identity.comm_id);
  keep_first(record.rank.rank, identity.rank);
  keep_first(record.rank.ranks_on_host, identity.ranks_on_host);
  keep_first(record.rank.local_rank, identity.local_rank);
  keep_first(record.has_clique, identity.has_clique);
  keep_first(record.has_trees_line, identity.is_from_trees);
  keep_first(record.size, identity.size);
  keep_first(record.hosts, identity.hosts);
  keep_first(record.gpu, identity.gpu);
  if (record.lineage.empty() && identity.comm_id) {
    record.lineage = hex(*identity.comm_id);
  } else if (record.lineage.empty() && identity.parent) {
    const RankRecord* const parent = with_pointer(record.rank.process, identity.parent);
    record.lineage = hex(hash_text((parent != nullptr ? parent->lineage : "") + identity.split));
  }
  record.rank.began_setup |= identity.stage == logged::Identity::Stage::init_start;
  if (identity.stage == logged::Identity::Stage::init_complete) {
    record.rank.finished_setup = true;
    record.is_complete = true;
    // From 2.22, rings are connected only when they are first used.
    record.rank.rings_connected |= record.rank.is_connected();
  }
}

RankRecord& RankRecords::identified(LineSource source, const logged::Identity& identity) {
  RankRecord& record = choose(source, identity);
  learn(record, identity);
  return record;
}

RankRecord& RankRecords::connecting(LineSource source, const logged::Connected& line) {
  // NCCL connects long after initialisation without naming the communicator, so take the latest
  // record that fits. The search is bounded to limit the time spent on one line.
  constexpr std::size_t kMostSearched = 64;
  GpuHistory& history = by_gpu_[source];
  RankRecord* found = nullptr;
  const std::size_t searched = line.own.comm ? 0 : std::min(history.records.size(), kMostSearched);
  for (std::size_t back = 1; back <= searched; ++back) {
    RankRecord* const record = history.records[history.records.size() - back];
    if (record->rank.rank != line.own.rank && record->rank.rank) continue;
    if (record->size && number(line.peer) >= *record->size) continue;
    const bool is_likely = line.connection.transport != Transport::net || record->hosts != 1;
    if (found == nullptr || is_likely) found = record;
    if (is_likely) break;
  }
  RankRecord& record = found != nullptr ? *found : choose(source, line.own);
  learn(record, line.own);
  history.last_connected = &record;
  return record;
}

void drop_fragments(std::deque<RankRecord>& records, std::vector<LoggedProcess>& processes,
                    const std::vector<std::size_t>& lines) {
  // A real process prints many lines, one of which names its network.
  constexpr std::size_t kTimesFewerLines = 4;
  constexpr int kMostCompared = 64;
  std::multimap<int, std::size_t> by_pid;
  std::size_t most_lines = 0;
  for (std::size_t i = 0; i < processes.size(); ++i) {
    if (processes[i].host.empty()) continue;
    by_pid.emplace(processes[i].pid, i);
    most_lines = std::max(most_lines, lines[i]);
  }
  std::vector<bool> is_fragment(processes.size());
  for (std::size_t i = 0; i < processes.size(); ++i) {
    LoggedProcess& process = processes[i];
    if (!process.network.empty()) continue;
    is_fragment[i] = process.host.empty() && kTimesFewerLines * lines[i] <= most_lines;
    auto [at, end] = by_pid.equal_range(process.pid);
    for (int compared = 0; at != end && compared < kMostCompared; ++at, ++compared) {
      const std::string& host = processes[at->second].host;
      if (kTimesFewerLines * lines[i] > lines[at->second] ||
          !(host.ends_with(process.host) || process.host.ends_with(host)))
        continue;
      is_fragment[i] = true;
      process.host = host;
      break;
    }
  }
  std::erase_if(records,
                [&](const RankRecord& record) { return is_fragment[record.rank.process]; });
}

}  // namespace xtopo
