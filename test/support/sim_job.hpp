// A job whose ranks are threads.
#pragma once

#include <condition_variable>
#include <map>
#include <mutex>

#include "support/sim_host.hpp"
#include "xtopo/communicator.hpp"

namespace xtopo::sim {

/// The all-gather of one job. It throws if ranks disagree on a size, or one never comes.
class ThreadAllGather {
 public:
  explicit ThreadAllGather(int ranks) : ranks_(ranks), received_(ranks) {}

  Group group(int rank);
  /// What each of a rank's gathers gave it.
  [[nodiscard]] const std::vector<std::vector<std::byte>>& received(int rank) const {
    return received_.at(rank);
  }

 private:
  void all_gather(Rank rank, std::span<const Rank> ranks, std::span<const std::byte> send,
                  std::span<std::byte> receive);

  int ranks_;
  std::mutex mutex_;
  std::condition_variable posted_;
  /// By list and sender, everything sent so far.
  std::map<std::vector<Rank>, std::map<Rank, std::vector<std::vector<std::byte>>>> sent_;
  std::vector<std::vector<std::vector<std::byte>>> received_;
};

/// Calls `body(rank)` on a thread for each, and waits for all.
void in_parallel(int ranks, const std::function<void(int rank)>& body);

struct Process {
  int device = 0;
  SurveyOptions options;
};
using Processes = std::vector<Process>;

/// Adds a process for each of a host's first `count` GPUs or partitions, which all see.
void add_host(Processes& job, Host host, int count = 1 << 20);
/// Adds one for each, in a device cgroup that hides the others. `edit` changes the files first.
void add_confined_host(Processes& job, Host host,
                       const std::function<void(MemorySource&)>& edit = {});

struct Joined {
  std::optional<Communicator> job;
  std::string error;
  Findings findings;
};
std::vector<Joined> launch(const Processes& processes);
std::vector<Joined> launch(const Processes& processes, ThreadAllGather& board);

}  // namespace xtopo::sim
