// What a library asks beyond rings and trees.
#include <map>
#include <set>

#include "exchange/jobs.hpp"
#include "exchange/joined_plan.hpp"
#include "support/testing.hpp"

namespace xtopo {
namespace {

TEST(Rounds, ReachEveryRankOnce) {
  for (const Processes& processes :
       {job_of({sim::mesh_node(4, 2), sim::mesh_node(4, 2), sim::mesh_node(4, 2)}),
        job_of({sim::mesh_node(2), sim::mesh_node(3)}),
        job_of({sim::mesh_node(2, 2), sim::mesh_node(4)})}) {
    const Communicator job = agreed(launch(processes));
    const int ranks = job.summary().ranks;
    for (int rank = 0; rank < ranks; ++rank) {
      std::set<Rank> reached;
      for (int round = 0; round < ranks; ++round) {
        const Rank peer = job.round(Rank{rank}, round).send_to;
        EXPECT_EQ(job.round(peer, round).receive_from, Rank{rank});
        reached.insert(peer);
      }
      EXPECT_EQ(std::ssize(reached), ranks);
    }
    EXPECT_THROW(static_cast<void>(job.round(Rank{0}, ranks)), std::out_of_range);
  }
}

TEST(Rounds, PutOnePartitionOnEachLink) {
  const Communicator job = agreed(launch(job_of({sim::mesh_node(4, 4)})));
  for (int round = 0; round < 16; ++round) {
    std::vector<Flow> flows(16);
    for (int rank = 0; rank < 16; ++rank)
      flows[rank] = {Rank{rank}, job.round(Rank{rank}, round).send_to, {}, 48'000};
    EXPECT_DOUBLE_EQ(job.time_flows(flows), 1);
  }
}

TEST(Routes, GoRailToRailThroughARelay) {
  const Processes processes = job_of({sim::mesh_node(4), sim::mesh_node(4)});
  const Communicator job = agreed(launch(with(processes, "NCCL_PXN_DISABLE", "0")));
  const Route relayed = job.route(Rank{0}, Rank{6}, 0);
  EXPECT_EQ(relayed.transport, Route::Transport::net);
  EXPECT_EQ(std::tuple(relayed.send_nic, relayed.receive_nic, relayed.relay),
            std::tuple(Dev{2}, Dev{2}, Rank{2}));
  EXPECT_EQ(job.route(Rank{0}, Rank{4}, 0).relay, std::nullopt);
  EXPECT_EQ(job.route(Rank{6}, Rank{1}, 0).receive_nic, Dev{1});
  EXPECT_EQ(job.route(Rank{0}, Rank{1}, 0).transport, Route::Transport::p2p);
  EXPECT_THROW(static_cast<void>(job.route(Rank{4}, Rank{5}, 0)), NotLocal);

  EXPECT_EQ(agreed(launch(processes)).route(Rank{0}, Rank{6}, 0).send_nic, Dev{0});
  EXPECT_EQ(
      agreed(launch(with(processes, "NCCL_CROSS_NIC", "0"))).route(Rank{0}, Rank{6}, 0).send_nic,
      Dev{2});
}

TEST(Routes, GoAroundADeadLinkAsThePathDoes) {
  sim::Host host = sim::mesh_node(4);
  host.links.erase({0, 1});
  const Communicator job = agreed(launch(job_of({host})));
  const Route route = job.route(Rank{0}, Rank{1}, 0);
  EXPECT_EQ(route.transport, Route::Transport::p2p);
  ASSERT_TRUE(route.relay);
  EXPECT_EQ(route.relay, relay_on(job.paths(), job.paths().gpu_to_gpu(0_gpu, 1_gpu)));
  EXPECT_EQ(job.route(Rank{0}, Rank{2}, 0).relay, std::nullopt);
}

TEST(JobFigures, AreThoseOfThePlan) {
  const Communicator job = agreed(launch(job_of({sim::mesh_node(), sim::mesh_node()})));
  const JobSummary& summary = job.summary();
  EXPECT_EQ(summary.channels_to_run % summary.channels, 0);
  EXPECT_GE(summary.channels_to_run, 56);
  EXPECT_EQ(summary.network, Bandwidth{48});
  EXPECT_EQ(summary.limiting_rank, std::nullopt);
  EXPECT_FALSE(summary.mixed_cpus);
  EXPECT_EQ(job.rings().between, Bandwidth{50});
  EXPECT_LE(job.trees().bandwidth, job.trees().bound);
  EXPECT_EQ(
      job.predictor().predict(Collective::all_reduce, 1 << 30).value().time_us,
      Predictor(job.paths(), job.plan()).predict(Collective::all_reduce, 1 << 30).value().time_us);

  sim::Host amd = sim::mesh_node(2);
  amd.intel = false;
  EXPECT_TRUE(agreed(launch(job_of({sim::mesh_node(2), amd}))).summary().mixed_cpus);
}

/// Each rank's job after a split by `colour_of` it, with keys that reverse the order.
std::vector<std::optional<Communicator>> split_by(const Processes& processes,
                                                  const std::function<int(int rank)>& colour_of) {
  const std::vector<Joined> parents = launch(processes);
  const auto ranks = static_cast<int>(parents.size());
  sim::ThreadAllGather board(ranks);
  std::vector<std::optional<Communicator>> children(ranks);
  sim::in_parallel(ranks, [&](int rank) {
    children[rank] = parents[rank].job.value().split(board.group(rank), colour_of(rank), -rank);
  });
  return children;
}

TEST(SplitByColour, RanksByKeyAndLeavesOutANegativeColour) {
  const auto children =
      split_by(job_of({sim::mesh_node(5)}), [](int rank) { return rank == 4 ? -1 : rank % 2; });
  EXPECT_FALSE(children[4]);
  const Communicator& child = children[0].value();
  EXPECT_EQ(child.rank(), Rank{1});
  EXPECT_EQ(child.parent_rank(Rank{0}), Rank{2});
  EXPECT_EQ(child.summary().rings, Bandwidth{48});
}

TEST(SplitByColour, DividesTheLinksBetweenTwoTenantsOfEachGpu) {
  const Processes processes = job_of({sim::mesh_node(4, 2)});
  EXPECT_EQ(split_by(processes, [](int rank) { return rank % 2 == 0 ? 0 : -1; })[0]
                .value()
                .summary()
                .rings,
            Bandwidth{144});
  for (const auto& child : split_by(processes, [](int rank) { return rank % 2; }))
    EXPECT_EQ(child.value().summary().rings, Bandwidth{72});
}

TEST(SplitByColour, DividesANicBetweenDataParallelGroups) {
  sim::Host host = sim::mesh_node(2);
  host.gpus[1].switches = host.gpus[0].switches;
  host.gpus[1].numa = 0;
  host.nics.pop_back();
  host.nics[0].gigabits = 100;
  for (const auto& child : split_by(job_of({host, host}), [](int rank) { return rank % 2; }))
    EXPECT_EQ(child.value().summary().rings, Bandwidth{12.5 / 2});
}

}  // namespace
}  // namespace xtopo
