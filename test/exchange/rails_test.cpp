// Unlike hosts agree on rails, and never join two networks.
#include <random>

#include "exchange/jobs.hpp"
#include "support/testing.hpp"

namespace xtopo {
namespace {

/// Plugin NICs for a mesh node, on these planes.
void put_on_planes(Processes& job, std::size_t first, const sim::Host& host,
                   const std::vector<int>& planes) {
  PluginNics nics;
  for (std::size_t i = 0; i < planes.size(); ++i) {
    PluginNic& port = nics.emplace_back();
    port.address = PciAddress::parse(host.nics[i].address);
    port.nic.name = host.nics[i].name;
    port.nic.mbit_per_s = 400'000;
    port.nic.gdr = true;
    port.nic.rail = static_cast<int>(i);
    port.nic.plane = planes[i];
  }
  for (std::size_t rank = first; rank < first + host.gpus.size(); ++rank)
    job[rank].options.nics = nics;
}

/// The number of hops between domains, in rings and trees, whose two NICs have different numbers.
int rail_changes(const Communicator& job) {
  int changes = 0;
  for (int channel = 0; channel < job.summary().channels; ++channel) {
    for (const Rank rank : job.ring(channel)) {
      const Seat seat = job.seat(rank, channel);
      changes += seat.send_nic != job.seat(seat.next, channel).receive_nic ? 1 : 0;
      for (const TreeSeat& tree : seat.trees) {
        if (tree.parent && job.whereabouts(*tree.parent).domain != job.whereabouts(rank).domain)
          changes += seat.tree_nic != job.seat(*tree.parent, channel).tree_nic ? 1 : 0;
      }
    }
  }
  return changes;
}

TEST(JobRails, AreKeptByRandomlyDegradedHostsWhoseNicsAreUp) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const int gpus = seed % 3 == 0 ? 8 : 4 + static_cast<int>(seed % 3);
    Processes processes;
    for (unsigned host = 0, hosts = 2 + random() % 3; host < hosts; ++host) {
      sim::Host node = sim::mesh_node(gpus);
      for (unsigned cuts = random() % 4; cuts > 0; --cuts)
        node.links.erase(std::next(node.links.begin(),
                                   static_cast<std::ptrdiff_t>(random() % node.links.size())));
      if (random() % 3 == 0) node.nics[random() % node.nics.size()].gigabits = 200;
      add_host(processes, node);
    }
    EXPECT_EQ(
        rail_changes(agreed(launch(with(processes, "NCCL_CROSS_NIC", seed % 2 == 0 ? "0" : "2")))),
        0);
  }
}

/// Sets up the job under NCCL_CROSS_NIC=0, and checks that every hop between hosts keeps its rail.
Communicator on_rails(const Processes& processes) {
  Communicator job = agreed(launch(with(processes, "NCCL_CROSS_NIC", "0")));
  EXPECT_EQ(rail_changes(job), 0);
  return job;
}

TEST(JobRails, AreKeptWithGpuDirectAtEveryRingEnd) {
  // This host's offer differs from the others', though its rings are as fast.
  sim::Host unlike = sim::mesh_node();
  for (sim::Nic& nic : unlike.nics) nic.gigabits = 800;
  unlike.links[{0, 1}] = 2;
  for (const sim::Host& last : {sim::mesh_node(), unlike}) {
    for (const int hosts : {2, 3, 4, 5}) {
      Processes processes;
      for (int host = 1; host <= hosts; ++host)
        add_host(processes, host == hosts ? last : sim::mesh_node());
      const Communicator job = on_rails(processes);
      EXPECT_EQ(job.summary().rings, Bandwidth{384}) << hosts;
      for (int channel = 0; channel < job.summary().channels; ++channel) {
        for (const Rank rank : job.ring(channel)) {
          const Seat seat = job.seat(rank, channel);
          const Dev own_nic{number(rank) % 8};
          EXPECT_EQ(seat.send_nic.value_or(own_nic), own_nic);
          EXPECT_EQ(seat.receive_nic.value_or(own_nic), own_nic);
        }
      }
    }
  }
}

