// Which ports a job can use, and how they are numbered.
#include "support/testing.hpp"
#include "topo/overlay.hpp"
#include "topo/structure.hpp"
#include "xtopo/plan.hpp"

namespace xtopo {
namespace {

/// Adds an interface with no device of its own.
std::string add_virtual(MemorySource& files, const std::string& name,
                        const std::vector<std::string>& lower = {}) {
  const std::string path = "/sys/devices/virtual/net/" + name;
  files.add_link("/sys/class/net/" + name, path);
  files.add_file(path + "/operstate", "up\n");
  files.add_file(path + "/speed", "10000\n");
  for (const std::string& member : lower)
    files.add_link(path + "/lower_" + member, "/sys/class/net/" + member);
  return path;
}

MemorySource ethernet_host(const std::vector<std::string>& names) {
  sim::Host host = sim::mesh_node(2);
  host.nics.clear();
  for (const std::string& name : names)
    host.nics.push_back({name, cat("0000:9", host.nics.size(), ":00.0")});
  return host.files();
}

TEST(Sockets, AContainersOnlyVethCarriesAJob) {
  MemorySource files = ethernet_host({});
  add_virtual(files, "lo");
  add_virtual(files, "eth0");
  const Machine machine = machine_of(files);
  EXPECT_THAT(nic_names(machine), ElementsAre("eth0"));
  EXPECT_EQ(make_plan(Paths(machine, {}, {2})).ring_rating.bandwidth, Bandwidth{1.25});
}

TEST(Sockets, BridgesVethsAndVlansAddNoRail) {
  MemorySource files = ethernet_host({"ens1"});
  for (const char* name : {"cni0", "docker0", "veth12", "br-4f"}) add_virtual(files, name);
  add_virtual(files, "ens1.100", {"ens1"});
  EXPECT_THAT(nic_names(machine_of(files)), ElementsAre("ens1"));
  EXPECT_THAT(nic_names(machine_of(files, settings_of({"NCCL_SOCKET_IFNAME=^lo"}))),
              ElementsAre("ens1"));
  EXPECT_THAT(nic_names(machine_of(files, settings_of({"NCCL_SOCKET_IFNAME=cni"}))),
              ElementsAre("cni0"));
}

TEST(Sockets, ABondStandsForItsMembers) {
  MemorySource files = ethernet_host({"ens1", "ens2"});
  files.add_file(add_virtual(files, "bond0") + "/bonding/slaves", "ens1 ens2\n");
  files.add_file("/sys/class/net/bonding_masters", "bond0\n");
  EXPECT_THAT(nic_names(machine_of(files)), ElementsAre("bond0"));
}

TEST(Sockets, IpOverInfinibandComesFirstAndAnAddressIsNeeded) {
  MemorySource files = ethernet_host({"ens1", "ib0"});
  EXPECT_THAT(nic_names(machine_of(files)), ElementsAre("ib0"));
  files.add_file("/proc/net/route", "Iface\tDestination\nens1\t0A0B0C0D\n");
  EXPECT_THAT(nic_names(machine_of(files)), ElementsAre("ens1"));
}

TEST(Verbs, ADeviceWithNoNodeIsLeftOut) {
  MemorySource files = sim::mesh_node(2).files();
  for (const int i : {0, 1})
    files.add_file(cat("/sys/class/infiniband_verbs/uverbs", i, "/ibdev"), cat("mlx5_", i, '\n'));
  files.add_file("/dev/infiniband/uverbs1", "");
  const Machine machine = machine_of(files);
  EXPECT_THAT(nic_names(machine), ElementsAre("mlx5_1"));
  EXPECT_THAT(said(machine.findings, "no-device-node"), HasSubstr("mlx5_0"));
}

TEST(Verbs, SlingshotDoesRdmaAndTheManagementPortIsNotOneOfIts) {
  MemorySource files = ethernet_host({"hsn0", "ens2"});
  const std::string device = sim::pci_path(files, "0000:90:00.0");
  files.add_file(device + "/vendor", "0x17db\n");
  files.add_file(device + "/device", "0x0501\n");
  const Machine machine = machine_of(files);
  ASSERT_THAT(nic_names(machine), ElementsAre("hsn0"));
  EXPECT_EQ(machine.nics[0_nic].link_layer, LinkLayer::slingshot);
  EXPECT_EQ(machine.nics[0_nic].gdr, true);
  EXPECT_THAT(nic_names(machine_of(files, settings_of({"NCCL_NET=Socket"}))),
              ElementsAre("hsn0", "ens2"));
}

sim::Host two_function_host() {
  sim::Host host = sim::mesh_node(2);
  host.nics = {{"mlx5_0", "0000:12:00.0", {"0000:10:00.0"}, 0, 100},
               {"mlx5_1", "0000:12:00.1", {"0000:10:00.0"}, 0, 100}};
  return host;
}

TEST(Verbs, FunctionsAndGuidsAreWrittenAsRcclWritesThem) {
  MemorySource files = two_function_host().files();
  files.add_file(sim::pci_path(files, "0000:12:00.1") + "/infiniband/mlx5_1/sys_image_guid",
                 "0c42:a103:0017:5b2a\n");
  const std::string dump = write_topology(machine_of(files));
  EXPECT_THAT(
      dump,
      HasSubstr(
          R"(name="mlx5_1" dev="1" latency="0" speed="100000" port="2" guid="0x2a5b170003a1420c")"));
  EXPECT_THAT(dump, Not(HasSubstr("0000:12:00.1")));
}

TEST(Verbs, RcclsMergedDeviceIsTheSameMachineAndANeutralOverride) {
  const Machine machine = machine_of(two_function_host());
  Machine merged = machine;
  merged.nics.resize(1);
  merged.nics[0_nic].name = "mlx5_0+mlx5_1";
  merged.nics[0_nic].mbit_per_s = 200'000;
  merged = read_topology(write_topology(merged), "rccl.xml");
  EXPECT_THAT(texts_of(differences(structure_of(merged), structure_of(machine))), IsEmpty());
  EXPECT_EQ(write_topology(overlay(machine, merged)), write_topology(machine));
}

TEST(Verbs, VirtualFunctionsShareTheirPortInADumpToo) {
  MemorySource files = two_function_host().files();
  files.add_link(sim::pci_path(files, "0000:12:00.1") + "/physfn", "../0000:12:00.0");
  const Machine machine = machine_of(files);
  for (const Machine& seen : {machine, read_topology(write_topology(machine), "dump.xml")})
    EXPECT_EQ(make_plan(Paths(seen, {}, {2})).ring_rating.bandwidth, Bandwidth{12.5});
}

TEST(Verbs, NoRingJoinsLinkLayers) {
  sim::Host host = sim::mesh_node(4);
  host.nics[2].name = "bnxt_re0";
  for (const Channel& ring : make_plan(Paths(machine_of(host), {}, {2})).rings)
    EXPECT_EQ(ring.entry == 2_nic, ring.exit == 2_nic);
}

TEST(Dumps, AnInterfaceUnderEachCpuIsOneNic) {
  const std::string nic =
      R"(<nic><net name="eth0" dev="0" port="0" maxconn="65536" gdr="0"/></nic>)";
  const Machine machine = machine_with(nic + R"(</cpu><cpu numaid="1">)" + nic);
  ASSERT_EQ(machine.nics.size(), 1U);
  EXPECT_EQ(machine.nics[0_nic].link_layer, LinkLayer::socket);
  EXPECT_THAT(machine.findings, IsEmpty());
}

}  // namespace
}  // namespace xtopo
