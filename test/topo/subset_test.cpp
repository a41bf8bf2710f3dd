#include "support/testing.hpp"
#include "topo/device_name.hpp"

namespace xtopo {
namespace {

TEST(Subset, KeepsTheChosenGpusInTheChosenRankOrder) {
  const std::vector gpus = {5_gpu, 0_gpu};
  const Paths paths(select_gpus(machine_of(sim::mesh_node(4, 2)), gpus));
  EXPECT_THAT(identities(paths.machine()), ElementsAre("0000:15:00.0/0", "0000:35:00.0/1"));
  EXPECT_EQ(paths.gpu_of(Rank{0}), 1_gpu);
  EXPECT_EQ(brief(paths.gpu_to_gpu(0_gpu, 1_gpu)), "XGMI 48");
  EXPECT_THAT(paths.graph().findings, IsEmpty());
}

TEST(Subset, KeepsAWireThatOnlyADroppedPartitionListed) {
  const Machine machine = machine_with(R"(
    <pci busid="1:0.0"><gpu dev="0" gcn="gfx942" mlopart="0"><xgmi target="2:0.0" count="2"/></gpu>
                       <gpu dev="1" gcn="gfx942" mlopart="1"/></pci>
    <pci busid="2:0.0"><gpu dev="2" gcn="gfx942"><xgmi target="1:0.0" count="2"/></gpu></pci>)");
  const Paths paths(select_gpus(machine, std::vector{1_gpu, 2_gpu}));
  EXPECT_EQ(brief(paths.gpu_to_gpu(0_gpu, 1_gpu)), "XGMI 96");
  EXPECT_EQ(brief(paths.gpu_to_gpu(1_gpu, 0_gpu)), "XGMI 96");
}

TEST(Subset, RefusesAGpuThatIsAbsentInvisibleOrRepeated) {
  const Machine machine = machine_of(sim::mesh_node(2), settings_of({"HIP_VISIBLE_DEVICES=0"}));
  const auto choose = [&](std::string_view list) {
    return error_from([&] { select_gpus(machine, parse_gpu_list(machine, list, "--gpus")); });
  };
  EXPECT_THAT(choose("2"), HasSubstr("no such GPU"));
  EXPECT_THAT(choose("1"), HasSubstr("not visible"));
  EXPECT_THAT(choose("0,0"), HasSubstr("twice"));
}

}  // namespace
}  // namespace xtopo
