#include "plan/trees.hpp"
#include "support/testing.hpp"

namespace xtopo {
namespace {

std::vector<Seat> seats_of(const Paths& paths, const Plan& plan, std::size_t channel) {
  std::vector<Seat> seats;
  for (int rank = 0; rank < plan.hosts * std::ssize(paths.machine().gpus); ++rank)
    seats.push_back(join_like_hosts(paths, plan, channel, Rank{rank}));
  return seats;
}

/// Follows the ring once round, and returns how often it changed rail between hosts.
int check_ring(const std::vector<Seat>& seats) {
  int changes = 0;
  std::size_t steps = 0;
  for (Rank at{0}; steps == 0 || (at != Rank{0} && steps <= seats.size());
       at = seats[number(at)].next, ++steps) {
    const Seat& next = seats.at(number(seats[number(at)].next));
    EXPECT_EQ(next.previous, at);
    changes += seats[number(at)].send_nic != next.receive_nic ? 1 : 0;
  }
  EXPECT_EQ(steps, seats.size());
  return changes;
}

void check_tree(const std::vector<Seat>& seats, int which) {
  std::vector<Rank> reached;
  for (int rank = 0; rank < std::ssize(seats); ++rank) {
    if (!seats[rank].trees.at(which).parent) reached.push_back(Rank{rank});
  }
  ASSERT_EQ(reached.size(), 1U);
  for (std::size_t i = 0; i < reached.size() && i <= seats.size(); ++i) {
    for (const Rank child : seats[number(reached[i])].trees.at(which).children) {
      EXPECT_EQ(seats.at(number(child)).trees.at(which).parent, reached[i]);
      reached.push_back(child);
    }
  }
  EXPECT_EQ(reached.size(), seats.size());
}

TEST(Join, MakesOneRingAndTwoTreesOfAllRanksOnOneRail) {
  for (const char* limit : {"NCCL_MAX_NCHANNELS=32", "NCCL_MAX_NCHANNELS=3"}) {
    const Settings settings = settings_of({limit, "HIP_VISIBLE_DEVICES=5,0,1,4,2,3"});
    for (int hosts = 1; hosts <= 9; ++hosts) {
      const Paths paths(machine_of(sim::mesh_node(3, 2), settings), settings, {hosts});
      const Plan plan = make_plan(paths);
      for (std::size_t channel = 0; channel < plan.rings.size(); ++channel) {
        const std::vector<Seat> seats = seats_of(paths, plan, channel);
        EXPECT_LE(check_ring(seats), hosts % 2) << hosts << " hosts";
        check_tree(seats, 0);
        check_tree(seats, 1);
      }
    }
  }
}

TEST(DoubleBinaryTree, HasRcclsShape) {
  EXPECT_THAT(double_binary_tree(14, 0, 0).children, ElementsAre(8));
  EXPECT_THAT(double_binary_tree(14, 8, 0).children, ElementsAre(4, 12));
  EXPECT_THAT(double_binary_tree(14, 12, 0).children, ElementsAre(10, 13));
  EXPECT_EQ(double_binary_tree(14, 13, 0).parent, 12);
  EXPECT_FALSE(double_binary_tree(14, 13, 1).parent);
  EXPECT_FALSE(double_binary_tree(13, 1, 1).parent);
}

}  // namespace
}  // namespace xtopo
