// Links as they trained, and GPUs that are not whole cards.
#include "export/host_formats.hpp"
#include "support/testing.hpp"
#include "topo/overlay.hpp"
#include "topo/structure.hpp"
#include "xtopo/pick.hpp"

namespace xtopo {
namespace {

MemorySource with_width(const sim::Host& host, const std::string& address, int width) {
  MemorySource files = host.files();
  files.add_file(sim::pci_path(files, address) + "/current_link_width", cat(width, '\n'));
  return files;
}

TEST(TrainedLinks, ANarrowLinkCountsEverywhereAndNoOverrideHidesIt) {
  const Machine healthy = machine_of(sim::mesh_node(2));
  const Machine narrow = machine_of(with_width(sim::mesh_node(2), "0000:12:00.0", 4));
  const Machine dumped = read_topology(write_topology(narrow), "narrow.xml");
  for (const Machine& machine : {narrow, dumped, overlay(narrow, healthy)})
    EXPECT_EQ(brief(Paths(machine).gpu_to_nic(0_gpu, 0_nic)), "PXB 12");
  EXPECT_EQ(brief(Paths(overlay(healthy, dumped)).gpu_to_nic(0_gpu, 0_nic)), "PXB 48");
  EXPECT_FALSE(structure_of(narrow) == structure_of(healthy));
}

TEST(TrainedLinks, AVirtualFunctionOrAnIdleRadeonIsNoFault) {
  MemorySource guest = with_width(sim::mesh_node(2), "0000:15:00.0", 0);
  guest.add_file(sim::pci_path(guest, "0000:13:00.0") + "/current_link_width", "1\n");
  for (const MemorySource& files :
       {guest, with_width(sim::mesh_node(2, 1, sim::kRx9070xt), "0000:15:00.0", 1)})
    EXPECT_THAT(write_topology(machine_of(files)), Not(HasSubstr("trained_width")));
}

TEST(TrainedLinks, AcsSendsAPathThroughTheCpu) {
  MemorySource files = sim::mesh_node(2).files();
  std::string config(4096, '\0');
  config.replace(0x100, 8, "\x0d\0\0\0\0\0\x0c\0", 8);
  files.add_file(sim::pci_path(files, "0000:12:1f.0") + "/config", config);
  const Paths paths(machine_of(files));
  EXPECT_EQ(paths.gpu_to_nic(0_gpu, 0_nic).path_class, PathClass::phb);
  EXPECT_EQ(paths.gpu_to_nic(1_gpu, 1_nic).path_class, PathClass::pxb);
}

TEST(Xgmi, ATableOfZerosSaysNothing) {
  MemorySource files =
      sim::mesh_node(2, 1, {0x738c, 90008, 120, 32, 1200, 4096, "", false}).files();
  for (const char* gpu : {"0000:15:00.0", "0000:25:00.0"})
    files.add_file(sim::pci_path(files, gpu) + "/xgmi_num_links", "00 00 \n");
  EXPECT_EQ(brief(Paths(machine_of(files)).gpu_to_gpu(0_gpu, 1_gpu)), "XGMI 24");
}

TEST(Gpus, ASliceIsAWholeGpuWithItsOwnMemory) {
  MemorySource files = sim::mesh_node(1, 1, {0x74b5, 90402, 38, 24, 1300, 8192, "", false}).files();
  files.add_file(sim::pci_path(files, "0000:15:00.0") + "/current_compute_partition", "CPX\n");
  const Machine machine = machine_of(files);
  EXPECT_THAT(machine.findings, IsEmpty());
  EXPECT_EQ(machine.gpus[0_gpu].partition, std::nullopt);
  EXPECT_EQ(node_labels(machine).at("amd.com/gpu.vram"), "24G");
  EXPECT_EQ(node_labels(machine).at("amd.com/gpu.compute-partitioning-supported"), "false");
}

TEST(Gpus, AnApuIsIntegratedAndPickedOnlyWhenNeeded) {
  sim::Host host = sim::mesh_node(3, 1, sim::kRx9070xt);
  host.links.clear();
  host.gpus[0].model = {0x164e, 100306, 2, 16, 2400, 128, "", false};
  const Machine machine = machine_of(host);
  EXPECT_EQ(machine.gpus[0_gpu].integrated, true);
  EXPECT_EQ(machine.gpus[1_gpu].sm, 32);  // Pairs of compute units, as RCCL counts them.
  EXPECT_THAT(pick(machine, {}, 2).gpus, ElementsAre(Dev{1}, Dev{2}));
  EXPECT_EQ(pick(machine, {}, 3).gpus.size(), 3U);
}

TEST(Gpus, PartitionsWithAPciElementEachShareTheirGpu) {
  const Machine machine =
      machine_with(R"(<pci busid="0000:15:00.0"><gpu dev="0" gcn="gfx942"/></pci>
                                          <pci busid="0000:15:00.1"><gpu dev="1" gcn="gfx942"/></pci>)");
  EXPECT_THAT(identities(machine), ElementsAre("0000:15:00.0/0", "0000:15:00.0/1"));
}

TEST(Gpus, WslIsCalledByItsName) {
  MemorySource files = sim::Host{}.files();
  files.add_file("/dev/dxg", "");
  EXPECT_THAT(said(machine_of(files).findings, "no-gpu"), HasSubstr("WSL"));
}

}  // namespace
}  // namespace xtopo
