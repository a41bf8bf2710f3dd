// Fails each gather of a set-up in turn. No rank may be left waiting, and all must learn of it.
#include "exchange/jobs.hpp"
#include "exchange/sharing.hpp"
#include "support/testing.hpp"

namespace xtopo {
namespace {

constexpr const char* kLinkDown = "the link is down";

/// A gather, as its ranks and the number of earlier gathers among the same ranks.
using GatherId = std::pair<std::vector<Rank>, std::size_t>;

struct GatherFault {
  GatherId gather;
  std::vector<Rank> on;  ///< These ranks send their bytes, and then get an error.
};

/// An all-gather between threads that finds a deadlock without a clock: every rank has either
/// returned, or waits in a gather that is not complete. It then fails the waiting gathers, as a
/// launcher would end the job.
class FaultyNetwork {
 public:
  FaultyNetwork(int ranks, GatherFault fault) : running_(ranks), fault_(std::move(fault)) {}

  void all_gather(Rank rank, std::span<const Rank> ranks, std::span<const std::byte> send,
                  std::span<std::byte> receive) {
    std::unique_lock lock(mutex_);
    const std::vector<Rank> list(ranks.begin(), ranks.end());
    const GatherId id{list, calls_[{list, rank}]++};
    auto& rows = sent_[id];
    rows[rank].assign(send.begin(), send.end());
    if (rows.size() == ranks.size()) {
      running_ += static_cast<int>(ranks.size()) - 1;
      changed_.notify_all();
    } else {
      stop_running();
      changed_.wait(lock, [&] { return rows.size() == ranks.size() || running_ <= 0; });
    }
    if (rows.size() < ranks.size()) {
      was_stuck_ = true;
      throw Error("the launcher", "it ended the job");
    }
    if (id == fault_.gather && std::ranges::count(fault_.on, rank) > 0)
      throw Error("the network", kLinkDown);
    auto next = receive.begin();
    for (const auto& [sender, row] : rows) {
      ASSERT_EQ(row.size(), send.size());
      next = std::ranges::copy(row, next).out;
    }
  }

  void leave() {
    const std::scoped_lock lock(mutex_);
    stop_running();
  }

  [[nodiscard]] bool was_stuck() const { return was_stuck_; }
  [[nodiscard]] std::vector<GatherId> gathers() const {
    std::vector<GatherId> all;
    for (const auto& [id, rows] : sent_) all.push_back(id);
    return all;
  }

 private:
  void stop_running() {
    if (--running_ <= 0) changed_.notify_all();
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  int running_;
  GatherFault fault_;
  std::map<std::pair<std::vector<Rank>, Rank>, std::size_t> calls_;
  std::map<GatherId, std::map<Rank, Bytes>> sent_;
  bool was_stuck_ = false;
};

using RankStep = std::function<void(const Group&)>;

struct FaultOutcome {
  std::vector<std::string> errors;  ///< By rank.
  bool was_stuck = false;
  std::vector<GatherId> gathers;
};

FaultOutcome run_with_fault(int ranks, bool whole_job_only, const RankStep& step,
                            const GatherFault& fault) {
  FaultyNetwork network(ranks, fault);
  std::vector<std::string> errors(ranks);
  sim::in_parallel(ranks, [&](int rank) {
    bool has_lost_the_job = false;
    const auto all_gather = [&](std::span<const Rank> among, auto send, auto receive) {
      EXPECT_FALSE(has_lost_the_job) << "a gather follows one that failed over the whole job";
      has_lost_the_job = std::ssize(among) == ranks;
      network.all_gather(Rank{rank}, among, send, receive);
      has_lost_the_job = false;
    };
    try {
      step({Rank{rank}, ranks, all_gather, {}, whole_job_only});
    } catch (const Error& error) {
      errors[rank] = error.what();
    }
    network.leave();
  });
  return {errors, network.was_stuck(), network.gathers()};
}

/// Fails every gather on its first rank, on its last, and on all of its ranks. Every rank that can
/// learn of the failure must give an error that contains `message`.
void fail_every_gather(int ranks, bool whole_job_only, const char* message, const RankStep& step) {
  const FaultOutcome healthy = run_with_fault(ranks, whole_job_only, step, {});
  ASSERT_THAT(healthy.errors, testing::Each(""));
  ASSERT_THAT(healthy.gathers, Not(IsEmpty()));
  for (const GatherId& gather : healthy.gathers) {
    const std::vector<Rank>& among = gather.first;
    for (const std::vector<Rank>& on : {{among.front()}, {among.back()}, among}) {
      SCOPED_TRACE(cat("gather ", gather.second, " among ", among.size(), " ranks from ",
                       among.front(), " fails on ", on.size(), " from ", on.front()));
      const FaultOutcome outcome = run_with_fault(ranks, whole_job_only, step, {gather, on});
      EXPECT_THAT(outcome.errors[number(on.front())], HasSubstr(kLinkDown));
      // One rank cannot pass on the failure of a gather over the job. Its caller ends the job.
      if (std::ssize(among) == ranks && on.size() == 1) continue;
      EXPECT_FALSE(outcome.was_stuck);
      EXPECT_THAT(outcome.errors, testing::Each(HasSubstr(message)));
    }
  }
}

/// The parameters are whether the hosts differ, and Group::whole_job_only.
class FailedGather : public testing::TestWithParam<std::tuple<bool, bool>> {
 protected:
  /// Two hosts, whose two GPUs share a NIC, so that children are planned twice.
  static Processes processes() {
    sim::Host host = sim::mesh_node(2);
    host.gpus[1].switches = host.gpus[0].switches;
    host.gpus[1].numa = 0;
    host.nics.pop_back();
    sim::Host other = host;
    if (std::get<0>(GetParam())) other.nics[0].gigabits = 100;
    return job_of({host, other});
  }

