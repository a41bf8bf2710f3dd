// Faults that appear while a machine runs, and causes in the host. Each must survive a capture.
#include "capture/capture.hpp"
#include "discover/drm.hpp"
#include "support/command.hpp"

namespace xtopo {
namespace {

constexpr std::uint16_t kUnset = 0xffff;
using sim::metrics_table;
using sim::put_number;
using Statuses = sim::PortStatuses;

std::string gpu_path(const MemorySource& files, int gpu) {
  return sim::pci_path(files, cat("0000:", gpu + 1, "5:00.0"));
}

/// Eight GPUs, whose port p leads to the GPU p places on. Port 0 is not used.
MemorySource board_without(const std::vector<std::pair<int, int>>& down, bool permuted = false) {
  MemorySource files = sim::mesh_node().files();
  for (int gpu = 0; gpu < 8; ++gpu) {
    Statuses status{kUnset};
    std::string ports;
    for (int port = 1; port < 8; ++port) {
      const int peer = (gpu + port) % 8;
      ports += cat('0', gpu + 1, ":0", port, " ->  0", peer + 1, ":0", 8 - port, '\n');
      status.at(port) =
          std::ranges::count(down, std::pair<int, int>(std::minmax(gpu, peer))) > 0 ? 0 : 1;
    }
    if (permuted) std::ranges::rotate(status, status.begin() + 3);
    files.add_file(gpu_path(files, gpu) + "/gpu_metrics", metrics_table(status));
    files.add_file(gpu_path(files, gpu) + "/xgmi_port_num", ports);
  }
  return files;
}

std::string topology_without(const std::vector<std::pair<int, int>>& down) {
  sim::Host host = sim::mesh_node();
  for (const auto& [a, b] : down) host.links.erase({a, b});
  return write_topology(machine_of(host));
}

TEST(LinkState, ALinkThatIsDownIsMissing) {
  using Links = std::vector<std::pair<int, int>>;
  const Links all_of_gpu0 = {{0, 1}, {0, 2}, {0, 3}, {0, 4}, {0, 5}, {0, 6}, {0, 7}};
  for (const Links& down : {Links{}, Links{{0, 2}}, Links{{0, 2}, {1, 5}, {2, 7}}, all_of_gpu0})
    EXPECT_EQ(write_topology(machine_of(board_without(down))), topology_without(down));
  EXPECT_EQ(write_topology(machine_of(board_without({{1, 4}}, true))), topology_without({{1, 4}}));
  EXPECT_THAT(replayed_warnings(board_without({{0, 2}})), ElementsAre("missing-link"));
}

TEST(LinkState, ARankThatSeesOnlyItsOwnGpuLosesTheLinkToo) {
  MemorySource files = board_without({{0, 2}});
  for (int node = 3; node < 10; ++node) sim::deny(files, node);
  EXPECT_EQ(discover(files, {}, {}, {}, Detail::for_planning).gpus.front().links.size(), 6U);
}

TEST(LinkState, NeitherASparePortNorNoPortUpIsAFault) {
  for (const Statuses& status : {Statuses{0, 1, 1, 1, 1, 1, 1, 1}, Statuses{}}) {
    MemorySource files = board_without({});
    for (int gpu = 0; gpu < 8; ++gpu)
      files.add_file(gpu_path(files, gpu) + "/gpu_metrics", metrics_table(status));
    EXPECT_THAT(replayed_warnings(files), IsEmpty());
  }
}

TEST(LinkState, OneEndAloneNamesNoLinkButIsAWarning) {
  MemorySource files = board_without({});
  files.add_file(gpu_path(files, 3) + "/gpu_metrics", metrics_table({kUnset, 1, 0, 1, 1, 1, 1, 1}));
  EXPECT_THAT(replayed_warnings(files), ElementsAre("xgmi-port-down"));
  files.add_file(gpu_path(files, 3) + "/gpu_metrics",
                 metrics_table({kUnset, 1, 1, 1, 1, 1, 1, 1}, 8));
  EXPECT_THAT(said(check_and_replay(files), "xgmi-slow"),
              HasSubstr("gpu3 (0000:45:00.0) run x8 at 32 Gb/s"));
}

TEST(GpuMetrics, ReadsTheSelfDescribingTableAndAnyPrefixOfIt) {
  std::string table;
  put_number(table, 0, 0x0000'0004'0901'0000, 8);
  const auto add = [&](unsigned id, unsigned type, const std::vector<int>& values) {
    put_number(table, table.size(), type << 20 | id << 10 | values.size(), 8);
    for (const int value : values) put_number(table, table.size(), value, 1U << type / 2);
  };
  add(3, 6, {1, 2, 3});
  add(18, 2, {16});
  add(19, 2, {32});
  add(31, 2, {kUnset, 1, 0});
  const XgmiMetrics metrics = parse_gpu_metrics(table);
  EXPECT_EQ(metrics.width, 16);
  EXPECT_EQ(metrics.gbit_per_s, 32);
  EXPECT_THAT(metrics.status, ElementsAre(kUnset, 1, 0));
  for (table.pop_back(); !table.empty(); table.pop_back())
    EXPECT_THAT(parse_gpu_metrics(table).status, Not(Contains(XgmiMetrics::kDown)));
}

TEST(NoUsableGpu, IsNeverHealthy) {
  MemorySource whole = sim::mesh_node(2).files();
  sim::add_runtime_files(whole);
  const auto after = [&](const std::function<void(MemorySource&)>& change) {
    MemorySource files = whole;
    change(files);
    return replayed_warnings(files);
  };
  const auto without = [&](const char* path) {
    return after([&](MemorySource& files) { sim::remove(files, path); });
  };
  const auto failing = [&](std::errc error) {
    return after(
        [&](MemorySource& files) { files.items().at("/dev/dri/renderD136").error = error; });
  };
  EXPECT_THAT(replayed_warnings(whole), IsEmpty());
  EXPECT_THAT(without("/dev/kfd"), ElementsAre("gpu-inaccessible"));
  EXPECT_THAT(without("/dev/dri"), ElementsAre("gpu-inaccessible"));
  EXPECT_THAT(without("/sys/class/kfd"), Contains("gpu-not-started"));
  EXPECT_THAT(failing(std::errc::permission_denied), ElementsAre("gpu-inaccessible"));
  EXPECT_THAT(replayed_warnings(sim::Host{}.files()), ElementsAre("no-gpu"));
  EXPECT_THAT(replayed_warnings(whole, settings_of({"HIP_VISIBLE_DEVICES="})),
              ElementsAre("no-gpu"));
  // A container may have just some of the GPUs.
  EXPECT_THAT(without("/dev/dri/renderD136"), IsEmpty());
  EXPECT_THAT(failing(std::errc::operation_not_permitted), IsEmpty());
}

TEST(HostCauses, AnIommuThatTranslatesIsAWarningOnlyForP2pOverPcie) {
  for (const bool over_pcie : {false, true}) {
    MemorySource files = (over_pcie ? sim::pcie_box() : sim::mesh_node(2)).files();
    files.add_file(gpu_path(files, 0) + "/iommu_group/type", "DMA-FQ\n");
    files.add_file("/proc/sys/kernel/numa_balancing", "1\n");
    EXPECT_THAT(ids(check(files)), ::testing::IsSupersetOf({"iommu-translates", "numa-balancing"}));
    EXPECT_EQ(std::ranges::count(replayed_warnings(files), "iommu-translates"), over_pcie ? 1 : 0);
  }
}

TEST(HostCauses, AGpuWithoutAtomicsIsAWarningIfTheJobUsesIt) {
  MemorySource files = sim::mesh_node(2).files();
  files.items().at(sim::kfd_node(3) + "/io_links/0/properties").data += "flags 13\n";
  EXPECT_THAT(replayed_warnings(files), ElementsAre("no-pcie-atomics"));
  EXPECT_THAT(replayed_warnings(files, settings_of({"HIP_VISIBLE_DEVICES=0"})), IsEmpty());
}

TEST(HostCauses, AGidIsJudgedByItsKindAndLeavesNoAddressInACapture) {
  sim::Host host = sim::mesh_node(1);
  host.nics[0].name = "bnxt_re0";
  MemorySource files = host.files();
  const std::string port = sim::pci_path(files, "0000:12:00.0") + "/infiniband/bnxt_re0/ports/1";
  files.add_file(port + "/gids/0", "fe80:0000:0000:0000:0211:22ff:fe33:4455\n");
  files.add_file(port + "/gids/1", "0000:0000:0000:0000:0000:ffff:c633:6401\n");
  files.add_file(port + "/gids/2", "0000:0000:0000:0000:0000:0000:0000:0000\n");
  files.add_file("/proc/cmdline", "root=UUID=c633 iommu=pt\n");
  const auto at = [&](const char* setting) {
    return said(check_and_replay(files, settings_of({setting})), "roce-gid");
  };
  EXPECT_THAT(at("NCCL_IB_GID_INDEX=0"), HasSubstr("link-local"));
  EXPECT_EQ(at("NCCL_IB_GID_INDEX=1") + at("NCCL_IB_GID_INDEX=-1"), "");
  EXPECT_THAT(at("NCCL_IB_GID_INDEX=2"), HasSubstr("is empty"));

  Capture capture = record(files, {});
  anonymise(capture);
  for (const auto& [path, item] : capture.files.items())
    EXPECT_THAT(item.data, Not(::testing::ContainsRegex("c633:6401|fe33:4455|UUID"))) << path;
}

TEST_F(Command, SinceReportsLossesAndCountersThatGrew) {
  MemorySource files = board_without({});
  const auto set_counters = [&](int replays, int uncorrectable) {
    files.add_file(gpu_path(files, 1) + "/pcie_replay_count", cat(replays, '\n'));
    files.add_file(gpu_path(files, 1) + "/ras/xgmi_wafl_err_count",
                   cat("ue: ", uncorrectable, "\nce: 7\n"));
    files.add_file(gpu_path(files, 1) + "/xgmi_error", "0\n");
  };
  set_counters(5, 2);
  lay_out("before", files);
  set_counters(9, 2);
  lay_out("replays", files);
  set_counters(5, 3);
  lay_out("errors", files);
  lay_out("seven", sim::mesh_node(7).files());
  ASSERT_EQ(run("xtopo capture before -o c.tgz && ! tar tf c.tgz | grep xgmi_error").status, 0);

  EXPECT_THAT(run("xtopo check before --since c.tgz").out,
              Not(::testing::ContainsRegex("counter|changed")));
  const Outcome replays = run("xtopo check replays --since c.tgz");
  EXPECT_EQ(replays.status, 0);
  EXPECT_THAT(replays.out, HasSubstr("PCIe replays of gpu1 (0000:25:00.0) has grown from 5 to 9"));
  EXPECT_EQ(run("xtopo check errors").status, 0);
  EXPECT_EQ(run("xtopo check errors --since c.tgz").status, 1);
  EXPECT_THAT(run("xtopo check seven --since c.tgz").out, HasSubstr("GPU 0000:85:00.0 is missing"));
  EXPECT_EQ(run("xtopo check before --since $SAMPLES/mi300x-spx.xml").status, 2);
}

}  // namespace
}  // namespace xtopo
