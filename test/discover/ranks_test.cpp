
#include "support/testing.hpp"

namespace xtopo {
namespace {

/// KFD lists the higher address first.
sim::Host two_dpx_gpus() {
  return {.gpus = {{.address = "0000:25:00.0", .partitions = 2},
                   {.address = "0000:15:00.0", .partitions = 2}}};
}

std::vector<int> ranks_under(std::initializer_list<std::string_view> lines,
                             const std::optional<HipReport>& hip = {}) {
  return ranks_of(discover(two_dpx_gpus().files(), settings_of(lines), hip));
}

TEST(Ranks, FollowKfdOrderWhileDevFollowsAddresses) {
  EXPECT_THAT(ranks_under({}), ElementsAre(2, 3, 0, 1));
}

TEST(Ranks, HipFiltersWhatRocrLeft) {
  EXPECT_THAT(ranks_under({"ROCR_VISIBLE_DEVICES=3, 0x1,0", "HIP_VISIBLE_DEVICES=2,0"}),
              ElementsAre(-1, 1, 0, -1));
  EXPECT_THAT(ranks_under({"CUDA_VISIBLE_DEVICES=1"}), ElementsAre(-1, -1, -1, 0));
  EXPECT_THAT(ranks_under({"CUDA_VISIBLE_DEVICES=1", "HIP_VISIBLE_DEVICES="}), Each(-1));
}

TEST(Ranks, EachRuntimeHasItsOwnRulesForBadTokens) {
  EXPECT_THAT(ranks_under({"HIP_VISIBLE_DEVICES=0,0,1,02,3"}), ElementsAre(-1, -1, 0, 1));
  EXPECT_THAT(ranks_under({"ROCR_VISIBLE_DEVICES=0,0,1"}), ElementsAre(-1, -1, 0, -1));
  EXPECT_THAT(ranks_under({"ROCR_VISIBLE_DEVICES=GPU-5EEDC0DE00008,GPU-5eed"}),
              ElementsAre(0, -1, -1, -1));
  EXPECT_THAT(ranks_under({"HIP_VISIBLE_DEVICES=GPU-5eed"}), ElementsAre(-1, -1, 0, -1));
}

TEST(Ranks, FollowTheRuntimesAliases) {
  EXPECT_THAT(ranks_under({}, HipReport{0, {"0000:15:00.1", "0000:25:00.0"}}),
              ElementsAre(-1, 0, 1, -1));
}

TEST(Ranks, AnOldRuntimeCallsEveryPartitionFunctionZero) {
  const HipReport all{0, {"0000:25:00.0", "0000:25:00.0", "0000:15:00.0", "0000:15:00.0"}};
  EXPECT_THAT(ranks_under({}, all), ElementsAre(2, 3, 0, 1));
  EXPECT_THAT(
      ranks_under({"HIP_VISIBLE_DEVICES=3,1"}, HipReport{0, {"0000:15:00.0", "0000:25:00.0"}}),
      ElementsAre(-1, 0, -1, 1));
}

TEST(Ranks, AnInvisibleGpuIsListedButLeftOutOfDumpsAndPaths) {
  const Machine machine = machine_of(sim::mesh_node(3), settings_of({"HIP_VISIBLE_DEVICES=2,0"}));
  EXPECT_THAT(ranks_of(machine), ElementsAre(1, -1, 0));
  EXPECT_THAT(write_topology(machine), Not(HasSubstr("busid=\"0000:25:00.0")));
  EXPECT_EQ(Paths(machine).machine().gpus.size(), 2U);
}

TEST(Ranks, AGpuWithNoRenderNodeInTheContainerIsInvisible) {
  MemorySource files = sim::mesh_node(2).files();
  files.add_file("/dev/dri/renderD136", "");
  EXPECT_THAT(ranks_of(discover(files, {})), ElementsAre(-1, 0));
}

TEST(Ranks, ARuntimeThatFindsNothingIsReported) {
  const Machine machine = discover(two_dpx_gpus().files(), {}, HipReport{100, {}});
  EXPECT_THAT(ranks_of(machine), ElementsAre(2, 3, 0, 1));
  EXPECT_THAT(ids(machine.findings), ElementsAre("hip-disagrees"));
}

TEST(Ranks, ListsAreReadAsTheRuntimesReadThem) {
  EXPECT_THAT(ranks_under({R"(HIP_VISIBLE_DEVICES="1,2")"}), ElementsAre(1, -1, -1, 0));
  EXPECT_THAT(ranks_under({R"(HIP_VISIBLE_DEVICES="")"}), ElementsAre(2, 3, 0, 1));
  EXPECT_THAT(ranks_under({"ROCR_VISIBLE_DEVICES=1,,2"}), Each(-1));
  EXPECT_THAT(ranks_under({"ROCR_VISIBLE_DEVICES=+1,-0,"}), ElementsAre(-1, -1, 1, 0));
}

TEST(Ranks, ARuntimeThatIsTooOldIsNoFault) {
  const auto findings_with = [](int release) {
    return ids(discover(two_dpx_gpus().files(), {}, HipReport{100, {}, release}).findings);
  };
  EXPECT_THAT(findings_with(502), ElementsAre("hip-too-old"));
  EXPECT_THAT(findings_with(603), ElementsAre("hip-disagrees"));
}

TEST(Detail, PlanningFindsTheSameMachineInFewerFiles) {
  for (const auto& [name, host] : sim::samples()) {
    const MemorySource files = host.files();
    EXPECT_EQ(write_topology(discover(files, {}, {}, {}, Detail::for_planning)),
              write_topology(discover(files, {})))
        << name;
  }
}

TEST(Hip, ANamedRuntimeMustLoad) {
  EXPECT_THAT(error_from([] { query_programs_hip(settings_of({"XTOPO_HIP_LIBRARY=/absent.so"})); }),
              HasSubstr("/absent.so"));
  EXPECT_THAT(error_from([] { query_programs_hip(settings_of({"XTOPO_HIP_LIBRARY=libm.so.6"})); }),
              HasSubstr("hipGetDeviceCount"));
}

}  // namespace
}  // namespace xtopo
