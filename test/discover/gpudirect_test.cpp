// Whether the kernel is found to support GPUDirect.
#include "support/testing.hpp"

namespace xtopo {
namespace {

/// A host with no peer memory, and no word of its kernel but the release and these files.
MemorySource kernel(const std::string& release, const std::map<std::string, std::string>& extra) {
  sim::Host host = sim::mesh_node(2);
  host.peer_memory = false;
  MemorySource files = host.files();
  sim::remove(files, "/proc/config.gz");
  files.add_file("/proc/sys/kernel/osrelease", release + '\n');
  for (const auto& [path, text] : extra) files.add_file(path, text);
  return files;
}

std::optional<bool> gdr_of(const MemorySource& files, const Settings& settings = {}) {
  return machine_of(files, settings).nics[0_nic].gdr;
}

TEST(GpuDirect, FollowsTheKernelsConfigurationWhereverItIs) {
  const std::string both = "CONFIG_PCI_P2PDMA=y\nCONFIG_DMABUF_MOVE_NOTIFY=y\n";
  EXPECT_EQ(gdr_of(kernel("6.8.0", {{"/boot/config-6.8.0", both}})), true);
  EXPECT_EQ(gdr_of(kernel("6.8.0", {{"/lib/modules/6.8.0/build/.config", both}})), true);
  EXPECT_EQ(gdr_of(kernel("6.8.0", {{"/boot/config-6.8.0", both}}),
                   settings_of({"NCCL_DMABUF_ENABLE=0"})),
            false);
  EXPECT_EQ(gdr_of(kernel("5.4.0", {{"/boot/config-5.4.0", "CONFIG_PCI_P2PDMA=y\n"}})), false);
  EXPECT_EQ(gdr_of(kernel("7.3.1", {{"/boot/config-7.3.1", "CONFIG_PCI_P2PDMA=y\n"}})), true);
  // "CONFIG_PCI_P2PDMA=y\n", through gzip.
  const std::string packed(
      "\x1f\x8b\x08\x00\x00\x00\x00\x00\x02\x03\x73\xf6\xf7\x73\xf3\x74\x8f\x0f\x70\xf6"
      "\x8c\x0f\x30\x0a\x70\xf1\x75\xb4\xad\xe4\x02\x00\x2d\xad\x3a\x09\x14\x00\x00\x00",
      40);
  EXPECT_EQ(gdr_of(kernel("7.3.1", {{"/proc/config.gz", packed}})), true);
}

TEST(GpuDirect, SymbolsAreTheLastResort) {
  const std::string symbols = "0 T dma_buf_invalidate_mappings\n0 T pci_p2pdma_distance_many\n";
  EXPECT_EQ(gdr_of(kernel("7.3.1", {{"/proc/kallsyms", symbols}})), true);
  EXPECT_EQ(gdr_of(kernel("6.8.0", {{"/proc/kallsyms", "0 T ib_register_peer_memory_client\n"}})),
            false);
  EXPECT_EQ(gdr_of(kernel("6.8.0", {{"/proc/kallsyms", symbols}, {"/boot/config-6.8.0", "\n"}})),
            false);
}

TEST(GpuDirect, AnyPeerMemoryClientOrAForcingSettingWillDo) {
  EXPECT_EQ(gdr_of(kernel("6.8.0", {{"/sys/kernel/memory_peers/other/version", "1"}})), true);
  EXPECT_EQ(gdr_of(kernel("6.8.0", {{"/boot/config-6.8.0", "\n"}}),
                   settings_of({"RCCL_FORCE_ENABLE_GDRDMA=1"})),
            true);
}

TEST(GpuDirect, WhatCannotBeToldIsAssumedAndNotDeniedInADump) {
  const Machine machine = machine_of(kernel("6.8.0", {{"/proc/kallsyms", ""}}));
  EXPECT_EQ(machine.nics[0_nic].gdr, std::nullopt);
  EXPECT_THAT(ids(machine.findings), Contains("gpudirect-unknown"));
  const std::string dump = write_topology(machine);
  EXPECT_THAT(dump, Not(HasSubstr(" gdr=")));
  EXPECT_TRUE(Paths(read_topology(dump, "dump.xml")).gdr(0_gpu, 0_nic, Direction::send).allowed);
}

}  // namespace
}  // namespace xtopo
