#include "netfile/network_file.hpp"

#include <filesystem>
#include <map>

#include "network/network.hpp"
#include "support/sim_network.hpp"
#include "support/testing.hpp"

namespace xtopo {
namespace {

/// Every port and uplink, sorted, as "host>leaf" and "lower>upper".
std::string outline_of(std::string_view text) {
  const Network network = read_network(text, "net");
  std::vector<std::string> links;
  for (const Network::Host& host : network.hosts) {
    for (const Network::Port& port : host.ports)
      links.push_back(cat(host.name, '>', network.switches[port.leaf].name));
  }
  for (const Network::Uplink& link : network.uplinks)
    links.push_back(cat(network.switches[link.lower].name, '>', network.switches[link.upper].name));
  std::ranges::sort(links);
  return join(links, " ");
}

std::string network_error(std::string_view text) {
  return error_from([&] { read_network(text, "net"); });
}

TEST(NetworkFile, ReadsATreeHoweverItIsWritten) {
  const std::string plain =
      "SwitchName=top Switches=s[1-2]\nSwitchName=s1 Nodes=a[1-2]\nSwitchName=s2 Nodes=b,c\n";
  std::string utf16 = "\xff\xfe";
  for (const char letter : plain) utf16 += {letter, '\0'};
  const std::string by_hand =
      "# A comment\nswitchname = top  SWITCHES=\"s[1-2]\" LinkSpeed=9 # Another\n"
      "SwitchName=s1 \\\n  Nodes=a[1-\\\n2]\n\nSwitchName=s2\\\n\tNodes=b, \\ \n   c";
  const std::string scontrol =
      "[me@login ~]$ scontrol show topology\n"
      "SwitchName=s1 Level=0 LinkSpeed=1 Nodes=a[1-2] \n"
      "SwitchName=s2 Level=0 LinkSpeed=1 Nodes=b,c Switches=(null)\n"
      "SwitchName=top Level=1 LinkSpeed=1 Nodes=a[1-2],b,c Switches=s[1-2]\n[me@login ~]$ \n";
  const std::string yaml =
      "---\n- topology: none\n  flat: true\n- topology: other\n  block:\n    blocks: []\n"
      "- topology: main\n  cluster_default: true\n  tree:\n    switches:\n"
      "    - switch: top\n      children: s[1-2]\n    - switch: s1\n      nodes: a[1-2]\n"
      "    - {switch: s2, nodes: [b, c]}\n";
  for (const std::string& text :
       {plain, replaced(by_hand, "\n", "\r\n"), replaced(plain, "\n", "\r"),
        cat(kByteOrderMark, plain), utf16, by_hand, scontrol, yaml, replaced(yaml, "\n", "\r\n")})
    EXPECT_EQ(outline_of(text), "a1>s1 a2>s1 b>s2 c>s2 s1>top s2>top") << text;
}

TEST(NetworkFile, GroupsConsecutiveBlocks) {
  std::string conf;
  std::string scontrol;
  std::string yaml = "- topology: t\n  block:\n    block_sizes: [1, 2]\n    blocks:\n";
  for (int block = 0; block < 4; ++block) {
    conf += cat("BlockName=b", block, " Nodes=n", block, '\n');
    scontrol +=
        cat("BlockName=b", block, " BlockIndex=", block, " Nodes=n", block, " BlockSize=1\n");
    yaml += cat("    - block: b", block, "\n      nodes: n", block, '\n');
  }
  conf += "BlockSizes=1,2\n";
  scontrol += "AggregatedBlock=b[0-1] BlockIndex=4 Nodes=n[0-1] BlockSize=2\n";
  const std::vector<std::string> names = {"n0", "n2", "n1", "n3"};
  for (const std::string& text : {conf, scontrol, yaml})
    EXPECT_THAT(order_hosts(read_network(text, ""), names).order, ElementsAre(0, 2, 1, 3)) << text;
}

TEST(NetworkFile, KeepsTheOrderOfARing) {
  const std::vector<std::string> names = {"x", "a", "b", "c", "d", "e"};
  for (const char* text : {"RingName=r0 Nodes=c,a,d\nRingName=r1 Nodes=e,b\n",
                           "RingName=r0 Nodes=c,a,d RingSize=3\nRingName=r1 Nodes=e,b RingSize=2\n",
                           "- topology: t\n  ring:\n    rings:\n    - {ring: r0, nodes: 'c,a,d'}\n"
                           "    - {ring: r1, nodes: 'e,b'}\n"}) {
    const Network network = read_network(text, "");
    EXPECT_THAT(order_hosts(network, names).order, ElementsAre(3, 1, 4, 5, 2, 0)) << text;
    EXPECT_THAT(choose_hosts(network, names, std::vector(6, Bandwidth{1}), 3),
                ElementsAre(3, 1, 4));
  }
}

TEST(NetworkFile, NamesWhatIsWrongWithASlurmFile) {
  const std::map<std::string, std::string> errors = {
      {" \n", "net: the network file is empty"},
      {"<system/>", "net: no switch, block or ring is in it"},
      {"SwitchName=a Switches=b\nSwitchName=b Switches=a\nSwitchName=c Nodes=n",
       "net:1: the switches form a cycle: a > b > a"},
      {"SwitchName=a Switches=b", "net:1: the switch \"b\" is not defined"},
      {"SwitchName=a Nodes=n\n\nSwitchName=a Nodes=m", "net:3: \"a\" is defined twice"},
      {"SwitchName=a Node=n", "net:1: the key \"Node\" is not known"},
      {"SwitchName=a\nNodes=n", "net:2: a line starts with \"Nodes\""},
      {"SwitchName=a Nodes=n,\nm\nSwitchName=b", "net:2: expected Key=value"},
      {"SwitchName= Nodes=n", "net:1: a switch has no name"},
      {"SwitchName=a", "net: no switch, block or ring has any nodes"},
      {"SwitchName=a Nodes=n\nInclude more.conf", "net:2: Include is not followed"},
      {"SwitchName=a Nodes=n[0-9999999]", "limit of 200000 names"},
      {"SwitchName=a Switches=\x1b[1]", R"("\x1b1" is not defined)"},
      {"- topology: t\n  flat: true", "net: no topology in it is a tree, blocks or rings"},
      {"- topology: t\n  tree:\n    switches: 3", "net:3: expected a list of switches"},
      {"- topology: t\n  tree: [", "malformed YAML"},
      {"- topology: " + std::string(100'000, '['), "malformed YAML"},
  };
  for (const auto& [text, error] : errors) EXPECT_THAT(network_error(text), HasSubstr(error));

  std::string chain = "SwitchName=s0 Nodes=n\n";
  for (int level = 1; level < 100; ++level)
    chain += cat("SwitchName=s", level, " Switches=s", level - 1, '\n');
  EXPECT_THAT(network_error(chain), HasSubstr("limit of 16 levels"));
  EXPECT_THAT(network_error("SwitchName=a Nodes=n" + std::string(2'000'001, '\n')),
              HasSubstr("limit of 2000000 lines"));
}

TEST(NetworkFile, ReadsBothFormsOfAScanAlike) {
  sim::Cabling cabling = sim::rail_optimised(
      {.hosts = 2, .hosts_per_unit = 1, .rails = 1, .spines = 1, .links_per_spine = 2});
  cabling.ports[0].rate = "4xHDR";
  cabling.ports.push_back({"localhost HCA-1", "leaf0-0"});
  const std::string full = cabling.ibnetdiscover();
  for (const std::string& text :
       {full, cabling.ibnetdiscover_ports(), replaced(full, "\n", "\r\n"),
        replaced(full, "DR\n", "DR s=1 w=2 v=4\n"), replaced(full, "\t", "    "),
        "[root@a ~]# ibnetdiscover\nibwarn: [1] recv failed\n" + full}) {
    EXPECT_EQ(outline_of(text),
              "leaf0-0>spine0-0 leaf0-0>spine0-0 leaf1-0>spine0-0 leaf1-0>spine0-0 "
              "node00000>leaf0-0 node00001>leaf1-0");
    const Network network = read_network(text, "");
    EXPECT_EQ(network.hosts.front().ports.at(0).adapter, "mlx5_0");
    EXPECT_EQ(network.hosts.front().ports.at(0).rate, Bandwidth{25});
    EXPECT_EQ(network.uplinks.at(0).rate, Bandwidth{50});
    EXPECT_EQ(network.switches.front().unnamed_ports, 1);
    EXPECT_EQ(network.switches[network.uplinks.at(0).upper].level, 1);
  }
  EXPECT_THAT(outline_of(replaced(full, "leaf1-0", "leaf0-0")), HasSubstr("leaf0-0 0x0000"));
}

TEST(NetworkFile, NamesWhyAScanFailed) {
  const std::string scan = sim::rail_optimised({.hosts = 2, .rails = 1}).ibnetdiscover();
  EXPECT_THAT(network_error("ibwarn: [9] mad_rpc_open_port: can't open UMAD port\n"),
              HasSubstr("the scan failed: \"ibwarn: [9] mad_rpc_open_port: can't open UMAD port"));
  EXPECT_THAT(network_error("vendid=0x2c9\nCa\t1 \"H-01\"\t\t# \"n1 HCA-1\"\n"),
              HasSubstr("the scan found no switch"));
  EXPECT_THAT(network_error(scan.substr(0, scan.rfind("Switch"))),
              HasSubstr("the scan is cut short: cables lead to \"MF0;spine0-3"));
  EXPECT_THAT(network_error(scan.substr(0, scan.find("\"H-") + 5)),
              HasSubstr("net:8: this line of the scan is malformed or cut short"));
  EXPECT_THAT(network_error(replaced(scan, "node0", "MT4129 ConnectX7 ")), HasSubstr("rdma-ndd"));
}

TEST(NetworkFile, RefusesAScanWhereverItIsCut) {
  const sim::Cabling cabling = sim::rail_optimised(
      {.hosts = 2, .hosts_per_unit = 1, .rails = 1, .spines = 1, .links_per_spine = 1});
  for (const std::string& scan : {cabling.ibnetdiscover(), cabling.ibnetdiscover_ports()}) {
    // Only the punctuation at the very end can be lost without harm.
    for (std::size_t size = 0; size <= scan.find_last_not_of(" )\n"); ++size)
      EXPECT_THROW(read_network(scan.substr(0, size), ""), Error) << scan.substr(0, size);
    EXPECT_EQ(outline_of(trim(scan, "\n")), outline_of(scan));
  }
}

/// Other people's files, which lie beside the corpus.
class NetworkSamples : public ::testing::Test {
 protected:
  static constexpr const char* kFolder = XTOPO_CORPUS "/../samples/networks/";

  void SetUp() override {
    if (!std::filesystem::is_directory(kFolder)) GTEST_SKIP() << "no samples at " << kFolder;
  }
  static Network sample(const std::string& name) {
    return read_network(read_file(kFolder + name), name);
  }
};

TEST_F(NetworkSamples, AreRead) {
  EXPECT_EQ(sample("topograph-block.conf").hosts.size(), 96);
  EXPECT_THAT(host_names(sample("topograph-topology.yaml")), ElementsAre("Node304", "Node305"));
  // This sample is an excerpt, which lacks the far end of its one uplink.
  const std::string excerpt = read_file(cat(kFolder, "ibnetdiscover-ports.txt"));
  const std::string far_end =
      "SW 1516 1 0x7cfe900300b07320 4x EDR - SW 1719 1 0x7cfe9003009ce5b0 ( 's' - 'l' )\n";
  EXPECT_THAT(network_error(excerpt), HasSubstr("cut short"));
  EXPECT_THAT(host_names(read_network(excerpt + far_end, "")),
              ElementsAre("o0001", "o0002", "p0001"));
  EXPECT_THAT(error_from([] { sample("ibnetdiscover-bad.txt"); }), HasSubstr("found no switch"));

  const Network tree = sample("topograph-tree.conf");
  const std::vector<int> chosen =
      choose_hosts(tree, host_names(tree), std::vector(96, Bandwidth{1}), 16);
  EXPECT_EQ(chosen.back() - chosen.front(), 15);
}

TEST_F(NetworkSamples, ShowTheRealFaultsOfARealScan) {
  const Network network = sample("ibnetdiscover-dgx-ndr.txt");
  const std::vector<std::string> names = host_names(network);
  std::vector<std::string> ring;
  for (const int host : order_hosts(network, names).order) ring.push_back(names[host]);
  EXPECT_EQ(leaf_crossings(network, ring), 8);

  // One host has two cables swapped, rack a05 lacks a leaf, and 12 leaves lack some uplinks.
  const CablingFindings found = check_cabling(network, names);
  std::map<std::string, int> counts;
  for (const Findings& findings : found.hosts) {
    for (const Finding& finding : findings)
      ++counts[cat(finding.id, ' ', finding.where.substr(0, 3))];
  }
  EXPECT_THAT(counts,
              ElementsAre(std::pair("cable-misplaced b08", 1), std::pair("cable-missing a05", 10)));
  EXPECT_EQ(ids(found.switches), std::vector<std::string>(12, "cable-missing"));
}

}  // namespace
}  // namespace xtopo
