// Links and devices are rated as they are now, and not by their data sheet.
#include "capture/archive.hpp"
#include "capture/capture.hpp"
#include "support/command.hpp"
#include "xtopo/judge.hpp"

namespace xtopo {
namespace {

constexpr sim::PortStatuses kAllUp{0xffff, 1, 1, 1, 1, 1, 1, 1};

void write_to(MemorySource& files, const std::string& address, const std::string& name,
              const std::string& text) {
  files.add_file(cat(sim::pci_path(files, address), '/', name), text);
}

/// What rings deliver now, and should, on one host and on two.
std::string rings_of(const MemorySource& files) {
  Survey host{.machine = machine_of(files), .files = std::make_shared<MemorySource>(files)};
  return join(transformed(judge(make_job(std::move(host)), {.always_rate = true}).deliveries,
                          [](const Delivery& rings) {
                            return cat(rings.now.gb_per_s, '/', rings.should.gb_per_s);
                          }),
              " ");
}

/// A board whose first `slow` GPUs have XGMI links in this state.
MemorySource board_with_xgmi(int slow, int width, int gbit_per_s) {
  const sim::Host host = sim::mesh_node();
  MemorySource files = host.files();
  for (int index = 0; const sim::Gpu& gpu : host.gpus)
    write_to(files, gpu.address, "gpu_metrics",
             index++ < slow ? sim::metrics_table(kAllUp, width, gbit_per_s)
                            : sim::metrics_table(kAllUp));
  return files;
}

MemorySource board_with_gen1(const std::string& address) {
  MemorySource files = sim::mesh_node().files();
  write_to(files, address, "current_link_speed", "2.5 GT/s PCIe\n");
  return files;
}

TEST(PresentState, NarrowOrSlowXgmiLinksLowerTheRating) {
  EXPECT_THAT(rings_of(board_with_xgmi(0, 16, 32)), ::testing::StartsWith("336/336"));
  for (const int slow : {1, 8}) {
    EXPECT_THAT(rings_of(board_with_xgmi(slow, 4, 32)), ::testing::StartsWith("84/336"));
    EXPECT_THAT(rings_of(board_with_xgmi(slow, 16, 16)), ::testing::StartsWith("168/336"));
    EXPECT_THAT(rings_of(board_with_xgmi(slow, 16, 25)), ::testing::StartsWith("262.5/336"));
    EXPECT_THAT(replayed_warnings(board_with_xgmi(slow, 4, 32)), ElementsAre("xgmi-slow"));
  }
}

TEST(PresentState, TheFullXgmiSpeedIsThatOfTheArchitecture) {
  EXPECT_THAT(rings_of(board_with_xgmi(1, 16, 38)), ::testing::StartsWith("336/336"));
  const sim::Host host = sim::mesh_node(8, 1, sim::kMi355x);
  for (const auto& [speed, rings] : {std::pair(38, "434/434"), std::pair(19, "217/434")}) {
    MemorySource files = host.files();
    for (const sim::Gpu& gpu : host.gpus)
      write_to(files, gpu.address, "gpu_metrics", sim::metrics_table(kAllUp, 16, speed));
    EXPECT_THAT(rings_of(files), ::testing::StartsWith(rings));
  }
}

TEST(PresentState, ANicsLinkIsRatedAsItTrainedAndAGpusAsItCouldRun) {
  const MemorySource nic = board_with_gen1("0000:32:00.0");
  EXPECT_THAT(replayed_warnings(nic), ElementsAre("pcie-slow"));
  EXPECT_THAT(rings_of(nic), Not(HasSubstr("384/384")));
  const MemorySource gpu = board_with_gen1("0000:35:00.0");
  EXPECT_THAT(replayed_warnings(gpu), IsEmpty());
  EXPECT_THAT(said(check(gpu), "pcie-slow"), HasSubstr("gpu2 (0000:35:00.0) at 2.5 of 32 GT/s"));
  EXPECT_EQ(rings_of(gpu), "336/336 384/384");
}

TEST(PresentState, GpusThatAreAllNarrowAreHeldAgainstTheirProduct) {
  const auto at_width = [](const sim::Host& host, const char* width) {
    MemorySource files = host.files();
    for (const sim::Gpu& gpu : host.gpus) {
      for (const char* name : {"max_link_width", "current_link_width"})
        write_to(files, gpu.address, name, width);
    }
    return files;
  };
  EXPECT_THAT(replayed_warnings(at_width(sim::mesh_node(), "4")), ElementsAre("pcie-unlike"));
  EXPECT_EQ(rings_of(at_width(sim::mesh_node(), "4")), "336/336 96/384");
  // Servers are sold with eight lanes for each card, or for each die of an MI250.
  EXPECT_THAT(replayed_warnings(at_width(sim::mi250x_node(), "8")), IsEmpty());
  EXPECT_THAT(replayed_warnings(at_width(sim::pcie_box(), "8")), IsEmpty());
}

TEST(PresentState, AGpuThatLeftTheBusIsMissedOnlyOnBareMetal) {
  const MemorySource seven = sim::mesh_node(7).files();
  EXPECT_THAT(replayed_warnings(seven), ElementsAre("gpu-missing"));
  EXPECT_THAT(rings_of(seven), ::testing::StartsWith("288/336"));

  MemorySource flagged = seven;
  flagged.items().at("/proc/cpuinfo").data.insert(0, "flags\t\t: fpu hypervisor sse\n");
  EXPECT_THAT(replayed_warnings(flagged), IsEmpty());
  MemorySource qemu = seven;
  qemu.add_file("/sys/class/dmi/id/sys_vendor", "QEMU\n");
  EXPECT_THAT(replayed_warnings(qemu), IsEmpty());
  MemorySource container = sim::mesh_node().files();
  sim::deny(container, 9);
  EXPECT_THAT(replayed_warnings(container), IsEmpty());
}

TEST(PresentState, AGpuThatStoppedAnsweringIsLeftOut) {
  MemorySource files = sim::mesh_node().files();
  write_to(files, "0000:45:00.0", "current_link_width", "63\n");
  EXPECT_THAT(replayed_warnings(files), IsEmpty());  // A virtual function may read so.
  write_to(files, "0000:45:00.0", "config", std::string(64, '\xff'));
  EXPECT_THAT(replayed_warnings(files), ElementsAre("gpu-missing"));
  EXPECT_THAT(rings_of(files), ::testing::StartsWith("288/336"));
}

TEST(PresentState, ANicThatStoppedAnsweringIsDown) {
  MemorySource files = sim::mesh_node().files();
  write_to(files, "0000:32:00.0", "current_link_width", "63\n");
  write_to(files, "0000:32:00.0", "config", std::string(64, '\xff'));
  EXPECT_THAT(replayed_warnings(files), ElementsAre("port-down"));
}

TEST(PresentState, ANicThatIsLeftOutIsRatedAsItTrainedToo) {
  const Findings findings =
      check(board_with_gen1("0000:32:00.0"), settings_of({"NCCL_IB_HCA=^mlx5_2"}));
  EXPECT_THAT(said(findings, "setting-costly"), HasSubstr("mlx5_2 (0000:32:00.0) trained low"));
  EXPECT_THAT(said(findings, "setting-costly"), Not(HasSubstr("384")));
}

TEST_F(Command, SinceDoesNotMissAGpuThatAContainerHides) {
  MemorySource files = sim::mesh_node().files();
  lay_out("before", files);
  sim::deny(files, 4);
  write("hidden.tgz", write_archive(pack(record(files, {}))));
  EXPECT_EQ(run("xtopo check hidden.tgz --since before --format line").out, "Healthy\n");
  EXPECT_EQ(run("xtopo dump hidden.tgz -o d.xml && xtopo diff hidden.tgz d.xml").status, 0);
}

TEST_F(Command, AGuestsSlowLinksAreNoFaultInItsDumpEither) {
  const sim::Host host = sim::mesh_node();
  MemorySource files = host.files();
  for (const sim::Gpu& gpu : host.gpus) {
    for (const char* name : {"max_link_speed", "current_link_speed"})
      write_to(files, gpu.address, name, "16.0 GT/s PCIe\n");
  }
  EXPECT_THAT(replayed_warnings(files), ElementsAre("pcie-unlike"));
  files.add_file("/sys/class/dmi/id/sys_vendor", "QEMU\n");
  lay_out("guest", files);
  EXPECT_EQ(run("xtopo check guest && xtopo dump guest -o d.xml && xtopo check d.xml").status, 0);
}

TEST(PresentState, UncorrectableXgmiErrorsGetANote) {
  MemorySource files = sim::mesh_node().files();
  write_to(files, "0000:25:00.0", "ras/xgmi_wafl_err_count", "ue: 7\nce: 0\n");
  write_to(files, "0000:35:00.0", "ras/xgmi_wafl_err_count", "ue: 0\nce: 9\n");
  EXPECT_THAT(said(check_and_replay(files), "xgmi-errors"),
              ::testing::EndsWith("loaded: 7 on gpu1 (0000:25:00.0)\n"));
}

TEST(PresentState, GidAdviceFollowsTheAddressFamilyAndTheRelease) {
  sim::Host host = sim::mesh_node(1);
  host.nics[0].name = "bnxt_re0";
  const auto advice = [&](const std::string& routable, const Settings& settings) {
    MemorySource files = host.files();
    for (int index = 0; index < 4; ++index) {
      const std::string port = "infiniband/bnxt_re0/ports/1/";
      write_to(files, "0000:12:00.0", cat(port, "gids/", index),
               index < 2 ? "fe80:0000:0000:0000:0211:22ff:fe33:4455\n" : routable);
      write_to(files, "0000:12:00.0", cat(port, "gid_attrs/types/", index),
               index % 2 == 0 ? "IB/RoCE v1\n" : "RoCE v2\n");
    }
    const Findings findings = check_and_replay(files, settings);
    const auto found = std::ranges::find(findings, "roce-gid", &Finding::id);
    return found == findings.end() ? "" : found->fix;
  };
  const std::string ipv4 = "0000:0000:0000:0000:0000:ffff:c633:6401\n";
  const std::string ipv6 = "2001:0db8:0000:0000:0000:0000:0000:0001\n";
  Settings old_release;
  old_release.rccl.chooses_gid = false;
  EXPECT_EQ(advice(ipv4, {}), "");
  EXPECT_THAT(advice(ipv4, old_release), HasSubstr("NCCL_IB_GID_INDEX=3"));
  EXPECT_THAT(advice(ipv6, {}), HasSubstr("NCCL_IB_ADDR_FAMILY=AF_INET6"));
  EXPECT_EQ(advice(ipv6, settings_of({"NCCL_IB_ADDR_FAMILY=AF_INET6"})), "");
}

TEST_F(Command, AGpuAtGen1IsShownAndIsChosenLast) {
  lay_out("hosts/a", board_with_gen1("0000:15:00.0"));
  for (const char* name : {"hosts/b", "hosts/c"}) lay_out(name, sim::mesh_node().files());
  EXPECT_THAT(run("xtopo show hosts/a").out, HasSubstr("Gen1"));
  EXPECT_THAT(run("xtopo pick 4 hosts/a --json").json()["gpus"], Not(Contains(0)));
  ASSERT_EQ(run("for h in a b c; do xtopo capture hosts/$h -o $h.tgz; done").status, 0);
  EXPECT_EQ(run("xtopo cluster ?.tgz --choose 2 --json | jq -c '.order | sort'").out,
            "[\"b\",\"c\"]\n");
}

TEST_F(Command, SinceRatesBothSidesUnderTheSameSettings) {
  sim::Host slow = sim::mesh_node();
  for (sim::Nic& nic : slow.nics) nic.gigabits = 100;
  lay_out("before", sim::mesh_node().files());
  lay_out("slow", slow.files());
  ASSERT_EQ(run("NCCL_IB_HCA=mlx5_0 xtopo capture before -o c.tgz").status, 0);
  EXPECT_THAT(run("xtopo check before --since c.tgz").out, Not(HasSubstr("changed-since")));
  const Outcome fallen = run("xtopo check slow --since c.tgz --json");
  EXPECT_EQ(fallen.status, 1);
  EXPECT_THAT(fallen.out, HasSubstr("rings on 2 hosts have fallen from 384 GB/s to 100 GB/s"));
  EXPECT_EQ(fallen.json()["verdict"]["rings"][1]["should_gb_per_s"], 384);
}

TEST_F(Command, DiffComparesMemoryModesWhereBothSidesShowOne) {
  sim::Host host = sim::mesh_node(8, 8);
  lay_out("nps4", host.files());
  for (sim::Gpu& gpu : host.gpus) gpu.nps = 1;
  lay_out("nps1", host.files());
  EXPECT_THAT(run("xtopo diff nps1 nps4").out, HasSubstr("NPS4"));
  EXPECT_EQ(run("xtopo dump nps1 -o d.xml && xtopo diff d.xml nps4").status, 0);
}

}  // namespace
}  // namespace xtopo
