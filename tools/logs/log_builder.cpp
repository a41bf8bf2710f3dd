#include "logs/log_builder.hpp"

#include <algorithm>

#include "base/limits.hpp"
#include "base/text.hpp"

namespace xtopo {
namespace {

/// The bytes that a std::map or std::set node adds to its item, allocator overhead included.
constexpr std::size_t kNodeOverhead = 48;
/// Rings are rated on one host, so a large job's hops need not all be kept.
constexpr std::size_t kMostNetworkHops = 1'000'000;
constexpr std::size_t kMostLoggedSettings = 1024;  ///< Per process. Later settings are skipped.

std::size_t bytes_in(const PrintedTree& tree) {
  return 2 * tree.nodes().size() * sizeof(PrintedNode);
}

/// Old releases have no line for the start of set-up, but they print their trees during it. One
/// rank's lines alone are more often an excerpt than a hang.
bool shows_hang_of_old_release(const JobLog& log, const std::deque<RankRecord>& records) {
  static constexpr int kFirstMinorWithStart = 18;
  const auto is_old = [](std::string_view version) {
    return parse_integer<int>(split(version, '.').at(1)) < kFirstMinorWithStart;
  };
  return std::ranges::any_of(log.versions, is_old) &&
         std::ranges::count(records, true, &RankRecord::has_trees_line) > 1 &&
         std::ranges::none_of(records,
                              [](const RankRecord& each) { return each.rank.finished_setup; });
}

}  // namespace

std::string LogBuilder::where() const { return cat(file_, ':', line_); }

void LogBuilder::charge(std::size_t bytes) {
  fact_bytes_ += bytes;
  if (fact_bytes_ > kMaxLogFactBytes)
    throw Error(where(), cat("the log's ranks and communicators take more than the limit of ",
                             kMaxLogFactBytes >> 20, " MiB; give the lines of fewer hosts"));
}

RankRecord& LogBuilder::charge_if_new(RankRecord& record) {
  if (!record.where.empty()) return record;
  record.where = where();
  // The size counts twice, because group_ranks() copies and indexes the record.
  charge(2 * sizeof record + record.where.size());
  return record;
}

std::size_t LogBuilder::add_process(std::string_view host, int pid) {
  charge(2 * sizeof(LoggedProcess) + 2 * (host.size() + kNodeOverhead));
  LoggedProcess& process = log_.processes.emplace_back();
  process.host = host;
  process.pid = pid;
  process.file = file_;
  lines_by_process_.push_back(0);
  return log_.processes.size() - 1;
}

void LogBuilder::add_version(const std::string& version) {
  if (log_.versions.insert(version).second) charge(sizeof(std::string) + kNodeOverhead);
}

void LogBuilder::add(LineSource source, const logged::Message& message) {
  ++lines_by_process_[source.process];
  if (!std::holds_alternative<logged::ErrorReturn>(message)) errors_.went_on(source.process);
  std::visit([&](const auto& parsed) { this->apply(source, parsed); }, message);
}

void LogBuilder::add_warning(LineSource source, std::string_view before, std::string_view message) {
  ++lines_by_process_[source.process];
  if (message.starts_with("Failed to open libibverbs"))
    apply(source, LoggedProcess{.clues = {Clue::no_libibverbs}});
  note_architecture(message);
  errors_.add_warning({before, message, source.process, source.device}, [&] { return where(); });
}

bool LogBuilder::add_other_output(std::string_view line) {
  note_architecture(line);
  return errors_.add_other_output(line, [&] { return where(); });
}

/// RCCL names the architecture in some warnings, and a benchmark's header names the product.
void LogBuilder::note_architecture(std::string_view text) {
  if (log_.architecture.empty()) log_.architecture = architecture_named_in(text);
}

void LogBuilder::apply(LineSource source, const logged::Identity& identity) {
  charge_if_new(records_.identified(source, identity));
  if (identity.stage == logged::Identity::Stage::init_start) errors_.began_setup(source.process);
  if (identity.stage == logged::Identity::Stage::init_complete) errors_.recovered(source.process);
}

void LogBuilder::apply(LineSource source, logged::ErrorReturn line) {
  errors_.add_error_return({{}, line.text, source.process, source.device}, [&] { return where(); });
}

void LogBuilder::apply(LineSource source, logged::InUse line) {
  RankRecord* const record =
      line.comm ? records_.with_pointer(source.process, line.comm) : records_.open(source);
  if (record != nullptr) record->rank.finished_setup = true;
}

void LogBuilder::add_host_gpu(LoggedRank& rank, Rank neighbour, PciAddress gpu) {
  if (rank.host_gpus.try_emplace(neighbour, gpu).second) charge(sizeof gpu + kNodeOverhead);
}

void LogBuilder::add_network_hop(LoggedRank& rank, const logged::Connected& line) {
  const NetworkHop hop{line.channel, line.connection.receives, line.connection.nic};
  const auto is_same_hop = [&](const NetworkHop& other) {
    return other.channel == hop.channel && other.receives == hop.receives;
  };
  if (network_hops_ == kMostNetworkHops || std::ranges::any_of(rank.network_hops, is_same_hop))
    return;
  ++network_hops_;
  charge(2 * sizeof hop);
  rank.network_hops.push_back(hop);
}

void LogBuilder::apply(LineSource source, const logged::Connected& line) {
  LoggedRank& rank = charge_if_new(records_.connecting(source, line)).rank;
  if (rank.connections.insert(line.connection).second) {
    charge(sizeof line.connection + line.connection.network.size() + kNodeOverhead);
    if (line.connection.gdr) apply(source, logged::DirectNicPath{});
    if (line.connection.receives)
      gdr_by_host_.try_emplace(log_.processes[source.process].host, false);
  }
  if (line.connection.transport != Transport::net) {
    if (line.peer_gpu) add_host_gpu(rank, line.peer, *line.peer_gpu);
  } else if (line.is_collective) {
    add_network_hop(rank, line);
  }
}

void LogBuilder::apply(LineSource source, logged::RingsConnected) {
  if (RankRecord* const record = records_.last_connected(source))
    record->rank.rings_connected = true;
}

void LogBuilder::apply(LineSource source, const logged::Ring& ring) {
  logged::Identity printer;
  printer.rank = Rank{0};
  RankRecord& record = charge_if_new(records_.identified(source, printer));
  if (!record.rank.channels) record.rank.channels = ring.channels;
  if (record.rings.try_emplace(ring.channel, ring.ranks).second)
    charge(sizeof ring + ring.ranks.size() * sizeof(Rank) + kNodeOverhead);
}

void LogBuilder::apply(LineSource source, logged::ChannelCount count) {
  charge_if_new(records_.initialising(source)).rank.channels = count.channels;
}

void LogBuilder::apply(LineSource source, const logged::SearchResult& result) {
  RankRecord& record = charge_if_new(records_.initialising(source));
  if (record.search_channels_due > 0) record.rank.searched_rings.clear();
  record.search_channels_due = 0;
  if (!result.is_ring || record.rank.searched_bandwidth) return;
  record.search_channels_due = std::min<int>(result.channels, kMaxChannels);
  record.rank.searched_bandwidth = Bandwidth{result.channels * result.gb_per_s};
}

void LogBuilder::apply(LineSource source, const logged::SearchChannel& channel) {
  RankRecord& record = charge_if_new(records_.initialising(source));
  std::vector<HostRing>& rings = record.rank.searched_rings;
  if (record.search_channels_due == 0) return;
  HostRing ring{{}, channel.entry, channel.exit};
  ring.gpus.reserve(channel.gpus.size());
  for (const auto& gpu : channel.gpus) {
    if (const auto* const address = std::get_if<PciAddress>(&gpu)) {
      ring.gpus.push_back(*address);
    } else if (record.rank.host_gpus.contains(std::get<Rank>(gpu))) {
      ring.gpus.push_back(record.rank.host_gpus.at(std::get<Rank>(gpu)));
    }
  }
  --record.search_channels_due;
  if (channel.channel != std::ssize(rings) || ring.gpus.empty() ||
      ring.gpus.size() != channel.gpus.size()) {
    // An incomplete set of rings would be rated too low, so discard the whole set.
    record.search_channels_due = 0;
    rings.clear();
    return;
  }
  charge(2 * sizeof ring + ring.gpus.size() * sizeof(PciAddress));
  rings.push_back(std::move(ring));
}

void LogBuilder::add_setting(const Assignment& setting, Assignments& known) {
  if (known.size() == kMostLoggedSettings ||
      std::ranges::count(known, setting.name, &Assignment::name) > 0)
    return;
  const Assignment& added = known.emplace_back(Assignment{setting.name, setting.value, where()});
  charge(2 * sizeof added + added.name.size() + added.value.size() + added.origin.size());
}

void LogBuilder::add_nics(const std::map<Dev, LoggedNic>& nics, std::map<Dev, LoggedNic>& known) {
  for (const auto& [dev, given] : nics) {
    const auto [at, is_new] = known.try_emplace(dev, given);
    if (is_new) charge(sizeof given + given.name.size() + kNodeOverhead);
    LoggedNic& nic = at->second;
    if (nic.link_layer.empty()) nic.link_layer = given.link_layer;
    if (!nic.mbit_per_s) nic.mbit_per_s = given.mbit_per_s;
    if (!nic.gdr) nic.gdr = given.gdr;
  }
}

void LogBuilder::apply(LineSource source, const LoggedProcess& said) {
  LoggedProcess& process = log_.processes[source.process];
  for (const Assignment& setting : said.settings) add_setting(setting, process.settings);
  add_nics(said.rdma_nics, process.rdma_nics);
  add_nics(said.socket_nics, process.socket_nics);
  for (const Clue clue : said.clues) {
    if (process.clues.insert(clue).second) charge(kNodeOverhead);
  }
  if (process.address.empty()) {
    process.address = said.address;
    charge(said.address.size());
  }
  if (process.network.empty() && !said.network.empty()) {
    process.network = said.network;
    charge(said.network.size());
    // The plugins that were tried before this one may have failed.
    errors_.recovered(source.process);
  }
}

void LogBuilder::apply(LineSource source, logged::PortSpeed port) {
  const std::string& host = log_.processes[source.process].host;
  if (port_speeds_.try_emplace({host, printable(port.name)}, port.mbit_per_s).second)
    charge(2 * kNodeOverhead + host.size() + port.name.size());
}

void LogBuilder::apply(LineSource source, logged::DirectNicPath) {
  gdr_by_host_[log_.processes[source.process].host] = true;
}

void LogBuilder::drop_tree(RankRecord& record) {
  if (!record.tree) return;
  log_.has_broken_tree = true;
  fact_bytes_ -= bytes_in(*record.tree);
  record.tree.reset();
}

void LogBuilder::apply(LineSource source, logged::TreeStart) {
  RankRecord* record = &charge_if_new(records_.initialising(source));
  drop_tree(*record);
  // With only GRAPH lines, a second tree is the only sign of a second communicator.
  if (record->has_printed_tree && !record->comm_id) record = &charge_if_new(records_.start(source));
  record->has_printed_tree = true;
  record->tree = std::make_unique<PrintedTree>();
}

void LogBuilder::apply(LineSource source, logged::TreeLine line) {
  RankRecord* const record = records_.open(source);
  if (record == nullptr || !record->tree) return;
  if (record->tree->add_line(line.text)) {
    charge(2 * sizeof(PrintedNode));
  } else {
    drop_tree(*record);
  }
}

void LogBuilder::apply(LineSource source, logged::TreeEnd) {
  RankRecord* const record = records_.open(source);
  if (record == nullptr || !record->tree) return;
  const std::unique_ptr<PrintedTree> tree = std::move(record->tree);
  for (const auto& [rank, gpu] : tree->ranks()) add_host_gpu(record->rank, rank, gpu);
  HostTree& best = trees_[log_.processes[source.process].host];
  if (tree->extent() > best.tree.extent()) {
    std::swap(best.tree, *tree);
    best.process = source.process;
    best.context.where = record->where;
  }
  fact_bytes_ -= bytes_in(*tree);
}

void LogBuilder::complete_nics() {
  std::map<std::string_view, const LoggedProcess*> with_nics;
  for (LoggedProcess& process : log_.processes) {
    if (!process.rdma_nics.empty()) with_nics.emplace(process.host, &process);
    for (auto& [dev, nic] : process.rdma_nics) {
      const auto speed = port_speeds_.find({process.host, nic.name});
      if (!nic.mbit_per_s && speed != port_speeds_.end()) nic.mbit_per_s = speed->second;
    }
  }
  // A process whose first lines were overwritten has the NICs of the others on its host.
  for (LoggedProcess& process : log_.processes) {
    const auto other = with_nics.find(process.host);
    if (other == with_nics.end() || !process.rdma_nics.empty() || !process.network.empty())
      continue;
    add_nics(other->second->rdma_nics, process.rdma_nics);
  }
}

JobLog LogBuilder::finish(std::string name) && {
  log_.name = std::move(name);
  log_.errors = std::move(errors_).finish();
  complete_nics();
  std::deque<RankRecord> records = std::move(records_).take();
  const bool has_old_hang = shows_hang_of_old_release(log_, records);
  for (RankRecord& record : records) {
    record.rank.began_setup |= has_old_hang && record.has_trees_line;
    drop_tree(record);
    if (record.search_channels_due > 0) record.rank.searched_rings.clear();
  }
  drop_fragments(records, log_.processes, lines_by_process_);
  log_.communicators = group_ranks(std::move(records), log_.processes);

  const bool is_nccl = !log_.versions.empty() && log_.versions.rbegin()->starts_with("NCCL");
  std::erase_if(trees_, [](const auto& host) { return host.second.tree.gpus_by_host().empty(); });
  for (auto& [host, best] : trees_)
    best.context = {best.context.where, is_nccl, gdr_by_host_[host],
                    log_.processes[best.process].nics(), log_.architecture};
  add_machines(std::move(trees_), log_);
  return std::move(log_);
}

}  // namespace xtopo
