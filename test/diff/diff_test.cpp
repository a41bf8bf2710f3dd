#include "topo/structure.hpp"

#include "report/diff_report.hpp"
#include "support/testing.hpp"

namespace xtopo {
namespace {

std::vector<std::string> diff(const Machine& a, const Machine& b) {
  std::vector<std::string> sentences;
  for (const Difference& difference : differences(structure_of(a), structure_of(b)))
    sentences.push_back(to_string(difference));
  return sentences;
}

TEST(Diff, IgnoresIdsNamesAndNumbering) {
  sim::Host other = sim::mesh_node(4, 2);
  other.name = "another";
  other.nics[0].name = "mlx5_9";
  std::swap(other.gpus[0], other.gpus[3]);
  EXPECT_THAT(
      diff(machine_of(sim::mesh_node(4, 2)), read_topology(write_topology(machine_of(other)), "")),
      IsEmpty());
}

TEST(Diff, TellsEachChangeOnce) {
  const Machine usual = machine_of(sim::mesh_node(4));
  sim::Host host = sim::mesh_node(4);
  host.links.erase({0, 3});
  host.links[{1, 2}] = 2;
  host.nics[0].gigabits = 300;
  EXPECT_THAT(diff(usual, machine_of(host)),
              ElementsAre("GPU 0000:15:00.0 lost its link to GPU 0000:45:00.0",
                          "GPU 0000:25:00.0 went from 1 to 2 links to GPU 0000:35:00.0",
                          "NIC 0000:12:00.0: port 1 changed from 50 GB/s with GPUDirect to 37.5 "
                          "GB/s with GPUDirect"));
  host = sim::mesh_node(4);
  host.gpus.pop_back();
  EXPECT_THAT(diff(usual, machine_of(host)),
              ElementsAre("GPU 0000:45:00.0 is missing", "switch 0000:43:00.0 is missing"));
}

TEST(Diff, GroupsHostsAndPutsTheOddOneLast) {
  sim::Host odd = sim::mesh_node(4);
  odd.links.erase({0, 1});
  Grouping grouping;
  grouping.add("a", machine_of(odd));
  grouping.add("b", machine_of(sim::mesh_node(4)));
  grouping.add("c", machine_of(sim::mesh_node(4)));
  const DiffReport report = std::move(grouping).report();
  ASSERT_EQ(report.groups.size(), 2U);
  EXPECT_THAT(report.groups[0].members, ElementsAre("b", "c"));
  EXPECT_THAT(report.groups[1].members, ElementsAre("a"));
}

}  // namespace
}  // namespace xtopo
