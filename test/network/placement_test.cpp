#include "network/network.hpp"

#include <bit>
#include <random>

#include "netfile/network_file.hpp"
#include "support/sim_network.hpp"
#include "support/testing.hpp"

namespace xtopo {
namespace {

using Names = std::vector<std::string>;

Names at_positions(const Names& names, const std::vector<int>& positions) {
  Names picked;
  for (const int position : positions) picked.push_back(names.at(position));
  return picked;
}

/// How often a closed ring passes from one run of `size` simulated hosts to another.
int changes_of_group(const Names& ring, int size) {
  const auto group = [&](std::size_t at) {
    return std::stoi(ring[at % ring.size()].substr(4)) / size;
  };
  int changes = 0;
  for (std::size_t at = 0; at < ring.size(); ++at) changes += group(at) != group(at + 1) ? 1 : 0;
  return changes;
}

TEST(FindHosts, ForgivesCaseAndADomainOnEitherSide) {
  const Network network =
      read_network("SwitchName=s Nodes=a,b.ib.org,c.x.org,c.y.org,10.0.0.1", "");
  Names found;
  for (const auto host : find_hosts(
           network, Names{"A.org", "b", "b.org", "c.y.org", "c", "10.0.0.2", "10.0.0.1", ""}))
    found.push_back(host ? network.hosts[*host].name : "-");
  EXPECT_THAT(found,
              ElementsAre("a", "b.ib.org", "b.ib.org", "c.y.org", "-", "-", "10.0.0.1", "-"));
}

TEST(OrderHosts, ChangesNothingWithoutANetwork) {
  const Names names = {"c", "a", "b"};
  EXPECT_THAT(order_hosts({}, names).order, ElementsAre(0, 1, 2));
  EXPECT_THAT(order_hosts({}, names).findings, IsEmpty());
  EXPECT_EQ(leaf_crossings({}, names), 0);
  EXPECT_THAT(order_hosts({}, {}).order, IsEmpty());
}

TEST(OrderHosts, PutsUnknownHostsLast) {
  const Network network = read_network("SwitchName=s Nodes=a,c\nSwitchName=t Nodes=b", "f.conf");
  const OrderedHosts ordered = order_hosts(network, Names{"x", "a", "b", "y", "c"});
  EXPECT_THAT(ordered.order, ElementsAre(1, 4, 2, 0, 3));
  EXPECT_THAT(said(ordered.findings, "host-unplaced"), HasSubstr("f.conf: x, y are not in"));
}

TEST(OrderHosts, EntersEachLeafAndSpineOfATreeOnce) {
  const Network network = read_network(sim::three_level_conf(240, 8, 5), "");
  Names names = sim::node_names(240);
  std::ranges::shuffle(names, std::mt19937(2));
  EXPECT_EQ(leaf_crossings(network, names), changes_of_group(names, 8));
  const Names ring = at_positions(names, order_hosts(network, names).order);
  EXPECT_EQ(leaf_crossings(network, ring), 30);
  EXPECT_EQ(changes_of_group(ring, 8), 30);
  EXPECT_EQ(changes_of_group(ring, 40), 6);
}

TEST(OrderHosts, IsNotUpsetByAMiscabledOrMissingPort) {
  std::mt19937 random(3);
  for (int round = 0; round < 40; ++round) {
    SCOPED_TRACE(round);
    sim::Cabling cabling = sim::rail_optimised(
        {.hosts = 32, .hosts_per_unit = 4, .rails = 4, .units_per_pod = 2, .cores = 2});
    cabling.ports[random() % cabling.ports.size()].leaf =
        cabling.ports[random() % cabling.ports.size()].leaf;
    cabling.ports.erase(cabling.ports.begin() + random() % cabling.ports.size());
    const Network network = read_network(cabling.ibnetdiscover(), "");
    Names names = sim::node_names(32);
    std::ranges::shuffle(names, random);
    const Names ring = at_positions(names, order_hosts(network, names).order);
    EXPECT_EQ(changes_of_group(ring, 4), 8);
    EXPECT_EQ(changes_of_group(ring, 8), 4);
    EXPECT_EQ(leaf_crossings(network, ring), 8);
  }
}

TEST(ChooseHosts, LeavesOutSlowHostsBeforeItSavesSwitches) {
  const Network network = read_network(sim::three_level_conf(8, 2, 2), "");
  Names names = sim::node_names(8);
  std::vector<Bandwidth> rates(8, {384});
  rates[1] = {340};
  EXPECT_THAT(choose_hosts(network, names, rates, 2), ElementsAre(2, 3));
  EXPECT_THAT(choose_hosts(network, names, rates, 4), ElementsAre(4, 5, 6, 7));
  EXPECT_THAT(choose_hosts({}, names, rates, 3), ElementsAre(0, 2, 3));
  names[0] = "stranger";
  EXPECT_THAT(choose_hosts(network, names, rates, 7), ElementsAre(2, 3, 4, 5, 6, 7, 0));
  EXPECT_THAT(error_from([&] { choose_hosts(network, names, rates, 9); }), HasSubstr("1 to 8"));
}

TEST(ChooseHosts, MatchesATrialOfEverySubset) {
  constexpr int kHosts = 14;
  const Names names = sim::node_names(kHosts);
  std::mt19937 random(4);
  for (int round = 0; round < 30; ++round) {
    const int per_leaf = 1 + random() % 4;
    const int per_spine = 1 + random() % 3;
    const Network network = read_network(sim::three_level_conf(kHosts, per_leaf, per_spine), "");
    std::vector<Bandwidth> rates;
    for (int host = 0; host < kHosts; ++host) rates.push_back({random() % 3 == 0 ? 100.0 : 200.0});

    // Less is better: the slowest host's rate, negated, and then the number of switches.
    const auto cost = [&](unsigned hosts) {
      double slowest = 1e9;
      unsigned leaves = 0;
      unsigned spines = 0;
      for (int host = 0; host < kHosts; ++host) {
        if ((hosts >> host & 1) == 0) continue;
        slowest = std::min(slowest, rates[host].gb_per_s);
        leaves |= 1U << host / per_leaf;
        spines |= 1U << host / per_leaf / per_spine;
      }
      const int above = std::popcount(spines) + (std::popcount(spines) > 1 ? 1 : 0);
      return std::pair(-slowest, std::popcount(leaves) + (std::popcount(leaves) > 1 ? above : 0));
    };
    std::vector<std::pair<double, int>> best(kHosts + 1);
    for (unsigned hosts = 1; hosts < 1U << kHosts; ++hosts)
      best[std::popcount(hosts)] = std::min(best[std::popcount(hosts)], cost(hosts));

    for (int count = 1; count <= kHosts; ++count) {
      unsigned chosen = 0;
      for (const int host : choose_hosts(network, names, rates, count)) chosen |= 1U << host;
      EXPECT_EQ(std::popcount(chosen), count);
      EXPECT_EQ(cost(chosen), best[count]) << "round " << round << ", " << count << " hosts";
    }
  }
}

}  // namespace
}  // namespace xtopo