  static void fail_each(const RankStep& step) {
    fail_every_gather(4, std::get<1>(GetParam()), kLinkDown, step);
  }

  static void fail_each_in_split(const std::array<int, 4>& colours) {
    const std::vector<Joined> parents = launch(processes());
    fail_each([&](const Group& group) {
      const int rank = number(group.rank);
      std::ignore = parents[rank].job.value().split(group, colours.at(rank), -rank);
    });
  }
};

TEST_P(FailedGather, EndsACreate) {
  const Processes job = processes();
  fail_each([&](const Group& group) {
    const sim::Process& own = job[number(group.rank)];
    std::ignore = Communicator(group, own.device, own.options);
  });
}

TEST_P(FailedGather, EndsASplit) {
  const std::vector<Joined> parents = launch(processes());
  fail_each([&](const Group& group) {
    std::ignore = parents[number(group.rank)].job.value().split(group);
  });
}

TEST_P(FailedGather, EndsASplitIntoChildrenThatShareANic) { fail_each_in_split({0, 1, 0, 1}); }
TEST_P(FailedGather, EndsASplitThatLeavesOutARank) { fail_each_in_split({0, 0, 0, -1}); }
TEST_P(FailedGather, EndsASplitIntoChildrenOfUnlikeSizes) { fail_each_in_split({0, 0, 1, 2}); }

INSTANTIATE_TEST_SUITE_P(Jobs, FailedGather, testing::Combine(testing::Bool(), testing::Bool()));

/// With more than 32 ranks, this many bytes go through the tree of Exchange::merge().
void broadcast_from_rank_19(const Group& group) {
  const Bytes message(8000, std::byte{7});
  Exchange exchange(group);
  const Bytes received = broadcast(exchange, group.rank == Rank{19} ? message : Bytes{});
  exchange.gather({});
  EXPECT_EQ(received, message);
}

TEST(TreeOfGathers, BroadcastsThroughThreeLevels) {
  const FaultOutcome outcome = run_with_fault(67, false, broadcast_from_rank_19, {});
  EXPECT_THAT(outcome.errors, testing::Each(""));
  EXPECT_THAT(outcome.gathers, Contains(GatherId{{Rank{0}, Rank{64}}, 0}));
}

TEST(TreeOfGathers, PassesOnTheFailureOfAnyGather) {
  // A rank below the failure may report the bytes that it lacks, so the messages differ.
  fail_every_gather(34, false, ": ", broadcast_from_rank_19);
}

}  // namespace
}  // namespace xtopo