TEST(JobRails, AreKeptBetweenPods) {
  for (const auto& [pods, gb_per_s] :
       {std::pair(std::vector{1, 1, 2, 2}, 768.0), std::pair(std::vector{1, 1, 2, 2, 3, 3}, 768.0),
        std::pair(std::vector{1, 1, 2, 3}, 384.0)}) {
    Processes processes;
    for (const int pod : pods) {
      sim::Host tray = sim::mi455x_tray();
      tray.vpod_id = pod;
      add_host(processes, tray);
    }
    EXPECT_NEAR(on_rails(processes).summary().rings.gb_per_s, gb_per_s, 1e-6);
  }
}

TEST(JobRails, SurviveADeadLinkWhoseHostAndFindingsEveryRankLearns) {
  sim::Host degraded = sim::mesh_node();
  degraded.links.erase({2, 5});
  const std::vector<Joined> all = launch(job_of({sim::mesh_node(), degraded, sim::mesh_node()}));
  const Communicator job = agreed(all);
  EXPECT_EQ(rail_changes(job), 0);
  EXPECT_LT(job.summary().rings,
            agreed(launch(job_of({sim::mesh_node(), sim::mesh_node()}))).summary().rings);
  for (const Joined& joined : all) {
    EXPECT_EQ(joined.job.value().summary().limiting_rank, Rank{8});
    EXPECT_THAT(joined.job.value().limiting_findings(),
                testing::Contains(testing::Field(&Finding::message, HasSubstr("XGMI"))));
  }
}

TEST(JobRails, AreAllUsedIfHostsHaveLostDifferentLinks) {
  Processes processes = job_of({sim::mesh_node()});
  for (std::size_t peer = 1; peer < 8; ++peer) {
    sim::Host host = sim::mesh_node();
    host.links.erase({0, peer});
    add_host(processes, host);
  }
  EXPECT_GE(on_rails(processes).summary().rings, Bandwidth{307});  // The first pattern gives 224.
}

TEST(JobRails, NeverJoinPlanes) {
  const sim::Host host = sim::mesh_node(2);
  Processes processes = job_of({host, host});
  put_on_planes(processes, 0, host, {0, 1});
  put_on_planes(processes, 2, host, {1, 0});
  const Communicator job = agreed(launch(processes));
  for (int channel = 0; channel < job.summary().channels; ++channel) {
    for (const Rank rank : job.ring(channel)) {
      const Seat seat = job.seat(rank, channel);
      EXPECT_TRUE(!seat.send_nic || seat.send_nic != job.seat(seat.next, channel).receive_nic);
    }
  }
  const Route route = job.route(Rank{0}, Rank{2}, 0);
  EXPECT_NE(route.send_nic, route.receive_nic);
  expect_all_fail(with(processes, "NCCL_CROSS_NIC", "0"), "no rail in common");

  put_on_planes(processes, 0, host, {0, 0});
  put_on_planes(processes, 2, host, {1, 1});
  expect_all_fail(processes,
                  "the host of rank 0 and the host of rank 2: they have no network in common");
}

TEST(JobRails, NeverJoinLinkLayers) {
  sim::Host sockets = sim::mesh_node(2);
  sockets.nics[0].name = "eth0";
  sockets.nics[1].name = "eth1";
  expect_all_fail(job_of({sim::mesh_node(2), sockets}), "no network in common");
}

TEST(JobOrder, EntersEachLeafOnce) {
  Processes processes;
  for (int host = 0; host < 6; ++host) {
    add_host(processes, sim::mesh_node(1));
    processes.back().options.settings.push_back(
        {"SLURM_TOPOLOGY_ADDR", cat("core.leaf", host % 3, ".node", host), "the test"});
  }
  EXPECT_THAT(agreed(launch(processes)).ring(0),
              ElementsAre(Rank{0}, Rank{3}, Rank{1}, Rank{4}, Rank{2}, Rank{5}));
}

}  // namespace
}  // namespace xtopo
