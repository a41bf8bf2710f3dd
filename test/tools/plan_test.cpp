#include "support/command.hpp"

namespace xtopo {
namespace {

TEST_F(Command, PrintsTheCeilingAndTheLinksThatSetIt) {
  const std::string out = run("xtopo plan --gpus 1,3 -i $SAMPLES/mi300x-spx.xml").out;
  EXPECT_THAT(out, HasSubstr("48 GB/s on 1 channel; XGMI between GPUs; optimal"));
  EXPECT_THAT(out, HasSubstr("GPU 0000:25:00.0 to GPU 0000:45:00.0: XGMI x1, 48 GB/s"));
}

TEST_F(Command, OddGpusPlanAsWellAsTheFirstFour) {
  EXPECT_EQ(run("xtopo plan --json --gpus 1,3,5,7 -i $SAMPLES/mi300x-spx.xml")
                .json()["rings"]["gb_per_s"],
            144);
}

TEST_F(Command, WritesAGraphFileThatItRatesTheSame) {
  const Outcome written =
      run("xtopo plan --hosts 2 --format graph-xml -o g.xml -i $SAMPLES/mi300x-cpx.xml");
  EXPECT_THAT(written.err, HasSubstr("may number them differently"));
  EXPECT_THAT(
      read("g.xml"),
      HasSubstr(
          R"(pattern="4" crossnic="2" nchannels="8" speedintra="48" speedinter="48" latencyinter="0" typeintra="NVL" typeinter="PXB")"));
  EXPECT_THAT(read("g.xml"), HasSubstr("<!-- net 0x7 is NIC mlx5_7 at 0000:82:00.0 -->"));
  EXPECT_THAT(read("g.xml"), HasSubstr(R"(<gpu dev="0x3f"/>)"));
  EXPECT_THAT(rccl_objections(read("g.xml"), "g.xml"), IsEmpty());
  const nlohmann::json json =
      run("NCCL_GRAPH_FILE=g.xml xtopo plan --json -i $SAMPLES/mi300x-cpx.xml").json();
  EXPECT_EQ(json["graph_file"]["gb_per_s"], 384);
  EXPECT_EQ(json["graph_file"]["list"], json["rings"]["list"]);
}

TEST_F(Command, WritesARingsStringAndEveryRanksNeighbours) {
  const std::string plan = "xtopo plan --hosts 2 --gpus 0,1 -i $SAMPLES/mi300x-spx.xml ";
  EXPECT_EQ(run(plan + "--format rings").out, "N0 0 1 N1|N1 1 0 N0\n");
  const nlohmann::json seat = run(plan + "--ranks --json").json()["ranks"][1][0];
  EXPECT_EQ(seat["previous"], 0);
  EXPECT_EQ(seat["next"], 3);
  EXPECT_EQ(seat["send_nic"], 1);
  EXPECT_THAT(run(plan + "--ranks").out, ::testing::ContainsRegex("1 +0 +0 +3 +nic1"));
}

TEST_F(Command, RefusesAGraphThatRcclWouldLoad) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"<gpu dev='0'/><gpu dev='0'/>", "g.xml:2: this channel is invalid: it visits gpu0 twice"},
      {"<gpu dev='0'/>", "leaves out gpu1"},
      {"<gpu dev='0'/><gpu dev='10'/>", "gpu16 is not among the job's 2 visible GPUs"},
      {"<gpu dev='0'/><gpu dev='1' rank='0'/>", "visits gpu0 twice"},
      {"<net dev='0'/><gpu dev='0'/><gpu dev='1'/>", "only one end"},
      {"<gpu dev='zero'/>", "should be a device number"}};
  for (const auto& [steps, message] : cases) {
    write("g.xml",
          "<graphs version='1'><graph id='0'>\n<channel>" + steps + "</channel></graph></graphs>");
    const Outcome outcome =
        run("xtopo plan --gpus 0,1 --graph-file g.xml -i $SAMPLES/mi300x-spx.xml");
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
}

TEST_F(Corpus, RatesRcclsOwnGraphs) {
  EXPECT_EQ(run("xtopo plan --json -i $CORPUS/rccl/topo_8p_940.xml --graph-file "
                "$CORPUS/graphs/rccl-8p_940-1-host.xml")
                .json()["graph_file"]["gb_per_s"],
            336);
  EXPECT_EQ(run("xtopo plan --json -i $CORPUS/rccl/topo_8p1h.xml --graph-file "
                "$CORPUS/graphs/rccl-8p1h-2-hosts.xml")
                .json()["graph_file"]["gb_per_s"],
            96);
}

}  // namespace
}  // namespace xtopo
