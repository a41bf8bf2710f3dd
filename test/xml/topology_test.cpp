#include "base/files.hpp"
#include "rccl/stock_rccl.hpp"
#include "support/testing.hpp"

namespace xtopo {
namespace {

std::string redump(std::string_view text) { return write_topology(read_topology(text, "t.xml")); }
std::string error_in(const std::string& body) {
  return error_from([&] { machine_with(body); });
}

TEST(Samples, AreWhatTheSimulatedMachinesDump) {
  for (const auto& [name, host] : sim::samples()) {
    const std::string text = read_file(XTOPO_SOURCE "/topo_files/" + name);
    EXPECT_TRUE(text == write_topology(machine_of(host))) << name << ": run ./dev samples";
    EXPECT_TRUE(text == redump(text)) << name;
    EXPECT_THAT(rccl_parser_faults(text, name), IsEmpty());
  }
}

TEST(TopologyXml, KeepsEveryElementAndUnknownAttribute) {
  const std::string text = R"(<system version="1" name="a &amp; b" site="x">
  <cpu numaid="0" arch="x86_64" vendor="  Shanghai  " rack="7">
    <pci busid="0000:01:00.0" keep="1">
      <pcilink target="0000:09:00.0"/>
      <pci busid="0000:02:00.0" link_speed="" link_width="0">
        <gpu dev="0" sm="90" rank="0" colour="red">
          <nvlink target="fffffff:ffff:ff" count="18" tclass="0x068000" lane="a"/>
          <c2c bw="44712" count="10"/>
        </gpu>
      </pci>
    </pci>
    <nic vendor="z">
      <net name="eth0" dev="0" latency="1.5" net="0"/>
      <gin name="g0" dev="0"/>
    </nic>
  </cpu>
  <cpu numaid="1"/>
</system>
)";
  EXPECT_EQ(redump(text), text);
}

TEST(TopologyXml, WritesTheSpellingsThatEveryRcclReads) {
  const std::string text = redump(R"(<system version="2"><cpu vendor="AuthenticAMD" familyid="26">
    <pci busid="0C:00.0" class="0302" link_speed="Gen5" link_width="x8"><gpu dev="0" gcn="910"/></pci></cpu></system>)");
  EXPECT_THAT(text, HasSubstr(R"(familyid="191")"));
  EXPECT_THAT(
      text,
      HasSubstr(
          R"(busid="0000:0c:00.0" class="0x030200" link_speed="32.0 GT/s PCIe" link_width="8")"));
  EXPECT_THAT(text, HasSubstr(R"(gcn="gfx90a")"));
}

TEST(TopologyXml, AMalformedFileGivesLineAndCause) {
  EXPECT_EQ(
      error_in(
          "\n<pci busid='1:0.0'><gpu dev='0'>\n<xgmi target='2:0.0' count='four'/></gpu></pci>"),
      "t.xml:4: count=\"four\" should be a whole number from 0 to 65535");
  EXPECT_EQ(error_in("<pci/>"), "t.xml:2: <pci> needs a busid");
  EXPECT_EQ(error_in("<pci busid='1:0.0'><gpu><xgmi count='1'/></gpu></pci>"),
            "t.xml:2: <xgmi> needs a target");
  EXPECT_EQ(error_in("<pci busid='1:0.0' busid='2:0.0'/>"), "t.xml:2: \"busid\" is given twice");
  EXPECT_THAT(error_in("<pci busid='1:0.0'><gpu mlopart='8'/></pci>"),
              HasSubstr("t.xml:2: mlopart=\"8\""));
  EXPECT_THAT(error_in("<pci busid='1:0.0'>\n</gpu>"), HasSubstr("t.xml:3: malformed XML"));
  EXPECT_THAT(error_from([] { redump("<system>\n<cpu nu"); }), HasSubstr("ends too soon"));
  EXPECT_THAT(error_from([] { redump("<graphs/>"); }), HasSubstr("t.xml:1: this is a graph file"));
  EXPECT_THAT(error_from([] { redump("<system/>\n<system/>"); }),
              HasSubstr("t.xml:2: there is more content after the end"));
  EXPECT_THAT(error_from([] { redump(""); }), HasSubstr("empty"));
}

TEST(TopologyXml, RepeatedIdsAreReportedAndTheRestLoads) {
  const Machine machine = machine_with(R"(<pci busid="1:0.0"><gpu dev="0" rank="0"/></pci>
    <pci busid="1:0.0"><gpu dev="0" rank="0"/></pci>
    <nic><net name="a" dev="0"/><net name="b" dev="0"/></nic>)");
  EXPECT_THAT(ranks_of(machine), ElementsAre(0, 1));
  EXPECT_EQ(machine.nics[1_nic].dev, Dev{1});
  EXPECT_THAT(ids(machine.findings),
              ElementsAre("repeated-id", "repeated-id", "repeated-id", "repeated-id"));
  EXPECT_THAT(said(machine.findings, "repeated-id"),
              HasSubstr("t.xml:3: busid 0000:01:00.0 is already used on line 2"));
}

TEST(TopologyXml, ALonePartitionZeroIsAWholeGpuAndIsWrittenBack) {
  const Machine machine = machine_with(R"(<pci busid="1:0.0"><gpu dev="0" mlopart="0"/></pci>)");
  EXPECT_THAT(identities(machine), ElementsAre("0000:01:00.0"));
  EXPECT_THAT(write_topology(machine), HasSubstr(R"(mlopart="0")"));
}

TEST(TopologyXml, AMisspeltElementOrSpeedIsReported) {
  EXPECT_THAT(
      ids(machine_with(R"(<pci busid="1:0.0" link_widht="8" link_speed="fast"><gpus/></pci>)")
              .findings),
      ElementsAre("unknown-attribute", "unknown-link-speed", "unknown-element"));
}

TEST(RcclParserFaults, NameWhatItsParserCannotTake) {
  const auto objection = [](const std::string& text) {
    const Findings findings = rccl_parser_faults(text, "t.xml");
    return findings.size() == 1 ? cat(findings[0].where, ": ", findings[0].message)
                                : cat(findings.size(), " findings");
  };
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"<?xml version='1.0'?><a/>", "declaration"},
      {"\xef\xbb\xbf<a/>", "byte order mark"},
      {"<a>\n\t<b/></a>", "t.xml:2: RCCL's parser rejects a tab"},
      {"<a\n x=\"1\"/>", "line break"},
      {"<a x = \"1\"/>", "around ="},
      {"<a></a >", "inside an end tag"},
      {"<system/>", "no version"},
      {"<a x=\"&lt;\"/>", "entities"},
      {"<a x=\" 1\"/>", "spaces around a value"},
      {"<a busid=\"0000:0C:00.0\"/>", "lower case"},
      {"<a link_speed=\"16GT/s\"/>", "as Gen3"},
      {"<a dev=\"010\"/>", "octal"},
      {"<a x=\"" + std::string(254, 'x') + "\"/>", "253"},
      {"<a" + std::string(17, ' ') + "/>", "16 attributes"},
      {"<!-- \t' --><a x=\"1\" />\r\n", "0 findings"}};
  for (const auto& [text, expected] : cases)
    EXPECT_THAT(objection(text), HasSubstr(expected)) << text;
}

TEST(RcclParserFaults, WarnWhenOurOutputWouldOverflowItsTables) {
  const std::string text = write_topology(machine_of(sim::mesh_node(12, 8)));
  EXPECT_THAT(said(rccl_parser_faults(text, "t.xml"), "rccl-overflow"), HasSubstr("8191 elements"));
}

}  // namespace
}  // namespace xtopo
