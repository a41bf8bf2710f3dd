// The answers that the corpus's README gives.
#include <filesystem>
#include <regex>

#include "base/files.hpp"
#include "rccl/stock_rccl.hpp"
#include "support/command.hpp"

namespace xtopo {
namespace {

/// "numa:domain:bus xN", for each physical GPU.
std::string layout(const Machine& machine) {
  std::vector<std::string> parts;
  for (const Partitions& partitions : physical_gpus(machine)) {
    const Gpu& gpu = machine.gpus[partitions.front()];
    parts.push_back(cat(cpu_of(machine, gpu).numa, ':',
                        to_string(address_of(machine, gpu)).substr(3, 4), 'x', partitions.size()));
  }
  return join(parts, " ");
}

TEST_F(Corpus, Gfx1250DpxGivesTheTreeThatRcclDumped) {
  // The archive does not say whether its kernel has GPUDirect.
  const std::regex hash(R"(host_hash=.\w+|gdr\w*=... mlopart)");
  EXPECT_EQ(
      std::regex_replace(run("xtopo dump -i $CORPUS/simulated/gfx1250-dpx.tar.gz").out, hash, ""),
      std::regex_replace(read_file(path("rccl/gfx1250-dpx.xml")), hash, ""));
}

TEST_F(Corpus, RealMi300xCpx) {
  const Machine machine = load("sysfs/mi300x-cpx.tar.gz");
  EXPECT_EQ(layout(machine),
            "0:0:05x8 0:0:27x8 0:0:47x8 0:0:65x8 1:0:85x8 1:0:a7x8 1:0:c7x8 1:0:e5x7");
  EXPECT_EQ(machine.gpus[62_gpu].sm, 38);
  EXPECT_EQ(machine.gpus[62_gpu].arch, "gfx942");
  EXPECT_EQ(brief(Paths(machine).gpu_to_gpu(0_gpu, 62_gpu)), "XGMI 48");
  EXPECT_THAT(ids(machine.findings, Severity::warning), ElementsAre("missing-partition"));
  EXPECT_THAT(said(machine.findings, "missing-partition"), HasSubstr("0000:e5:00.0"));
}

TEST_F(Corpus, RealMi308xCpx) {
  const Machine machine = load("sysfs/mi308x-cpx.tar.gz");
  EXPECT_EQ(layout(machine),
            "0:0:0ax4 0:0:80x4 0:0:a4x4 0:0:c8x4 1:1:0bx4 1:1:81x4 1:1:a5x4 1:1:c9x4");
  EXPECT_EQ(machine.gpus[31_gpu].sm, 20);
  EXPECT_THAT(ids(machine.findings, Severity::warning), IsEmpty());
}

TEST_F(Corpus, RealMi210TwoHives) {
  const Paths paths(load("sysfs/mi210-two-hives.tar.gz"));
  EXPECT_EQ(layout(paths.machine()),
            "0:0:03x1 0:0:26x1 0:0:43x1 0:0:63x1 1:0:83x1 1:0:a3x1 1:0:c3x1 1:0:e3x1");
  EXPECT_THAT(ranks_of(paths.machine()), ElementsAre(2, 3, 1, 0, 6, 7, 5, 4));
  for (unsigned to = 1; to < 8; ++to)
    EXPECT_EQ(brief(paths.gpu_to_gpu(0_gpu, GpuIndex{to})), to < 4 ? "XGMI 36" : "SYS 12");
}

TEST_F(Corpus, RealVega10LoadsWithADiagnostic) {
  const Machine machine = load("sysfs/vega10-edited.tar.gz");
  EXPECT_THAT(identities(machine), ElementsAre("0000:19:00.0"));
  EXPECT_THAT(said(machine.findings, "repeated-id"), HasSubstr("nodes/2/properties"));
}

TEST_F(Corpus, RealHostsWithNoGpu) {
  const auto nics_of = [&](const char* archive) {
    return run(cat("xtopo --json $CORPUS/sysfs/", archive, " | jq 'del(.nics[].pcie).nics'"))
        .json()
        .dump();
  };
  EXPECT_EQ(
      nics_of("host-2numa-mlx4.tar.gz"),
      R"([{"busid":"0000:82:00.0","dev":0,"gb_per_s":7,"gdr":null,"link_layer":"InfiniBand","name":"mlx4_0","numa":1,"port":1}])");
  EXPECT_EQ(
      nics_of("host-domain32.tar.gz"),
      R"([{"busid":"0000:00:03.0","dev":0,"gb_per_s":null,"gdr":false,"link_layer":"socket","name":"ens3","numa":0,"port":0}])");
}

TEST_F(Corpus, SimulatedUaloe) {
  const Machine machine = load("simulated/gfx1250-ualoe.tar.gz");
  EXPECT_EQ(machine.gpus.size(), 4U);
  EXPECT_EQ(machine.nics.size(), 4U);
  EXPECT_EQ(occurrences(write_topology(machine), "fabric_supported=\"1\""), 12U);
}

TEST_F(Corpus, SimulatedPartitionedNodes) {
  const Paths paths(load("simulated/mi300x-cpx.tar.gz"));
  ASSERT_EQ(paths.machine().gpus.size(), 64U);
  for (unsigned gpu = 0; gpu < 64; ++gpu) {
    EXPECT_EQ(brief(paths.gpu_to_nic(GpuIndex{gpu}, NicIndex{gpu / 8})), "PXB 48");
    EXPECT_EQ(brief(paths.gpu_to_gpu(GpuIndex{gpu}, GpuIndex{(gpu + 8) % 64})), "XGMI 48");
    EXPECT_EQ(paths.machine().gpus[GpuIndex{gpu}].driver.memory_partition, "NPS4");
  }
  const Machine mi355x = load("simulated/mi355x-dpx-nps1.tar.gz");
  EXPECT_EQ(mi355x.gpus.size(), 16U);
  EXPECT_EQ(mi355x.gpus.back().sm, 128);
}

TEST_F(Corpus, SimulatedMi250HasItsLinkCounts) {
  const Paths paths(load("simulated/mi250.tar.gz"));
  decltype(sim::Host::links) links;
  for (unsigned b = 0; b < 8; ++b) {
    for (unsigned a = 0; a < b; ++a) {
      const Path path = paths.gpu_to_gpu(GpuIndex{a}, GpuIndex{b});
      if (path.path_class == PathClass::xgmi)
        links[{a, b}] = paths.graph().links[path.links.at(0)].width;
    }
  }
  EXPECT_EQ(links, sim::mi250x_node().links);
  EXPECT_EQ(paths.machine().nics.size(), 4U);
}

TEST_F(Corpus, EveryCaseHasTheSameVerdictAfterCaptureAndReplay) {
  const std::string verdict =
      " --no-hip --json | jq -c '[.verdict.healthy, .verdict.rings, ([.findings[].id] | sort)]'";
  int count = 0;
  for (const auto& entry : std::filesystem::directory_iterator(path("../open-cases"))) {
    const std::string archive = entry.path().string();
    if (!archive.ends_with(".tar.gz")) continue;
    ASSERT_EQ(run(cat("xtopo capture '", archive, "' -o ", ++count, ".tgz")).status, 0) << archive;
    const std::string direct = run(cat("xtopo check '", archive, '\'', verdict)).out;
    EXPECT_THAT(direct, HasSubstr("gb_per_s")) << archive;
    EXPECT_EQ(run(cat("xtopo check ", count, ".tgz", verdict)).out, direct) << archive;
  }
  EXPECT_GT(count, 20);
}

TEST_F(Corpus, EveryMachineLoadsAndDumpingADumpChangesNothing) {
  int count = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(path(""))) {
    const std::string name = entry.path().string().substr(path("").size());
    if (name.starts_with("graphs/") || !(name.ends_with(".xml") || name.ends_with(".tar.gz")))
      continue;
    const std::string dump = write_topology(load(name));
    EXPECT_TRUE(write_topology(read_topology(dump, name)) == dump) << name;
    EXPECT_THAT(rccl_parser_faults(dump, name), IsEmpty()) << name;
    ++count;
  }
  EXPECT_GT(count, 70);
}

}  // namespace
}  // namespace xtopo
