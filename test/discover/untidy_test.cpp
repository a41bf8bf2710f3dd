// Machines with pieces missing, hidden or odd.
#include "rccl/stock_rccl.hpp"
#include "support/testing.hpp"

namespace xtopo {
namespace {

TEST(Untidy, KfdWithNoPciData) {
  MemorySource files = sim::mesh_node(2, 2).files();
  std::erase_if(files.items(),
                [](const auto& item) { return item.first.find("kfd") == std::string::npos; });
  const Machine machine = discover(files, {});
  EXPECT_THAT(identities(machine),
              ElementsAre("0000:15:00.0/0", "0000:15:00.0/1", "0000:25:00.0/0", "0000:25:00.0/1"));
  EXPECT_EQ(cpu_of(machine, machine.gpus[2_gpu]).numa, 1);
  EXPECT_THAT(said(machine.findings, "no-pci-data"),
              HasSubstr("/sys/bus/pci/devices/0000:15:00.0"));
}

TEST(Untidy, AContainerMayReadFourOfEightGpus) {
  MemorySource files = sim::mesh_node().files();
  for (const int node : {2, 4, 6, 8}) sim::deny(files, node);
  const Machine machine = discover(files, {});
  EXPECT_EQ(machine.hidden_gpus, 4);
  EXPECT_THAT(ranks_of(machine), ElementsAre(0, 1, 2, 3));
  EXPECT_THAT(said(machine.findings, "hidden-gpus"), HasSubstr("nodes/2/properties: 4 of 8"));
  EXPECT_EQ(occurrences(write_topology(machine), "<xgmi"), 4U * 7);
  EXPECT_THAT(Paths(machine).graph().findings, IsEmpty());
}

TEST(Untidy, HiddenPartitionsAreNotMissingOnes) {
  MemorySource files = sim::mesh_node(1, 2).files();
  sim::deny(files, 2);
  const Machine machine = discover(files, {});
  EXPECT_THAT(identities(machine), ElementsAre("0000:15:00.0/1"));
  EXPECT_THAT(ids(machine.findings, Severity::warning), IsEmpty());
}

TEST(Untidy, AnUnknownNumaNodeIsInferredOrElseAssumed) {
  MemorySource files = sim::Host{.gpus = {{.address = "0000:15:00.0", .numa = -1}}}.files();
  EXPECT_THAT(said(discover(files, {}).findings, "numa-unknown"),
              HasSubstr("0000:15:00.0/numa_node: the device has no NUMA node; node 0 is assumed"));
  files.add_file(sim::pci_path(files, "0000:15:00.0") + "/local_cpulist", "8-15,24-31\n");
  const Machine machine = discover(files, {});
  EXPECT_EQ(cpu_of(machine, machine.gpus[0_gpu]).numa, 1);
  EXPECT_THAT(ids(machine.findings, Severity::warning), IsEmpty());
}

TEST(Untidy, ThirtyTwoBitDomains) {
  const Machine machine = machine_of(
      {.gpus = {{"10000:03:00.0", {"10000:01:00.0"}}, {"10000:04:00.0", {"10000:01:00.0"}}}});
  EXPECT_EQ(brief(Paths(machine).gpu_to_gpu(0_gpu, 1_gpu)), "PIX 48");
  EXPECT_THAT(ids(machine.findings), ElementsAre("wide-pci-domain"));
  EXPECT_THAT(said(rccl_parser_faults(write_topology(machine), "t.xml"), "rccl-misreads"),
              HasSubstr("above 0xffff"));
}

TEST(Untidy, DanglingAndCircularLinks) {
  MemorySource files = sim::pcie_box().files();
  files.add_link("/sys/class/infiniband/gone", "../../devices/gone");
  files.add_link("/sys/class/infiniband/loop", "loop");
  const Machine machine = discover(files, {});
  EXPECT_EQ(machine.nics.size(), 1U);
  EXPECT_THAT(said(machine.findings, "dangling-symlink"), HasSubstr("/sys/class/infiniband/gone"));
  EXPECT_THAT(said(machine.findings, "dangling-symlink"), HasSubstr("/sys/class/infiniband/loop"));
}

TEST(Untidy, NoGpuAtAll) {
  const Machine machine = machine_of({.nics = {{"eth0", "0000:02:00.0"}}});
  EXPECT_THAT(ids(machine.findings), ElementsAre("no-gpu"));
  EXPECT_EQ(machine.cpus.size(), 2U);
  EXPECT_EQ(machine.nics.size(), 1U);
}

TEST(Pci, ALinkIsTheLowerOfDeviceAndPort) {
  MemorySource files = sim::Host{.gpus = {{"0000:15:00.0"}}}.files();
  files.add_file(sim::pci_path(files, "0000:15:1f.0") + "/max_link_speed", "16.0 GT/s PCIe\n");
  files.add_file(sim::pci_path(files, "0000:15:00.0") + "/max_link_width", "8\n");
  EXPECT_THAT(write_topology(discover(files, {})),
              HasSubstr(R"(link_speed="16.0 GT/s PCIe" link_width="8")"));
}

std::vector<std::string> nic_names(const MemorySource& files,
                                   std::initializer_list<std::string_view> lines = {}) {
  std::vector<std::string> names;
  for (const Nic& nic : discover(files, settings_of(lines)).nics) names.push_back(nic.name.value());
  return names;
}

TEST(Nics, RdmaPortsComeFirstByAddressAndFiltersApply) {
  MemorySource files = sim::Host{.nics = {{"mlx5_1", "0000:05:00.0"},
                                          {"mlx5_10", "0000:03:00.0"},
                                          {"eth0", "0000:02:00.0"}}}
                           .files();
  EXPECT_THAT(nic_names(files), ElementsAre("mlx5_10", "mlx5_1"));
  EXPECT_THAT(nic_names(files, {"NCCL_IB_HCA==mlx5_1:1"}), ElementsAre("mlx5_1"));
  EXPECT_THAT(nic_names(files, {"NCCL_IB_HCA=^=mlx5_1"}), ElementsAre("mlx5_10"));
  EXPECT_THAT(nic_names(files, {"NCCL_IB_HCA=^mlx5_1"}), ElementsAre("eth0"));
  EXPECT_THAT(nic_names(files, {"NCCL_IB_DISABLE=1", "NCCL_SOCKET_IFNAME=^eth"}), IsEmpty());
  files.add_file(sim::pci_path(files, "0000:03:00.0") + "/infiniband/mlx5_10/ports/1/state",
                 "1: DOWN\n");
  EXPECT_THAT(nic_names(files), ElementsAre("mlx5_1"));
}

}  // namespace
}  // namespace xtopo
