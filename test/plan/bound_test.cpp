#include "plan/bounds.hpp"
#include "plan/follow.hpp"
#include "support/testing.hpp"

namespace xtopo {
namespace {

TEST(Bound, GivesWayToARatingOnlyByRounding) {
  EXPECT_EQ(bound_after_rounding({33.33333}, {100.0 / 3}), Bandwidth{100.0 / 3});
  EXPECT_EQ(bound_after_rounding({48}, {24}), Bandwidth{48});
  EXPECT_THROW(bound_after_rounding({48}, {48.001}), std::logic_error);
}

TEST(Bound, OfFollowedRingsHoldsEvenIfThePlannerWouldNotChooseThem) {
  // This ring passes through each GPU twice.
  const Paths paths(machine_of(sim::mesh_node(2, 2)));
  const Plan own = make_plan(paths);
  const Plan split = follow(paths, {"g.xml", {{{0_gpu, 2_gpu, 1_gpu, 3_gpu}}}}, own);
  EXPECT_EQ(split.ring_rating.bandwidth.gb_per_s, 24);
  EXPECT_EQ(split.bound.bandwidth.gb_per_s, 48 + 22);  // An XGMI link, and one between sockets.
  EXPECT_EQ(follow(paths, {"g.xml", own.rings}, own).bound.bandwidth, own.bound.bandwidth);
}

TEST(Bound, OfFollowedRingsIsNotBelowWhatTheyDeliver) {
  // The planner leaves out the NIC on the CPU, and these rings use it too.
  sim::Host host = sim::mesh_node(1);
  host.nics[0].gigabits = 100;
  host.nics.push_back({"mlx5_1", "0000:90:00.0", {}, 0, 100});
  const Paths paths(machine_of(host), {}, {2});
  const Plan own = make_plan(paths);
  const Plan both =
      follow(paths, {"g.xml", {{{0_gpu}, 0_nic, 0_nic}, {{0_gpu}, 1_nic, 1_nic}}}, own);
  EXPECT_EQ(own.bound.bandwidth.gb_per_s, 12.5);
  EXPECT_EQ(both.ring_rating.bandwidth.gb_per_s, 25);
  EXPECT_EQ(both.bound.bandwidth.gb_per_s, 25);
}

}  // namespace
}  // namespace xtopo
