#include "graph/figures.hpp"
#include "support/testing.hpp"

namespace xtopo {
namespace {

std::string gpu_xml(int dev, const std::string& links = "",
                    const std::string& attributes = "gcn='gfx942'") {
  return cat("<pci busid='", dev + 1, ":0.0' link_speed='16' link_width='16'><gpu gdr='1' dev='",
             dev, "' ", attributes, '>', links, "</gpu></pci>\n");
}
std::string xgmi(int dev, int count = 1, const std::string& more = "") {
  return cat("<xgmi target='", dev + 1, ":0.0' count='", count, "' ", more, "/>");
}
std::string nic_xml(int dev, const std::string& address) {
  return cat("<pci busid='", address, "' link_speed='16' link_width='16'><nic><net dev='", dev,
             "' speed='400000' gdr='1'/></nic></pci>");
}

TEST(Paths, ClassesFollowTheTree) {
  const Paths box(machine_of(sim::pcie_box()));
  EXPECT_EQ(brief(box.gpu_to_gpu(0_gpu, 0_gpu)), "LOC 5000");
  EXPECT_EQ(brief(box.gpu_to_gpu(0_gpu, 1_gpu)), "PIX 24");
  EXPECT_EQ(brief(box.gpu_to_gpu(0_gpu, 2_gpu)), "SYS 24");
  EXPECT_EQ(brief(box.gpu_to_nic(1_gpu, 0_nic)), "PIX 12.5");
  EXPECT_EQ(brief(box.gpu_to_cpu(0_gpu, 0_cpu)), "PHB 24");
  const Paths node(machine_of(sim::mesh_node()));
  EXPECT_EQ(brief(node.gpu_to_nic(0_gpu, 0_nic)), "PXB 48");
  EXPECT_EQ(brief(node.gpu_to_nic(0_gpu, 1_nic)), "PHB 48");
  EXPECT_EQ(brief(node.nic_to_gpu(7_nic, 0_gpu)), "SYS 22");
}

TEST(Paths, PartitionsShareTheirGpusWires) {
  const Paths paths(machine_of(sim::mesh_node(2, 8)));
  EXPECT_EQ(brief(paths.gpu_to_gpu(0_gpu, 7_gpu)), "XGMI 2618");
  EXPECT_THAT(paths.gpu_to_gpu(0_gpu, 7_gpu).links, IsEmpty());
  EXPECT_EQ(brief(paths.gpu_to_gpu(3_gpu, 12_gpu)), "XGMI 48");
  EXPECT_EQ(paths.gpu_to_gpu(3_gpu, 12_gpu).links, paths.gpu_to_gpu(0_gpu, 8_gpu).links);
  EXPECT_EQ(paths.gpu_to_nic(0_gpu, 0_nic).links, paths.gpu_to_nic(7_gpu, 0_nic).links);
}

TEST(Paths, FunctionsOfOneNicShareItsUplink) {
  const Paths paths(machine_with(gpu_xml(0) + nic_xml(0, "9:0.0") + nic_xml(1, "9:0.1")));
  EXPECT_EQ(paths.gpu_to_nic(0_gpu, 0_nic).links.at(1), paths.gpu_to_nic(0_gpu, 1_nic).links.at(1));
}

TEST(Paths, TheWidestRelayWinsThenTheLowestAddress) {
  const auto relay = [](int second) {
    const Paths paths(machine_with(gpu_xml(0, xgmi(1) + xgmi(2, second)) +
                                   gpu_xml(2, xgmi(3, second)) + gpu_xml(1, xgmi(3)) + gpu_xml(3)));
    return node_name(paths.machine(), paths.graph(),
                     paths.graph().links[paths.gpu_to_gpu(0_gpu, 3_gpu).links.at(0)].to);
  };
  EXPECT_EQ(relay(1), "GPU 0000:02:00.0");
  EXPECT_EQ(relay(2), "GPU 0000:03:00.0");
}

TEST(Paths, GpuSwitchesAddUp) {
  const std::string links =
      "<nvlink target='a:0.0' count='4' tclass='0x068000'/><nvlink target='fffffff:ffff:ff' "
      "count='6'/>";
  EXPECT_EQ(brief(Paths(machine_with(gpu_xml(0, links, "sm='80'") + gpu_xml(1, links, "sm='80'")))
                      .gpu_to_gpu(0_gpu, 1_gpu)),
            "XGMI 200");
}

TEST(Paths, AFabricWithNoFigureIsAssumedPerPeer) {
  const std::string on = "fabric_supported='1'";
  const Paths paths(machine_with(gpu_xml(0, xgmi(1, 1, on) + xgmi(2, 1, on)) +
                                 gpu_xml(1, xgmi(0, 1, on) + xgmi(2, 1, on)) +
                                 gpu_xml(2, xgmi(0, 1, on) + xgmi(1, 1, on))));
  EXPECT_EQ(brief(paths.gpu_to_gpu(0_gpu, 2_gpu)), "XGMI 128");
  EXPECT_TRUE(paths.graph().links[paths.gpu_to_gpu(0_gpu, 2_gpu).links.at(0)].assumed);
}

TEST(Paths, CoherentLinksReachTheCpu) {
  const Paths grace(
      machine_with(gpu_xml(0, "<c2c bw='45000' count='10'/>", "sm='90'") + nic_xml(0, "9:0.0")));
  EXPECT_EQ(brief(grace.gpu_to_cpu(0_gpu, 0_cpu)), "C2C 450");
  EXPECT_EQ(brief(grace.gpu_to_nic(0_gpu, 0_nic)), "P2C 24");
  EXPECT_EQ(brief(Paths(machine_with(gpu_xml(0, xgmi(8, 2, "tclass='0x068001'"))))
                      .gpu_to_cpu(0_gpu, 0_cpu)),
            "XGMI 96");
}

TEST(Paths, ASwitchLinkIsAOneWayShortcut) {
  const Paths paths(machine_with("<pci busid='a:0.0'><pcilink target='b:0.0'/>" + gpu_xml(0) +
                                 "</pci><pci busid='b:0.0'>" + gpu_xml(1) + "</pci>"));
  EXPECT_EQ(brief(paths.gpu_to_gpu(0_gpu, 1_gpu)), "PXB 24");
  EXPECT_EQ(brief(paths.gpu_to_gpu(1_gpu, 0_gpu)), "PHB 12");
}

TEST(Paths, NestedBroadcomSwitchesAreOne) {
  const std::string ids =
      "vendor='0x1000' device='0xc030' subsystem_vendor='0x1000' subsystem_device=";
  const Paths paths(
      machine_with(cat("<pci busid='a:0.0' ", ids, "'0x0072'>", gpu_xml(0), "<pci busid='b:0.0' ",
                       ids, "'0x1072'>", gpu_xml(1), "</pci></pci>")));
  EXPECT_EQ(brief(paths.gpu_to_gpu(0_gpu, 1_gpu)), "PIX 24");
}

TEST(Paths, NoPathIsAValue) {
  const Paths paths(machine_with(gpu_xml(0) + "</cpu><cpu host_hash='2'>" + gpu_xml(1)));
  EXPECT_EQ(brief(paths.gpu_to_gpu(0_gpu, 1_gpu)), "DIS 0");
  EXPECT_FALSE(paths.p2p(0_gpu, 1_gpu).allowed);
}

TEST(LinkFaults, AreReportedWithTheirLineAndTheRestLoads) {
  const Paths paths(machine_with(gpu_xml(0, xgmi(0)) + gpu_xml(1, xgmi(7)) +
                                 gpu_xml(2, xgmi(0, 1, "tclass='0x020000'"))));
  const Findings& findings = paths.graph().findings;
  EXPECT_THAT(said(findings, "self-link"), HasSubstr("t.xml:2"));
  EXPECT_THAT(said(findings, "dangling-link"), HasSubstr("t.xml:3"));
  EXPECT_THAT(said(findings, "wrong-tclass"), HasSubstr("t.xml:4"));
  EXPECT_THAT(said(findings, "one-way-link"), HasSubstr("t.xml:4"));
  EXPECT_EQ(brief(paths.gpu_to_gpu(2_gpu, 0_gpu)), "XGMI 48");
  EXPECT_EQ(brief(paths.gpu_to_gpu(0_gpu, 2_gpu)), "PHB 24");
}

TEST(Figures, AreRccls) {
  EXPECT_EQ(pcie_bandwidth(2.5, 16).gb_per_s, 3);
  EXPECT_EQ(pcie_bandwidth(64, 16).gb_per_s, 96);
  const auto socket = [](const char* vendor, int family, int model) {
    Cpu cpu;
    cpu.vendor = vendor;
    cpu.family = family;
    cpu.model = model;
    return socket_bandwidth(cpu).gb_per_s;
  };
  EXPECT_EQ(socket("AuthenticAMD", 23, 49), 16);
  EXPECT_EQ(socket("AuthenticAMD", 26, 2), 32);
  EXPECT_EQ(socket("GenuineIntel", 6, 0x55), 10);
  EXPECT_EQ(socket("GenuineIntel", 6, 0xad), 40);
  EXPECT_EQ(socket("CentaurHauls", 7, 0x5b), 9);
}

}  // namespace
}  // namespace xtopo
