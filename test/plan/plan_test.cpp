#include "xtopo/plan.hpp"

#include <algorithm>

#include "support/testing.hpp"

namespace xtopo {
namespace {

Plan plan_for(const sim::Host& host, int hosts = 1,
              std::initializer_list<std::string_view> lines = {}) {
  return make_plan(Paths(machine_of(host), settings_of(lines), {hosts}));
}
/// "336 of 336 on 7"
std::string brief(const Plan& plan) {
  return cat(plan.ring_rating.bandwidth.gb_per_s, " of ", plan.bound.bandwidth.gb_per_s, " on ",
             plan.rings.size());
}

TEST(Rings, FillEveryLinkOfAMeshWithTheFewestRings) {
  EXPECT_EQ(brief(plan_for(sim::mesh_node(2))), "48 of 48 on 1");
  EXPECT_EQ(brief(plan_for(sim::mesh_node(5))), "192 of 192 on 4");
  EXPECT_EQ(brief(plan_for(sim::mesh_node(7))), "288 of 288 on 6");
  EXPECT_EQ(brief(plan_for(sim::mesh_node(8))), "336 of 336 on 7");
}

TEST(Rings, ShareLinksInMeshesOfAnEvenSize) {
  EXPECT_EQ(brief(plan_for(sim::mesh_node(4))), "144 of 144 on 6");
  EXPECT_EQ(brief(plan_for(sim::mesh_node(6))), "240 of 240 on 10");
  EXPECT_EQ(brief(plan_for(sim::mesh_node(16))), "720 of 720 on 30");
}

TEST(Rings, TheBoundNamesTheGpuWithADeadLink) {
  sim::Host host = sim::mesh_node();
  host.links.erase({2, 5});
  const Plan plan = plan_for(host);
  EXPECT_EQ(brief(plan), "288 of 288 on 6");
  EXPECT_EQ(
      plan.bound.reason,
      "every ring must leave GPU 0000:35:00.0 by one of 6 links, which together carry 288 GB/s");
  EXPECT_EQ(plan.bound.links.size(), 6U);
}

TEST(Rings, OnMi250xOnlyPricesGiveTheTrueBound) {
  const Plan plan = plan_for(sim::mi250x_node());
  EXPECT_EQ(brief(plan), "144 of 144 on 4");
  EXPECT_THAT(plan.bound.reason, HasSubstr("at least 1 hop over 4 links"));
}

TEST(Rings, SixtyFourPartitionsPlanAsEightGpus) {
  const Plan plan = plan_for(sim::mesh_node(8, 8), 2);
  EXPECT_EQ(brief(plan), "374 of 374 on 8");
  for (std::size_t i = 0; i < 64; ++i)
    EXPECT_EQ(static_cast<std::size_t>(plan.rings[3].gpus.at(i)),
              static_cast<std::size_t>(plan.rings[3].gpus[i / 8 * 8]) + i % 8);
}

TEST(Rings, PartitionsNeedNoMoreRingsThanWholeGpus) {
  for (const int partitions : {1, 2, 4, 8})
    EXPECT_EQ(brief(plan_for(sim::mesh_node(8, partitions))), "336 of 336 on 7") << partitions;
}

TEST(Rings, OneGpuIsARingToo) {
  EXPECT_EQ(brief(plan_for(sim::mesh_node(1, 4))), "654.5 of 654.5 on 1");
  EXPECT_FALSE(plan_for(sim::mesh_node(1)).ring_rating.moves_data());
  EXPECT_EQ(brief(plan_for(sim::mesh_node(1), 2)), "48 of 48 on 1");
}

TEST(Rings, PartitionsAreStagedThroughHostMemoryWhenP2pIsOff) {
  EXPECT_EQ(brief(plan_for(sim::mesh_node(2, 4), 1, {"NCCL_P2P_DISABLE=1"})), "8.4 of 8.4 on 1");
}

TEST(Rings, AChainOfLinksIsEnoughBetweenNicsButNotForACycle) {
  sim::Host host = sim::mesh_node(3);
  host.links.erase({0, 2});
  EXPECT_GT(plan_for(host).ring_rating.between_gpus, PathClass::xgmi);
  EXPECT_EQ(plan_for(host, 2).ring_rating.between_gpus, PathClass::xgmi);
}

TEST(Rings, EnterAndLeaveByTheirGpusOwnNics) {
  const Plan plan = plan_for(sim::mesh_node(), 2);
  EXPECT_EQ(plan.crossing, Crossing::mirrored);
  for (const Channel& ring : plan.rings) {
    EXPECT_EQ(ring.entry, static_cast<NicIndex>(ring.gpus.front()));
    EXPECT_EQ(ring.exit, static_cast<NicIndex>(ring.gpus.back()));
  }
}

TEST(Rings, LeaveByTheNicTheyEnteredIfThatCostsNothing) {
  EXPECT_EQ(plan_for(sim::mi250x_node(), 2).crossing, Crossing::none);
}

/// Whether each host's rings leave by the NICs that the next host's rings enter by.
bool keeps_to_rails(const Plan& plan) {
  for (int host = 0; host < plan.hosts; ++host) {
    if (!std::ranges::equal(plan.rings_on(host), plan.rings_on((host + 1) % plan.hosts), {},
                            &Channel::exit, &Channel::entry))
      return false;
  }
  return true;
}

TEST(Rings, ChangeRailOnlyInsideAHostUnderCrossNic0) {
  for (const int hosts : {2, 3, 4, 5, 9}) {
    const Plan plan = plan_for(sim::mesh_node(), hosts, {"NCCL_CROSS_NIC=0"});
    EXPECT_EQ(brief(plan), "384 of 384 on 8") << hosts;
    EXPECT_TRUE(keeps_to_rails(plan)) << hosts;
    for (int host = 0; host < hosts; ++host) {
      for (const Channel& ring : plan.rings_on(host)) {
        EXPECT_EQ(ring.entry, static_cast<NicIndex>(ring.gpus.front()));
        EXPECT_EQ(ring.exit, static_cast<NicIndex>(ring.gpus.back()));
      }
    }
  }
}

TEST(Rings, OnTwoRailsAnOddNumberOfHostsMustCrossOrLoseBandwidth) {
  const Plan crossing = plan_for(sim::mesh_node(2), 3);
  EXPECT_EQ(brief(crossing), "96 of 96 on 2");
  EXPECT_THAT(ids(crossing.findings), ElementsAre("rails-cross"));
  const Plan kept = plan_for(sim::mesh_node(2), 3, {"NCCL_CROSS_NIC=0"});
  EXPECT_TRUE(keeps_to_rails(kept));
  EXPECT_EQ(brief(kept), "88 of 96 on 4");
  EXPECT_THAT(said(kept.findings, "search-budget"), HasSubstr("change rail deliver 96 GB/s"));
}

TEST(Rings, ObeyTheChannelLimits) {
  EXPECT_EQ(brief(plan_for(sim::mesh_node(), 1, {"NCCL_MIN_NCHANNELS=16"})), "336 of 336 on 21");
  EXPECT_EQ(
      brief(plan_for(sim::mesh_node(), 1, {"NCCL_MIN_NCHANNELS=16", "NCCL_MAX_NCHANNELS=16"})),
      "256 of 336 on 16");
  const Plan few = plan_for(sim::mesh_node(), 1, {"NCCL_MAX_NCHANNELS=4"});
  EXPECT_EQ(brief(few), "192 of 336 on 4");
  EXPECT_FALSE(few.optimal);
  EXPECT_THAT(ids(few.findings), ElementsAre("channel-limit"));
  EXPECT_EQ(few.trees.size(), 4U);
}

TEST(Rings, ALargeMeshComesCloseToItsBoundAndSaysThatItIsUnproven) {
  const Plan plan = plan_for(sim::mesh_node(72), 1, {"NCCL_MAX_NCHANNELS=128"});
  EXPECT_EQ(plan.bound.bandwidth.gb_per_s, 71 * 48);
  EXPECT_GE(plan.ring_rating.bandwidth.gb_per_s, 70 * 48);
  EXPECT_THAT(said(plan.findings, "search-budget"), HasSubstr("from cuts alone"));
}

TEST(Rings, SixteenNicsNeedNoSearchOverTheirOrders) {
  EXPECT_EQ(brief(plan_for(sim::mesh_node(16), 2)), "768 of 768 on 16");
}

TEST(Rings, IfThereIsNoneTheErrorSaysWhatIsCutOff) {
  EXPECT_THAT(error_from([] { plan_for({.gpus = {{"0000:15:00.0"}}}, 2); }),
              HasSubstr("no usable NIC"));
  const Machine split = machine_with(
      "<pci busid='1:0.0'><gpu/></pci></cpu><cpu host_hash='2'><pci busid='2:0.0'><gpu/></pci>");
  EXPECT_THAT(error_from([&] { make_plan(Paths(split)); }),
              HasSubstr("GPU 0000:02:00.0 of host 1: there is no ring: it is cut off"));
}

TEST(Rings, AGfx950LinkCarriesWhatPairsMeasure) {
  EXPECT_EQ(brief(plan_for(sim::mesh_node(8, 1, sim::kMi355x))), "434 of 434 on 7");
}

TEST(Rings, WithoutGpuDirectEachGpuStagesItsShare) {
  sim::Host host = sim::mesh_node();
  host.peer_memory = false;
  // Staged data crosses the link above a switch twice, so NICs that share it with a GPU get half.
  EXPECT_EQ(plan_for(host, 2).ring_rating.bandwidth, Bandwidth{8 * 24});
  for (sim::Nic& nic : host.nics) nic.switches = {};
  const Plan plan = plan_for(host, 2);
  EXPECT_NEAR(plan.ring_rating.bandwidth.gb_per_s, 8 * 0.7 * 48, 1e-6);
  EXPECT_THAT(plan.bound.reason, HasSubstr("staging"));
}

TEST(Rings, IndirectHopsAreLimitedToTwoLinks) {
  sim::Host host = sim::mesh_node(4);
  host.intel = false;
  host.links = {{{0, 1}, 4}, {{1, 2}, 4}, {{2, 3}, 4}, {{1, 3}, 4}};  // No direct ring.
  const Plan plan = plan_for(host);
  EXPECT_EQ(plan.ring_rating.bandwidth, Bandwidth{96});
  EXPECT_THAT(plan.bound.reason, HasSubstr("two XGMI links"));
}

TEST(Rings, AFrontEndNicIsLeftOutUnlessItIsTheFastest) {
  sim::Host host = sim::mesh_node(1);
  host.nics = {{"mlx5_0", "0000:12:00.0", {"0000:10:00.0"}, 0, 100},
               {"mlx5_1", "0000:90:00.0", {}, 0, 100}};
  EXPECT_EQ(plan_for(host, 2).ring_rating.bandwidth, Bandwidth{12.5});
  host.nics[1].gigabits = 200;
  EXPECT_GT(plan_for(host, 2).ring_rating.bandwidth, Bandwidth{25});
}

TEST(Rings, WithPxnAHopIsChargedAlongItsRelay) {
  const Machine machine = machine_of(sim::mesh_node(2));
  const Channel ring{{0_gpu, 1_gpu}, 0_nic, 0_nic};
  EXPECT_EQ(rate_rings(Paths(machine, {}, {2}), {&ring, 1}).to_nics, PathClass::sys);
  const Rating relayed =
      rate_rings(Paths(machine, settings_of({"NCCL_PXN_DISABLE=0"}), {2}), {&ring, 1});
  EXPECT_EQ(relayed.to_nics, PathClass::pxn);
  EXPECT_EQ(relayed.bandwidth, Bandwidth{48});
}

TEST(Rings, FillEveryLinkOfATorus) {
  sim::Host host = sim::mesh_node(36);
  host.links.clear();
  for (std::size_t i = 0; i < 36; ++i)
    host.links[std::minmax(i, (i + 6) % 36)] = host.links[std::minmax(i, i / 6 * 6 + (i + 1) % 6)] =
        1;
  EXPECT_EQ(brief(plan_for(host)), "192 of 192 on 4");
}

TEST(Rings, ManyPcieGpusFollowTheTree) {
  std::string body;
  for (int gpu = 0; gpu < 200; ++gpu)
    body += cat("<pci busid='", bare_hex(gpu + 1), ":00:00.0'><gpu/></pci>");
  EXPECT_EQ(brief(make_plan(Paths(machine_with(body)))), "12 of 12 on 1");
}

TEST(Trees, CountEachHopBothWays) {
  EXPECT_EQ(plan_for(sim::mesh_node(2)).tree_rating.bandwidth.gb_per_s, 48);
  EXPECT_EQ(plan_for(sim::mesh_node()).tree_rating.bandwidth.gb_per_s, 168);
  // With many hosts, a NIC serves three neighbours in one tree and one in the other.
  EXPECT_EQ(plan_for(sim::pcie_box(), 2).tree_rating.bandwidth.gb_per_s, 12);
  EXPECT_EQ(plan_for(sim::pcie_box(), 16).tree_rating.bandwidth.gb_per_s, 6.25);
}

}  // namespace
}  // namespace xtopo
