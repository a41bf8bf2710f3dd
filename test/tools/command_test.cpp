#include "support/command.hpp"

namespace xtopo {
namespace {

TEST_F(Command, ShowsThisMachine) {
  const Outcome shown = run("xtopo");
  EXPECT_EQ(shown.status, 0) << shown.err;
  EXPECT_THAT(shown.out, HasSubstr("NUMA"));
}

TEST_F(Command, FoldsSixtyFourPartitionsIntoAPageWithNoColour) {
  lay_out("node", sim::mesh_node(8, 8).files());
  const std::string out = run("xtopo show -i node && xtopo paths -i node").out;
  EXPECT_THAT(
      out, HasSubstr(
               "8-15   8-15   D136-143  0000:25:00.0-7  0000:25:00.0  0-7   CPX NPS4  0     nic1"));
  EXPECT_THAT(out, Not(HasSubstr("\x1b")));
  for (const std::string_view line : split(out, '\n')) EXPECT_LE(line.size(), 100U) << line;
}

TEST_F(Command, WithNoGpuSuggestsASampleThatWorks) {
  lay_out("node", sim::Host{.nics = {{"eth0", "0000:02:00.0"}}}.files());
  EXPECT_THAT(run("xtopo -i node").out,
              ::testing::AllOf(HasSubstr("no GPU"), HasSubstr("eth0"), HasSubstr("8-15,24-31")));
  EXPECT_THAT(run("$(xtopo -i node | grep 'xtopo show')").out, HasSubstr("64 partitions"));
}

TEST_F(Command, ADirectoryItsArchiveAndStandardInputAgree) {
  lay_out("node", sim::mi250x_node().files());
  const std::string dump = run("xtopo dump -i node").out;
  EXPECT_EQ(dump, read_file(XTOPO_SOURCE "/topo_files/mi250x.xml"));
  EXPECT_EQ(run("tar czf a.tgz -C node . && xtopo dump -i a.tgz").out, dump);
  EXPECT_EQ(run("tar c node | xtopo dump -i -").out, dump);
  EXPECT_EQ(run("xtopo dump -i node -o d.xml && xtopo dump -i - <d.xml").out, dump);
}

TEST_F(Command, TakesRanksFromTheHipRuntime) {
  lay_out("node", sim::mesh_node(2, 2).files());
  const std::string line =
      "XTOPO_HIP_LIBRARY=$FAKE_HIP FAKE_HIP_DEVICES='0000:25:00.1 0000:15:00.0' xtopo show --json "
      "-i node";
  const nlohmann::json gpus = run(line).json()["gpus"];
  EXPECT_EQ(gpus[3]["rank"], 0);
  EXPECT_EQ(gpus[0]["rank"], 1);
  EXPECT_TRUE(gpus[1]["rank"].is_null());
  EXPECT_EQ(run(line + " --no-hip").json()["gpus"][3]["rank"], 3);
}

TEST_F(Command, ExplainsOnePath) {
  const std::string out = run("xtopo paths gpu0 nic7 -i $SAMPLES/mi300x-spx.xml").out;
  EXPECT_THAT(out, HasSubstr("gpu0 to nic7: SYS, 22 GB/s"));
  EXPECT_THAT(out, ::testing::ContainsRegex("NUMA node 0 +NUMA node 1 +CPU link +22 +bottleneck"));
  EXPECT_THAT(out, HasSubstr("GPUDirect  off  SYS is beyond the limit of PXB"));
  EXPECT_EQ(run("xtopo paths gpu0 gpu1 --json -i $SAMPLES/mi250x.xml").json()["p2p"]["allowed"],
            true);
}

TEST_F(Command, ReadsConfigurationFilesOnlyForThisMachine) {
  write(".rccl.conf", "NCCL_P2P_LEVEL=PIX\nNCCL_NVB_DISABLE=1\n");
  EXPECT_THAT(
      run("NCCL_P2P_LEVEL=PXB xtopo").out,
      ::testing::AllOf(HasSubstr("NCCL_P2P_LEVEL=PXB (environment)"), HasSubstr(".rccl.conf:2")));
  EXPECT_THAT(run("HIP_VISIBLE_DEVICES=0 xtopo -i $SAMPLES/mi250x.xml").out,
              Not(HasSubstr("Settings")));
}

TEST_F(Command, SelectsGpus) {
  EXPECT_EQ(run("xtopo paths --json --gpus '6-7, 1' -i $SAMPLES/mi250x.xml").json()["gpus"],
            nlohmann::json({1, 6, 7}));
}

TEST_F(Command, BadInputOrUsageGivesStatusTwo) {
  write("bad.xml", "<system version=\"2\">\n<cpu numaid=\"x\"/></system>");
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"-i bad.xml", "bad.xml:2: numaid"},
      {"-i absent", "absent: No such file"},
      {"-i .", "no sys/"},
      {"frob", "frob"},
      {"--gpus 1,,2", "--gpus"},
      {"--gpus '1 2'", "--gpus"},
      {"paths gpu0 nic9 -i $SAMPLES/mi250x.xml", "nic0-3"}};
  for (const auto& [arguments, message] : cases) {
    const Outcome outcome = run("xtopo " + arguments);
    EXPECT_EQ(outcome.status, 2) << arguments;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
}

}  // namespace
}  // namespace xtopo
