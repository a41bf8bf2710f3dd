#include "base/lists.hpp"
#include "plan/trees.hpp"
#include "report/reports.hpp"
#include "support/seats.hpp"
#include "support/testing.hpp"

namespace xtopo {
namespace {

TEST(Join, MakesOneRingAndTwoTreesOfAllRanksOnOneRail) {
  for (const char* limit : {"NCCL_MAX_NCHANNELS=32", "NCCL_MAX_NCHANNELS=3"}) {
    const Settings settings = settings_of({limit, "HIP_VISIBLE_DEVICES=5,0,1,4,2,3"});
    for (int hosts = 1; hosts <= 9; ++hosts) {
      const Paths paths(machine_of(sim::mesh_node(3, 2), settings), settings, {hosts});
      const Plan plan = make_plan(paths);
      const std::vector<std::vector<Seat>> by_rank = all_seats(paths, plan);
      for (std::size_t channel = 0; channel < plan.rings.size(); ++channel) {
        const std::vector<Seat> seats =
            transformed(by_rank, [&](const auto& own) { return own[channel]; });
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
