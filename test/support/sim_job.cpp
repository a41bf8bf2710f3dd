#include "support/sim_job.hpp"

#include <algorithm>
#include <thread>

#include "base/text.hpp"

namespace xtopo::sim {
namespace {

int devices_of(const Host& host) {
  int devices = 0;
  for (const Gpu& gpu : host.gpus) devices += gpu.partitions;
  return devices;
}

}  // namespace

Group ThreadAllGather::group(int rank) {
  return {Rank{rank}, ranks_,
          [this, rank](auto... arguments) { all_gather(Rank{rank}, arguments...); }};
}

void ThreadAllGather::all_gather(Rank rank, std::span<const Rank> ranks,
                                 std::span<const std::byte> send, std::span<std::byte> receive) {
  std::unique_lock lock(mutex_);
  auto& by_sender = sent_[{ranks.begin(), ranks.end()}];
  const std::size_t round = by_sender[rank].size();
  by_sender[rank].emplace_back(send.begin(), send.end());
  const auto all_came = [&] {
    return std::ranges::all_of(ranks, [&](Rank other) { return by_sender[other].size() > round; });
  };
  if (all_came()) posted_.notify_all();
  if (!posted_.wait_for(lock, std::chrono::minutes(2), all_came))
    throw std::logic_error("the job hangs");

  auto next = receive.begin();
  for (const Rank other : ranks) {
    if (by_sender[other][round].size() != send.size())
      throw std::logic_error("ranks send different sizes");
    next = std::ranges::copy(by_sender[other][round], next).out;
  }
  received_[number(rank)].emplace_back(receive.begin(), receive.end());
}

void in_parallel(int ranks, const std::function<void(int rank)>& body) {
  std::vector<std::jthread> threads;
  for (int rank = 0; rank < ranks; ++rank) threads.emplace_back(body, rank);
}

void add_host(Processes& job, Host host, int count) {
  host.name = cat("host-of-rank-", job.size());
  const auto files = std::make_shared<MemorySource>(host.files());
  for (int device = 0; device < std::min(count, devices_of(host)); ++device)
    job.push_back({device, {.files = files}});
}

void add_confined_host(Processes& job, Host host, const std::function<void(MemorySource&)>& edit) {
  host.name = cat("host-of-rank-", job.size());
  MemorySource all = host.files();
  if (edit) edit(all);
  for (int device = 0; device < devices_of(host); ++device) {
    const auto files = std::make_shared<MemorySource>(all);
    for (int other = 0; other < devices_of(host); ++other) {
      if (other != device) deny(*files, host.numa_nodes + other);
    }
    job.push_back({0, {.files = files}});
  }
}

std::vector<Joined> launch(const Processes& processes) {
  ThreadAllGather board(static_cast<int>(processes.size()));
  return launch(processes, board);
}

std::vector<Joined> launch(const Processes& processes, ThreadAllGather& board) {
  std::vector<Joined> all(processes.size());
  in_parallel(static_cast<int>(all.size()), [&](int rank) {
    Group group = board.group(rank);
    group.report = [&](const Finding& finding) { all[rank].findings.push_back(finding); };
    try {
      all[rank].job.emplace(group, processes[rank].device, processes[rank].options);
    } catch (const std::exception& error) {
      all[rank].error = error.what();
    }
  });
  return all;
}

}  // namespace xtopo::sim
