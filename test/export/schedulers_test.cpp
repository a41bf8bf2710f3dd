#include "capture/archive.hpp"
#include "capture/capture.hpp"
#include "export/host_formats.hpp"
#include "support/command.hpp"

namespace xtopo {
namespace {

using ::testing::Key;
using ::testing::MatchesRegex;
using ::testing::Pair;

TEST_F(Command, GresConfHasALineForEachGpuInAddressOrder) {
  sim::Host host = sim::mi250x_node();
  std::swap(host.gpus[0].address, host.gpus[1].address);
  lay_out("root", host.files());
  const std::string text =
      run("HIP_VISIBLE_DEVICES=3 NCCL_TOPO_FILE=absent xtopo export slurm -i root").out;
  EXPECT_THAT(text, HasSubstr("#   Gres=gpu:mi250x:8\n# ROCm numbers these GPUs in another order"));
  EXPECT_THAT(text, HasSubstr("# GPU 0000:15:00.0, GPU-5eedc0de00008888\nName=gpu Type=mi250x "
                              "MultipleFiles=/dev/dri/renderD136,/dev/dri/card8 Cores=0-7 "
                              "Links=-1,4,0,1,0,1,0,0 Flags=amd_gpu_env\n"));
  EXPECT_EQ(occurrences(text, " Cores=8-15 "), 4U);
  EXPECT_EQ(run("xtopo capture --keep-identifiers -i root | xtopo export slurm -i -").out, text);
}

TEST_F(Command, GresConfRanksSiblingPartitionsClosest) {
  sim::Host host = sim::mesh_node(2, 2);
  host.links[{0, 1}] = 3;
  lay_out("root", host.files());
  EXPECT_THAT(run("xtopo export slurm -i root").out,
              HasSubstr("Type=mi300x_dpx MultipleFiles=/dev/dri/renderD129,/dev/dri/card1 "
                        "Cores=0-7 Links=4,-1,3,3 "));
}

TEST_F(Command, GresConfIsRefusedIfItWouldBeWrong) {
  MemorySource files = sim::mesh_node(2).files();
  sim::deny(files, 3);
  write("confined.tar.gz", write_archive(pack(record(files, {}))));
  EXPECT_THAT(run("xtopo export slurm -i confined.tar.gz").err, HasSubstr("hides some GPUs"));
  EXPECT_THAT(run("xtopo export slurm -i $SAMPLES/mi250x.xml").err,
              HasSubstr("device files are not known"));
}

TEST_F(Command, SlurmdReadsGresConf) {
  if (run("PATH=$PATH:/usr/sbin command -v slurmd").status != 0)
    GTEST_SKIP() << "there is no slurmd";
  for (const int partitions : {1, 8}) {
    const std::string root = cat("root", partitions);
    lay_out(root, sim::mesh_node(8, partitions).files());
    const Outcome outcome = run(cat("sh " XTOPO_SOURCE "/test/export/try_slurmd ", root));
    EXPECT_THAT(outcome.err, Not(::testing::ContainsRegex("error|fatal")));
    EXPECT_EQ(occurrences(outcome.err, "Gres Name=gpu Type=mi300x"), 8U * partitions)
        << outcome.err;
    EXPECT_EQ(occurrences(outcome.err, " Count=1 "), 8U * partitions);
  }
}

TEST_F(Command, LabelsDescribeAPartition) {
  lay_out("root", sim::mesh_node(8, 2, sim::kMi355x).files());
  EXPECT_EQ(run("xtopo export labels -i root").out,
            "amd.com/gpu.compute-memory-partition=dpx_nps1\n"
            "amd.com/gpu.compute-partitioning-supported=true\n"
            "amd.com/gpu.cu-count=128\n"
            "amd.com/gpu.device-id=75a3\n"
            "amd.com/gpu.driver-version=6.14.14\n"
            "amd.com/gpu.family=AI\n"
            "amd.com/gpu.memory-partitioning-supported=true\n"
            "amd.com/gpu.product-name=AMD_Instinct_MI355_OAM\n"
            "amd.com/gpu.simd-count=512\n"
            "amd.com/gpu.vram=288G\n"
            "amd.com/gpu.vram-allocatable=144G\n");
  EXPECT_EQ(run("xtopo export labels -i root --json").json()["amd.com/gpu.cu-count"], "128");
}

TEST(Labels, CountEachValueOnAMixedNodeAndStayLegal) {
  sim::Host host = sim::pcie_box();
  host.gpus[0].model = sim::kRx9070xt;
  host.gpus[1].model.name =
      "(a) $(name) of/more than \xc3\xa9 sixty-three characters, that ends badly -";
  const Labels labels = node_labels(machine_of(host));
  EXPECT_THAT(labels, Contains(Pair("amd.com/gpu.vram.16G", "1")));
  EXPECT_THAT(labels, Contains(Pair("amd.com/gpu.vram.64G", "3")));
  EXPECT_THAT(labels, Contains(Pair("amd.com/gpu.compute-partitioning-supported", "false")));
  EXPECT_THAT(labels, Not(Contains(Key("amd.com/gpu.vram"))));
  const std::string name = "[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?";
  EXPECT_THAT(labels, Each(Pair(MatchesRegex("amd.com/" + name), MatchesRegex(name))));
}

TEST_F(Corpus, LabelsLeaveOutWhatIsUnknown) {
  EXPECT_EQ(
      run("xtopo export labels -i $CORPUS/sysfs/mi308x-cpx.tar.gz | cut -d. -f3- | xargs").out,
      "compute-partitioning-supported=true cu-count=20 device-id=74a2 family=AI simd-count=80 "
      "vram=48G vram-allocatable=48G\n");
  EXPECT_THAT(
      run("xtopo export labels -i $CORPUS/simulated/mi355x-dpx-nps1.tar.gz | cut -d. -f3- | xargs")
          .out,
      HasSubstr(
          "product-name=AMD_Instinct_MI355_OAM simd-count=512 vram=288G vram-allocatable=144G"));
}

}  // namespace
}  // namespace xtopo
