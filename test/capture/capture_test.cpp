#include "capture/capture.hpp"

#include "capture/archive.hpp"
#include "discover/pci_tree.hpp"
#include "support/command.hpp"
#include "support/in_memory.hpp"

namespace xtopo {
namespace {

/// Every command's results, less the input's name and the ids that a capture replaces.
std::string replay(const std::string& input) {
  return cat(
      "{ for c in 'show --json' 'paths --json' 'check --json' 'plan --hosts 2 --format rings' dump "
      "draw 'export skeleton'; do xtopo $c ",
      input, R"( 2>/dev/null; done; xtopo show )", input,
      R"( | sed '1d; /^Asked HIP/d; /^Settings/,$d'; } | sed -E '/fontsize=16/d; s/(host_hash|guid|uuidHigh|uuidLow)="[^"]*"//g')");
}

TEST_F(Command, ACaptureOfThisMachineReplaysAndDoesNotNameIt) {
  ASSERT_EQ(run("SECRET=hunter2 xtopo capture -o c.tar.gz").status, 0);
  const std::string live = run(replay("")).out;
  EXPECT_THAT(live, HasSubstr("<system"));
  EXPECT_EQ(run(replay("-i c.tar.gz")).out, live);
  EXPECT_EQ(run("zcat c.tar.gz | grep -acw -e hunter2 -e \"$(uname -n)\" -f "
                "/proc/sys/kernel/random/boot_id")
                .out,
            "0\n");
}

TEST_F(Command, ACaptureReplaysPackedOrUnpackedWithNoOriginalId) {
  int index = 0;
  for (const sim::Host& host : {sim::mesh_node(4, 2), sim::gfx1250_dpx_node()}) {
    const std::string name = cat("node", index++);
    lay_out(name, host.files());
    ASSERT_EQ(run(cat("xtopo capture -i ", name, " -o c.tgz && mkdir u", name,
                      " && tar xf c.tgz -C u", name))
                  .status,
              0);
    const std::string expected = run(replay("-i " + name)).out;
    EXPECT_THAT(expected, HasSubstr("cores"));
    EXPECT_EQ(run(replay("-i c.tgz")).out, expected);
    EXPECT_EQ(run(replay("-i u" + name)).out, expected);
    const std::string search =
        cat("zcat c.tgz | grep -aci -e node17 -e feed:beef -e 00112233 -e ",
            std::uint64_t{0x5eed'c0de'0000'0000}, " -e ", std::uint64_t{0x5eed'c0dd'ffff'ffff});
    EXPECT_EQ(run(search).out, "0\n");
    EXPECT_NE(run(cat("xtopo capture --keep-identifiers -i ", name, " -o c.tgz && ", search)).out,
              "0\n");
  }
}

TEST_F(Command, ACaptureCarriesItsSettingsHipAnswersAndOverride) {
  lay_out("node", sim::mesh_node(2).files());
  write(
      "site.xml",
      "<!-- from node17 -->\n<system version=\"2\" name=\"node17\"><cpu numaid=\"0\" "
      "host_hash=\"0xfeedbeef\" serial=\"node17\">\n"
      "<pci busid=\"0000:15:00.0\" link_width=\"4\"/><pci busid=\"0000:99:00.0\"/></cpu></system>");
  ASSERT_EQ(run("XTOPO_HIP_LIBRARY=$FAKE_HIP FAKE_HIP_DEVICES='0000:25:00.0 0000:15:00.0' "
                "NCCL_P2P_DISABLE=1 NCCL_TOPO_FILE=site.xml "
                "NCCL_TOPO_DUMP_FILE=d.xml xtopo capture -i node -o c.tgz && rm site.xml")
                .status,
            0);
  EXPECT_EQ(run("xtopo --json -i c.tgz").json()["gpus"][0]["rank"], 1);
  EXPECT_EQ(run("HIP_VISIBLE_DEVICES=0 xtopo --json -i c.tgz").json()["gpus"][0]["rank"], 0);
  EXPECT_THAT(run("xtopo paths gpu0 gpu1 -i c.tgz").out,
              ::testing::AllOf(HasSubstr("SYS, 12 GB/s"),
                               HasSubstr("NCCL_P2P_DISABLE=1 (captured from environment)")));
  EXPECT_THAT(run("NCCL_P2P_DISABLE=0 xtopo paths gpu0 gpu1 -i c.tgz").out,
              HasSubstr("XGMI, 48 GB/s"));
  EXPECT_THAT(run("xtopo check -i c.tgz").out,
              HasSubstr("[override-stale] the captured NCCL_TOPO_FILE:3"));
  EXPECT_EQ(
      run("zcat c.tgz | grep -ac -e node17 -e feedbeef -e site.xml -e fake_hip; ls d.xml").out,
      "0\n");
}

Capture round_trip(Capture capture) {
  return unpack(read_archive(write_archive(pack(std::move(capture))), "c").value(), "c");
}

TEST(Capture, KeepsOnlyAcsOfAConfigurationSpace) {
  MemorySource files = sim::mesh_node(1).files();
  std::string config(4096, 's');  // As a serial number would be.
  config.replace(0x100, 8, "\x0d\0\0\0\0\0\x0c\0", 8);
  const std::string path = sim::pci_path(files, "0000:15:1f.0") + "/config";
  files.add_file(path, config);

  const MemorySource kept = record(files, {}).files;
  EXPECT_THAT(kept.read(path, 4096).text, Not(HasSubstr("s")));
  EXPECT_EQ(acs_redirects(kept.read(path, 4096).text), true);
}

TEST(Capture, KeepsFailedReads) {
  MemorySource files = sim::mesh_node(4).files();
  sim::deny(files, 3);
  EXPECT_EQ(discover(round_trip(record(files, {})).files, {}).hidden_gpus, 1);
}

TEST(Capture, ReplacesIdsInNamesAndSettingsConsistently) {
  sim::Host host = sim::mesh_node(2);
  host.nics = {{"enxa0b1c2d3e4f5", "0000:02:00.0"}, {"enxa0b1c2d3e4f6", "0000:03:00.0"}};
  Recording recording;
  recording.settings = {{"ROCR_VISIBLE_DEVICES", "GPU-5eedc0de00008", "environment"},
                        {"NCCL_SOCKET_IFNAME", "=enxa0b1c2d3e4f6", "/home/somebody/.rccl.conf:1"}};
  Capture capture = record(host.files(), recording);
  anonymise(capture);
  capture = round_trip(std::move(capture));

  const Machine machine = discover(capture.files, make_settings(capture.recording.settings));
  EXPECT_THAT(ranks_of(machine), ElementsAre(-1, 0));
  ASSERT_EQ(machine.nics.size(), 1U);
  EXPECT_EQ(address_of(machine, machine.nics[0_nic]), PciAddress::parse("03:00.0"));
  const MemorySource packed = pack(capture);
  for (const auto& [path, item] : packed.items())
    EXPECT_THAT(path + item.data, Not(::testing::ContainsRegex("a0b1c2d3e4|5eedc0de|somebody")));
}

TEST(Capture, AReplayIgnoresPathsAndRefusesANewerFormat) {
  MemorySource tree;
  tree.add_file("/xtopo/capture.json",
                R"({"format": 1, "hip": null, "failed_reads": {}, "settings": [
    {"name": "XTOPO_HIP_LIBRARY", "value": "x.so", "origin": ""}, {"name": "NCCL_TOPO_DUMP_FILE", "value": "x", "origin": ""}]})");
  EXPECT_THAT(unpack(tree, "c").recording.settings, IsEmpty());
  tree.add_file("/xtopo/capture.json", cat(R"({"format": )", kCaptureFormat + 1, '}'));
  EXPECT_THAT(error_from([&] { unpack(tree, "c"); }), HasSubstr("newer than this xtopo"));
}

TEST_F(Command, LinksCannotLeadOutOfADirectoryOrArchive) {
  MemorySource files = sim::mesh_node(1).files();
  write("outside", "DPX\n");
  files.add_link(sim::pci_path(files, "0000:15:00.0") + "/current_compute_partition",
                 "../../../../../../../../../../outside");
  lay_out("node", files);
  ASSERT_EQ(run("cat node/sys/bus/pci/devices/0000:15:00.0/current_compute_partition").out,
            "DPX\n");
  EXPECT_TRUE(run("xtopo --json -i node").json()["gpus"][0]["compute_partition"].is_null());
  EXPECT_TRUE(
      run("tar c -C node . | xtopo --json -i -").json()["gpus"][0]["compute_partition"].is_null());
}

TEST_F(Corpus, CapturesOfItsMachinesReplayWithNoOriginalId) {
  for (const char* name :
       {"simulated/gfx1250-dpx", "simulated/gfx1250-ualoe", "simulated/mi250",
        "simulated/mi300x-cpx", "simulated/mi355x-dpx-nps1", "sysfs/mi308x-cpx"}) {
    const std::string input = cat("-i $CORPUS/", name, ".tar.gz");
    ASSERT_EQ(run("xtopo capture -o c.tgz " + input).status, 0);
    const std::string expected = run(replay(input)).out;
    EXPECT_THAT(expected, HasSubstr("<gpu"));
    EXPECT_EQ(run(replay("-i c.tgz")).out, expected) << name;
    const std::string ids =
        cat("tar xOf $CORPUS/", name,
            ".tar.gz | grep -aoE "
            "'[0-9]{17,}|^[0-9a-f]{16}$|^[0-9a-f:]{19}$|^[0-9a-f-]{36}$|^simulated$' | sort -u");
    EXPECT_NE(run(ids).out, "");
    EXPECT_EQ(run(cat("zcat c.tgz | grep -acF -f <(", ids, ")")).out, "0\n") << name;
  }
}

TEST(Capture, NoIdentifierSurvivesInAnyName) {
  sim::Host host = sim::mesh_node(2);
  host.nics[0].name = "mlxq0011750101aabb03";
  host.nics[1].name = "node17_storage";
  MemorySource files = host.files();
  files.add_file("/proc/net/route", "Iface\tDestination\nnode17_storage\t0A0B0C0D\n");
  Recording recording;
  recording.settings = {{"NCCL_IB_HCA", "mlxq00117501", "/home/ada/site.conf:1"}};
  Capture capture = record(files, recording);
  anonymise(capture);
  EXPECT_EQ(discover(capture.files, make_settings(capture.recording.settings)).nics.size(), 1U);
  const MemorySource packed = pack(std::move(capture));
  std::string bytes;
  for (const auto& [path, item] : packed.items()) bytes += path + item.data;
  for (const char* secret : {"00117501", "aabb03", "node17", "0A0B0C0D", "feed:beef", "/ada"})
    EXPECT_EQ(occurrences(bytes, secret), 0U) << secret;
}

}  // namespace
}  // namespace xtopo
