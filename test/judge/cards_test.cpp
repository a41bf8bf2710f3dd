// Peer access between cards on PCIe, and the causes of its absence.
#include "support/command.hpp"

namespace xtopo {
namespace {

constexpr std::uint64_t kMemory = std::uint64_t{16} << 30;
constexpr std::uint64_t kLowAddress = std::uint64_t{1} << 40;
constexpr std::uint64_t kHighAddress = std::uint64_t{1} << 45;

/// Four Radeons under one switch. KFD numbers the CPU 0, and the cards from 1.
struct Cards {
  sim::Host host{.numa_nodes = 1};
  std::vector<int> groups = {0, 0, 0, 0};  ///< Cards reach those in their own group.
  std::uint64_t bar_address = kLowAddress;
  std::uint64_t bar_size = kMemory;
  bool translates = false;

  Cards() {
    for (int card = 1; card <= 4; ++card)
      host.gpus.push_back({cat("0000:", card, "5:00.0"), {"0000:10:00.0"}, 0, 1, sim::kRx9070xt});
  }

  [[nodiscard]] MemorySource files() const {
    MemorySource files = host.files();
    files.add_file("/proc/config.gz", "CONFIG_PCI_P2PDMA=y\nCONFIG_HSA_AMD_P2P=y\n");
    for (int card = 0; card < 4; ++card) {
      const std::string links = sim::kfd_node(card + 1) + "/p2p_links";
      files.items()[links].kind = FileEntry::Kind::directory;
      for (int peer = 0, count = 0; peer < 4; ++peer) {
        if (peer != card && groups[peer] == groups[card])
          files.add_file(cat(links, '/', count++, "/properties"),
                         cat("type 2\nnode_from ", card + 1, "\nnode_to ", peer + 1, '\n'));
      }
      const std::string path = sim::pci_path(files, host.gpus[card].address);
      const std::uint64_t first = bar_address + card * kMemory;
      files.add_file(path + "/resource", cat(hex(first, 16), ' ', hex(first + bar_size - 1, 16),
                                             " 0x000000000014220c\n"));
      files.add_file(path + "/iommu_group/type", translates ? "DMA-FQ\n" : "identity\n");
    }
    return files;
  }
};

bool has_p2p(const MemorySource& files, GpuIndex a, GpuIndex b) {
  return Paths(machine_of(files)).p2p(a, b).allowed;
}

std::string denial_in(const MemorySource& files) {
  return said(check_and_replay(files), "no-peer-access");
}

TEST(Cards, HaveP2pOnlyWhereKfdListsThePeer) {
  Cards cards;
  EXPECT_TRUE(has_p2p(cards.files(), 0_gpu, 3_gpu));
  EXPECT_THAT(replayed_warnings(cards.files()), IsEmpty());

  cards.groups = {0, 0, 1, 1};
  EXPECT_TRUE(has_p2p(cards.files(), 0_gpu, 1_gpu));
  EXPECT_FALSE(has_p2p(cards.files(), 1_gpu, 2_gpu));
  EXPECT_THAT(denial_in(cards.files()),
              HasSubstr("pairs gpu0-gpu2, gpu0-gpu3, gpu1-gpu2, gpu1-gpu3"));

  // The driver decides for each pair, so a card may reach two that do not reach each other.
  MemorySource hub = cards.files();
  for (const auto& [from, to] : {std::pair(2, 3), std::pair(3, 2)})
    hub.add_file(sim::kfd_node(from) + "/p2p_links/1/properties", cat("node_to ", to, '\n'));
  EXPECT_THAT(denial_in(hub), HasSubstr("pairs gpu0-gpu2, gpu0-gpu3, gpu1-gpu3"));
  hub.add_file("/proc/config.gz", "# CONFIG_PCI_P2PDMA is not set\n");
  EXPECT_THAT(denial_in(hub), Not(HasSubstr("CONFIG")));

  cards.groups = {0, 1, 2, 3};
  EXPECT_THAT(replayed_warnings(cards.files()), ElementsAre("no-peer-access"));
  const Machine dumped = read_topology(write_topology(machine_of(cards.files())), "dump.xml");
  EXPECT_FALSE(Paths(dumped).p2p(0_gpu, 1_gpu).allowed);
}

TEST(Cards, WithNoFolderOfPeersAreAssumedToHaveP2p) {
  EXPECT_TRUE(has_p2p(Cards().host.files(), 0_gpu, 3_gpu));
  EXPECT_EQ(denial_in(Cards().host.files()), "");
}

TEST(Cards, AreToldWhyTheyHaveNoPeerAccess) {
  Cards apart;
  apart.groups = {0, 1, 2, 3};
  EXPECT_THAT(denial_in(apart.files()), Not(HasSubstr("because")));

  Cards small = apart;
  small.bar_size = 256 << 20;
  EXPECT_THAT(denial_in(small.files()), HasSubstr("is smaller than its memory"));
  Cards high = apart;
  high.bar_address = kHighAddress;
  EXPECT_THAT(denial_in(high.files()), HasSubstr("beyond the 44 bits"));

  MemorySource files = apart.files();
  files.add_file("/proc/config.gz", "# CONFIG_PCI_P2PDMA is not set\n");
  EXPECT_THAT(denial_in(files), HasSubstr("without CONFIG_HSA_AMD_P2P"));
  files = apart.files();
  files.add_file("/sys/module/amdgpu/parameters/pcie_p2p", "N\n");
  EXPECT_THAT(denial_in(files), HasSubstr("pcie_p2p=0"));
}

TEST(Cards, AreNotAdvisedPassthroughIfTheirPeerAccessNeedsTranslation) {
  Cards cards;
  cards.translates = true;
  const auto advice = [&] {
    const Findings findings = check_and_replay(cards.files());
    const auto found = std::ranges::find(findings, "iommu-translates", &Finding::id);
    return found == findings.end() ? "" : found->fix;
  };
  EXPECT_THAT(advice(), HasSubstr("iommu=pt"));
  cards.bar_address = kHighAddress;
  EXPECT_THAT(advice(), HasSubstr("keep the IOMMU"));
  EXPECT_THAT(ids(check(cards.files()), Severity::warning), IsEmpty());
}

TEST(Cards, KeepTranslationForTheSakeOfThoseThatAJobDoesNotUse) {
  Cards cards;
  cards.translates = true;
  cards.bar_address = (std::uint64_t{1} << 44) - 2 * kMemory;  // Only the last two are too high.
  EXPECT_THAT(replayed_warnings(cards.files(), settings_of({"HIP_VISIBLE_DEVICES=0,1"})),
              IsEmpty());
  cards.groups = {0, 1, 2, 3};
  EXPECT_THAT(denial_in(cards.files()), HasSubstr("before Linux 6.12"));
}

TEST(Cards, StageAtAShareOfTheirSlotAndNotOfTheirOwnBridge) {
  Cards cards;
  cards.groups = {0, 1, 2, 3};
  for (sim::Gpu& gpu : cards.host.gpus) gpu.switches = {replaced(gpu.address, "5:", "3:")};
  MemorySource files = cards.files();
  for (const sim::Gpu& gpu : cards.host.gpus) {
    for (const char* name : {"/max_link_width", "/current_link_width"})
      files.add_file(sim::pci_path(files, gpu.switches.front()) + name, "4\n");
  }
  EXPECT_THAT(said(check(files), "no-peer-access"), HasSubstr("from 12 GB/s to 8.4 GB/s"));
}

TEST_F(Command, SinceTakesPeerAccessThatACaptureLacksAsUnknown) {
  Cards cards;
  lay_out("unknown", cards.host.files());
  lay_out("joined", cards.files());
  cards.groups = {0, 1, 2, 3};
  lay_out("apart", cards.files());
  EXPECT_THAT(run("xtopo check apart --since unknown").out, Not(HasSubstr("changed-since")));
  EXPECT_THAT(run("xtopo check apart --since joined").out, HasSubstr("have fallen"));
}

TEST(Cards, OfDifferentArchitecturesGetANote) {
  Cards cards;
  EXPECT_EQ(said(check(cards.files()), "mixed-architectures"), "");
  cards.host.gpus[3].model.gfx = 120000;
  EXPECT_THAT(said(check_and_replay(cards.files()), "mixed-architectures"),
              HasSubstr("gfx1200 on gpu3"));
}

}  // namespace
}  // namespace xtopo
