#include "topo/overlay.hpp"
#include "support/testing.hpp"

namespace xtopo {
namespace {

Machine dump_of(const Machine& machine) {
  return read_topology(write_topology(machine), "dump.xml");
}

TEST(Overlay, AMachinesOwnDumpIsNeutralUnderAnyVisibility) {
  const std::vector<std::string> lists = {"0,1,2,3,4,5,6,7", "7,2", "1", "0", "4,5,0"};
  for (const sim::Host& host :
       {sim::mesh_node(4, 2), sim::mi250x_node(), sim::gfx1250_dpx_node()}) {
    const MemorySource files = host.files();
    const auto under = [&](const std::string& list) {
      return discover(files, settings_of({"HIP_VISIBLE_DEVICES=" + list}));
    };
    for (const std::string& then : lists) {
      for (const std::string& now : lists) {
        EXPECT_EQ(write_topology(overlay(under(now), dump_of(under(then)))),
                  write_topology(under(now)))
            << then << " then " << now;
      }
    }
  }
}

TEST(Overlay, ASkeletonPlacesDevicesAndTheMachineFillsTheRest) {
  const Machine skeleton = machine_with(R"(<pci busid="ffff:ff:01.0" link_speed="Gen4">
      <pci busid="0000:25:00.0" class="0x020000" link_width="8"/><pci busid="0000:12:00.0"/><pci busid="0000:99:00.0"/></pci>)");
  const Machine machine = overlay(machine_of(sim::mesh_node(2, 2)), skeleton);
  const Paths paths(machine);
  EXPECT_EQ(brief(paths.gpu_to_nic(3_gpu, 0_nic)), "PIX 24");
  EXPECT_EQ(brief(paths.gpu_to_gpu(0_gpu, 3_gpu)), "XGMI 48");
  const std::string xml = write_topology(machine);
  EXPECT_THAT(xml, HasSubstr(R"(<pci busid="0000:25:00.0" class="0x120000" vendor="0x1002")"));
  EXPECT_THAT(
      xml,
      HasSubstr(
          R"(<pci busid="ffff:ff:01.0" class="0x060400" link_speed="16.0 GT/s PCIe" link_width="0">)"));
  EXPECT_THAT(xml, Not(HasSubstr("0000:99:00.0")));
}

TEST(Overlay, AFilesValuesWinButNotItsNumbers) {
  const Machine machine = overlay(machine_of(sim::mesh_node(3)), machine_with(R"(
    <pci busid="0000:15:00.0"><gpu dev="9" rank="9" gdr="0"><xgmi target="0000:25:00.0" count="3"/></gpu></pci>
    <nic><net name="mlx5_2" dev="0" speed="100000"/></nic>)"));
  const Paths paths(machine);
  EXPECT_THAT(ranks_of(machine), ElementsAre(0, 1, 2));
  EXPECT_EQ(machine.gpus[0_gpu].gdr, false);
  EXPECT_EQ(brief(paths.gpu_to_gpu(0_gpu, 1_gpu)), "XGMI 144");
  EXPECT_EQ(paths.gpu_to_gpu(0_gpu, 2_gpu).path_class, PathClass::nvb);
  EXPECT_EQ(brief(paths.gpu_to_nic(0_gpu, 2_nic)), "PHB 12.5");
}

TEST(Overlay, RefusesAFileOfSeveralHosts) {
  const Machine file =
      read_topology("<system><cpu host_hash='1'/><cpu host_hash='2'/></system>", "t.xml");
  EXPECT_THAT(error_from([&] { overlay(machine_of(sim::pcie_box()), file); }),
              HasSubstr("several hosts"));
}

}  // namespace
}  // namespace xtopo
