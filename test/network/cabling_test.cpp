#include "network/network.hpp"

#include <random>

#include "netfile/network_file.hpp"
#include "support/sim_network.hpp"
#include "support/testing.hpp"

namespace xtopo {
namespace {

Network scanned(const sim::Cabling& cabling) { return read_network(cabling.ibnetdiscover(), ""); }

Findings faults_in(const sim::Cabling& cabling) {
  const Network network = scanned(cabling);
  CablingFindings found = check_cabling(network, host_names(network));
  for (const Findings& of_host : found.hosts)
    found.switches.insert(found.switches.end(), of_host.begin(), of_host.end());
  return found.switches;
}

/// "id severity where" of each.
std::vector<std::string> summary_of(const Findings& findings) {
  std::vector<std::string> lines;
  for (const Finding& finding : findings)
    lines.push_back(cat(finding.id, ' ', finding.severity, ' ', finding.where));
  return lines;
}

constexpr sim::RailShape kThreeLevels = {.hosts = 32,
                                         .hosts_per_unit = 4,
                                         .rails = 4,
                                         .spines = 2,
                                         .links_per_spine = 2,
                                         .units_per_pod = 2,
                                         .cores = 2};

TEST(Cabling, IsQuietOnHealthyNetworks) {
  for (const sim::RailShape& shape :
       {sim::RailShape{}, kThreeLevels, sim::RailShape{.hosts = 49}, sim::RailShape{.rails = 1}})
    EXPECT_THAT(faults_in(sim::rail_optimised(shape)), IsEmpty());
}

TEST(Cabling, IsQuietAboutDevicesThatAreNotAlike) {
  sim::Cabling cabling = sim::rail_optimised(kThreeLevels);
  cabling.ports.push_back({"login1 mlx5_0", "leaf0-2", "4xEDR"});
  cabling.ports.push_back({"manager mlx5_0", "spine0-0"});
  cabling.ports.push_back({"store1 mlx5_0", "small", "4xHDR"});
  cabling.uplinks.push_back({"small", "spine1-0", "4xHDR"});
  for (int rail = 0; rail < 4; ++rail) {
    cabling.port(5, rail)->description = cat(sim::node_name(5), " mlx5_", rail + 10);
    cabling.port(9, rail)->description = "MT4129 ConnectX7   Mellanox Technologies";
  }
  EXPECT_THAT(faults_in(cabling), IsEmpty());
}

TEST(Cabling, NamesEachPlantedFaultAndNothingElse) {
  std::mt19937 random(5);
  for (int round = 0; round < 20; ++round) {
    const int host = random() % 32;
    const int rail = random() % 4;
    const std::string name = sim::node_name(host);
    const sim::Cabling healthy = sim::rail_optimised(kThreeLevels);
    const std::size_t link = random() % healthy.uplinks.size();

    sim::Cabling cabling = healthy;
    std::swap(cabling.port(host, rail)->leaf, cabling.port(host, (rail + 1) % 4)->leaf);
    EXPECT_THAT(summary_of(faults_in(cabling)), ElementsAre("cable-misplaced warning " + name));
    cabling = healthy;
    cabling.port(host, rail)->leaf = cabling.port((host + 4) % 32, rail)->leaf;
    EXPECT_THAT(summary_of(faults_in(cabling)), ElementsAre("cable-misplaced warning " + name));
    cabling = healthy;
    cabling.port(host, rail)->rate = "2xNDR";
    EXPECT_THAT(summary_of(faults_in(cabling)), ElementsAre("cable-slow warning " + name));
    cabling = healthy;
    for (int lost = 0; lost < 3; ++lost) {
      cabling.ports.erase(cabling.port(host, (rail + lost) % 4));
      EXPECT_THAT(summary_of(faults_in(cabling)), ElementsAre("cable-missing warning " + name));
    }

    const std::string below = healthy.uplinks[link].lower;
    cabling = healthy;
    cabling.uplinks[link].rate = "4xHDR";
    EXPECT_THAT(summary_of(faults_in(cabling)), ElementsAre("cable-slow warning " + below));
    cabling.uplinks.erase(cabling.uplinks.begin() + link);
    EXPECT_THAT(summary_of(faults_in(cabling)), ElementsAre("cable-missing warning " + below));
  }
}

TEST(Cabling, SaysWhatIsWrong) {
  sim::Cabling cabling = sim::rail_optimised();
  cabling.port(3, 1)->leaf = "leaf0-2";
  cabling.ports.erase(cabling.port(20, 7));
  cabling.uplinks.erase(cabling.uplinks.begin());
  const Findings findings = faults_in(cabling);
  EXPECT_THAT(said(findings, "cable-misplaced"),
              HasSubstr("has mlx5_1 on leaf0-2, where 15 of its neighbours have it on leaf0-1"));
  EXPECT_THAT(said(findings, "cable-missing"),
              HasSubstr("63 hosts like it have 8. It lacks mlx5_7"));
  EXPECT_THAT(said(findings, "cable-missing"), HasSubstr("have 16. It lacks 1 to spine0-0"));
  EXPECT_THAT(summary_of(findings), Contains("cable-missing note leaf0-0"));
  // A job elsewhere is not told.
  EXPECT_THAT(check_cabling(scanned(cabling), std::vector{sim::node_name(40)}).switches, IsEmpty());
}

std::optional<UplinkLimit> limit_of(const Network& network, const std::vector<std::string>& order,
                                    Traffic traffic) {
  return rate_uplinks(network, ports_of(network, order), traffic);
}

double allowed(const Network& network, const std::vector<std::string>& order, Traffic traffic) {
  return limit_of(network, order, traffic).value().per_host.gb_per_s;
}

TEST(Uplinks, LimitARingByHowOftenItLeavesALeaf) {
  // Each leaf has 16 hosts and four uplinks of 50 GB/s.
  const Network network = scanned(sim::rail_optimised({.links_per_spine = 1}));
  EXPECT_DOUBLE_EQ(allowed(network, sim::node_names(64), Traffic::ring), 8 * 200);
  std::vector<std::string> worst;
  for (int at = 0; at < 64; ++at) worst.push_back(sim::node_name(at % 4 * 16 + at / 4));
  EXPECT_DOUBLE_EQ(allowed(network, worst, Traffic::ring), 8 * 200 / 16.0);
  EXPECT_FALSE(limit_of(network, sim::node_names(16), Traffic::ring));
  EXPECT_EQ(line_rate(network.hosts.front()), Bandwidth{400});
}

TEST(Uplinks, LimitAllToAllByThePartThatLeavesALeaf) {
  sim::Cabling cabling = sim::rail_optimised({.links_per_spine = 1});
  const std::vector<std::string> names = sim::node_names(64);
  // Of a leaf's two hosts' worth of data, it keeps what goes to the 15 other ports on it.
  EXPECT_NEAR(allowed(scanned(cabling), names, Traffic::all_to_all),
              200 / (2 * (1 - 15.0 / (63 * 8))), 1e-9);
  EXPECT_NEAR(allowed(scanned(cabling), names, Traffic::all_to_all_on_rails), 200 / (2 * 48.0 / 63),
              1e-9);
  EXPECT_FALSE(limit_of(scanned(cabling), sim::node_names(16), Traffic::all_to_all_on_rails));

  cabling.uplinks.pop_back();
  const UplinkLimit limit = limit_of(scanned(cabling), names, Traffic::all_to_all).value();
  EXPECT_EQ(limit.limited_by, "leaf3-7");
  EXPECT_EQ(limit.capacity, Bandwidth{150});
}

TEST(Uplinks, NameTheSpinesOfAPod) {
  const UplinkLimit limit =
      limit_of(scanned(sim::rail_optimised(kThreeLevels)), sim::node_names(32), Traffic::ring)
          .value();
  EXPECT_EQ(limit.limited_by, "spine0-0, spine0-1");
  EXPECT_EQ(limit.per_host, Bandwidth{200});
}

TEST(Uplinks, AreNotRatedWithoutSpeeds) {
  const Network tree = read_network(sim::three_level_conf(32, 4, 2), "");
  EXPECT_FALSE(limit_of(tree, sim::node_names(32), Traffic::ring));
  EXPECT_FALSE(line_rate(tree.hosts.front()));
  sim::Cabling cabling = sim::rail_optimised();
  for (sim::Cabling::Uplink& link : cabling.uplinks) link.rate = "4x???";
  EXPECT_FALSE(limit_of(scanned(cabling), sim::node_names(64), Traffic::ring));
}

}  // namespace
}  // namespace xtopo
