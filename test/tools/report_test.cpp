// check, diff and draw, and the settings that name files.
#include "support/command.hpp"

namespace xtopo {
namespace {

TEST_F(Command, CheckIsAHealthCheck) {
  EXPECT_EQ(run("xtopo check -i $SAMPLES/mi300x-cpx.xml").status, 0);
  const Outcome sick = run("grep -v xgmi $SAMPLES/mi300x-spx.xml | xtopo check --json -i -");
  EXPECT_EQ(sick.status, 1);
  EXPECT_EQ(sick.json()["findings"][0]["id"], "missing-link");
  EXPECT_EQ(sick.json()["findings"][0]["lost_gb_per_s"], 314);
}

TEST_F(Command, ASiteWideGraphFileIsCheckedAgainstTheVisibleGpus) {
  ASSERT_EQ(run("xtopo plan --format graph-xml -o g.xml -i $SAMPLES/pcie-only.xml").status, 0);
  write(".rccl.conf", "# For the big nodes\nNCCL_GRAPH_FILE=g.xml\n");
  EXPECT_THAT(run("HIP_VISIBLE_DEVICES=0 xtopo check --json").out,
              ::testing::ContainsRegex(
                  "is not among the job's . visible GPU.*NCCL_GRAPH_FILE=g.xml .*rccl.conf:2"));
  const Outcome one_gpu =
      run("NCCL_GRAPH_FILE=g.xml xtopo check --gpus 0 -i $SAMPLES/pcie-only.xml");
  EXPECT_EQ(one_gpu.status, 1);
  EXPECT_THAT(one_gpu.out, HasSubstr("gpu1 is not among the job's 1 visible GPU"));
}

TEST_F(Command, AnOverrideIsReportedAndMustBeReadable) {
  write("o.xml",
        R"(<system version="2"><cpu numaid="1"><pci busid="0000:15:00.0"/></cpu></system>)");
  EXPECT_EQ(
      run("NCCL_TOPO_FILE=o.xml xtopo --json -i $SAMPLES/pcie-only.xml").json()["gpus"][0]["numa"],
      1);
  EXPECT_THAT(
      run("xtopo check --topo-file o.xml -i $SAMPLES/pcie-only.xml").out,
      ::testing::AllOf(HasSubstr("matched    GPU 0000:15:00.0"), HasSubstr("from PIX to SYS")));
  const Outcome absent = run("NCCL_TOPO_FILE=absent.xml xtopo");
  EXPECT_EQ(absent.status, 2);
  EXPECT_THAT(absent.err, HasSubstr("NCCL_TOPO_FILE=absent.xml (environment)"));
}

TEST_F(Command, WritesTheDumpFilesButNeverOverItsInput) {
  ASSERT_EQ(
      run("NCCL_TOPO_DUMP_FILE=t.xml NCCL_GRAPH_DUMP_FILE=g.xml xtopo plan -i $SAMPLES/mi250x.xml")
          .status,
      0);
  EXPECT_EQ(read("t.xml"), read_file(XTOPO_SOURCE "/topo_files/mi250x.xml"));
  EXPECT_THAT(read("g.xml"), HasSubstr(R"(nchannels="4" speedintra="36")"));
  EXPECT_THAT(run("NCCL_TOPO_DUMP_FILE=./t.xml xtopo --gpus 0 -i t.xml").err,
              HasSubstr("no dump is written"));
  EXPECT_EQ(read("t.xml"), read_file(XTOPO_SOURCE "/topo_files/mi250x.xml"));
}

TEST_F(Command, DiffExplainsTheOddHostAndSurvivesABadFile) {
  ASSERT_EQ(run("for h in a b c; do cp $SAMPLES/mi250x.xml $h; done; sed -i "
                "'s/count=\"2\"/count=\"1\"/' b; echo '<' >d")
                .status,
            0);
  EXPECT_EQ(run("xtopo diff a c").status, 0);
  const Outcome odd = run("xtopo diff b a c");
  EXPECT_EQ(odd.status, 1);
  EXPECT_THAT(
      odd.out,
      HasSubstr(
          "2 are alike: a, c\n\nb\n  GPU 0000:15:00.0 went from 2 to 1 link to GPU 0000:75:00.0"));
  EXPECT_EQ(odd.err, "");
  EXPECT_EQ(run("xtopo diff b a c d").status, 2);
  EXPECT_EQ(run("xtopo diff b a c d").out, odd.out);
}

TEST_F(Command, DrawsPartitionsFoldedAndFaultsInRed) {
  const std::string healthy = run("xtopo draw -i $SAMPLES/mi300x-cpx.xml").out;
  EXPECT_EQ(occurrences(healthy, "8 partitions"), 8U);
  EXPECT_THAT(healthy, Not(HasSubstr("penwidth=3")));
  EXPECT_EQ(occurrences(run("xtopo draw --rings -i $SAMPLES/mi250x.xml").out, "dir=forward"),
            4U * 8);
  sim::Host host = sim::mesh_node(4);
  host.links.erase({0, 3});
  lay_out("node", host.files());
  EXPECT_EQ(
      occurrences(run("xtopo draw -i node").out, "style=dashed, penwidth=3, color=\"#d00000\""),
      1U);
  if (run("command -v dot").status != 0) GTEST_SKIP() << "Graphviz is not installed";
  EXPECT_THAT(run("xtopo draw -i node -o n.svg && cat n.svg").out,
              HasSubstr(">0000:15:00.0</text>"));
  EXPECT_THAT(run("xtopo draw -i node -o n.png && head -c 4 n.png").out, HasSubstr("PNG"));
}

TEST_F(Corpus, CheckFindsTheKnownFaultsAndNoOthers) {
  const std::map<std::string, std::string> cases = {
      {"cloud/azure-ncv4-topo.xml", "self-link"},
      {"cloud/azure-ncv4-topo-2023.xml", ""},
      {"sysfs/mi300x-cpx.tar.gz", "missing-partition"},
      {"rccl/topo_4p4h.xml", "repeated-id"},
      {"rccl/topo_8p_rome_n2_1.xml", "repeated-id"},
      {"simulated/mi300x-link-down.xml", "missing-link"},
      {"rccl/topo_8p_950.xml", ""},
      {"simulated/mi300x-cpx.tar.gz", ""}};
  for (const auto& [file, id] : cases) {
    EXPECT_EQ(trim(run("xtopo check -i $CORPUS/" + file +
                       R"( | sed -n 's/^warning \[\(.*\)\].*/\1/p' | sort -u)")
                       .out),
              id)
        << file;
  }
}

TEST_F(Corpus, DiffExplainsBothAzurePairs) {
  EXPECT_THAT(run("xtopo diff $CORPUS/cloud/azure-ncv4-topo{-2023,}.xml").out,
              HasSubstr("GPU 0001:00:00.0 lost its link to GPU 0002:00:00.0"));
  EXPECT_THAT(run("xtopo diff $CORPUS/cloud/azure-ndv5-topo{-2023,}.xml").out,
              HasSubstr("swapped their CPU masks"));
}

}  // namespace
}  // namespace xtopo
