// What holds for any job of faulty hosts: the rules of "Between hosts" in docs/planning.md.
#include <algorithm>
#include <random>

#include "exchange/jobs.hpp"
#include "job/job.hpp"
#include "support/sim_faults.hpp"
#include "support/testing.hpp"
#include "xtopo/judge.hpp"

namespace xtopo {
namespace {

using SimHosts = std::vector<sim::Host>;

PlannedJob plan_of(const SimHosts& sims, int cross_nic = 2) {
  std::vector<Survey> hosts;
  for (const sim::Host& sim : sims)
    hosts.push_back(
        {settings_of({"NCCL_CROSS_NIC=" + std::to_string(cross_nic)}), machine_of(sim)});
  return plan_job(make_job(std::move(hosts)));
}

double rating_of(const SimHosts& hosts, int cross_nic = 2) {
  return plan_of(hosts, cross_nic).rating.bandwidth.gb_per_s;
}

/// What the weakest host delivers in a job of its like.
double weakest_of(const SimHosts& hosts) {
  double weakest = 1e9;
  for (const sim::Host& host : hosts) {
    weakest = std::min(weakest, plan_like_hosts(machine_of(host), {}, 2).rating.bandwidth.gb_per_s);
  }
  return weakest;
}

class FaultyFleet : public ::testing::TestWithParam<unsigned> {
 protected:
  FaultyFleet() : random_(GetParam()), hosts_(2 + GetParam() * 7 % 19, sim::mesh_node()) {
    for (sim::Host& host : hosts_) add_random_fault(host, random_);
  }

  std::mt19937 random_;
  SimHosts hosts_;
};

TEST_P(FaultyFleet, RatesTheSameInAnyOrder) {
  const double rating = rating_of(hosts_);
  std::ranges::reverse(hosts_);
  EXPECT_EQ(rating_of(hosts_), rating);
  std::ranges::shuffle(hosts_, random_);
  EXPECT_EQ(rating_of(hosts_), rating);
}

TEST_P(FaultyFleet, NearlyReachesItsWeakestHostAndNeverPassesItsBound) {
  const double weakest = weakest_of(hosts_);
  const PlannedJob planned = plan_of(hosts_);
  EXPECT_GE(planned.rating.bandwidth.gb_per_s, 0.85 * weakest);
  EXPECT_LE(planned.rating.bandwidth.gb_per_s, planned.bound.gb_per_s + 1e-6);
  EXPECT_GE(rating_of(hosts_, 1), 0.95 * weakest);
}

TEST_P(FaultyFleet, LosesNothingToBetterHardware) {
  const double before = rating_of(hosts_);
  SimHosts worse = hosts_;
  add_random_fault(worse.front(), random_);
  EXPECT_GE(before, 0.98 * rating_of(worse));
  hosts_.back() = sim::mesh_node();
  EXPECT_GE(rating_of(hosts_), 0.98 * before);
}

INSTANTIATE_TEST_SUITE_P(Seeds, FaultyFleet, ::testing::Range(0U, 12U));

/// Takes away one NIC, or cuts its speed to a half or a quarter.
void harm_a_nic(sim::Host& host, std::mt19937& random) {
  const auto nic = host.nics.begin() + static_cast<std::ptrdiff_t>(random() % host.nics.size());
  if (random() % 3 == 0 && host.nics.size() > 1) {
    host.nics.erase(nic);
  } else {
    nic->gigabits /= random() % 2 == 0 ? 2 : 4;
  }
}

class SmallFleet : public ::testing::TestWithParam<unsigned> {};

TEST_P(SmallFleet, GainsNothingFromASlowerOrMissingNic) {
  std::mt19937 random(GetParam());
  SimHosts hosts(2 + GetParam() % 3, sim::mesh_node(3 + static_cast<int>(random() % 2)));
  for (sim::Host& host : hosts) {
    if (random() % 2 == 0) add_random_fault(host, random);
    host.peer_memory = random() % 4 != 0;
  }
  SimHosts worse = hosts;
  harm_a_nic(worse[random() % worse.size()], random);
  for (const int cross_nic : {0, 1, 2}) {
    // A plan counts as the best possible within 1%, so two equally good plans can differ by that.
    EXPECT_PRED2(is_near, Bandwidth{rating_of(hosts, cross_nic)},
                 Bandwidth{rating_of(worse, cross_nic)})
        << "NCCL_CROSS_NIC=" << cross_nic;
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, SmallFleet, ::testing::Range(0U, 24U));

TEST(Fleets, ChangeRailForAGainOfLessThanATenth) {
  // On their rails these deliver a little less. With a NIC missing as well, they must cross.
  SimHosts hosts(8, sim::mesh_node());
  for (std::size_t peer = 1; peer < 8; ++peer) hosts[peer].links.erase({0, peer});
  EXPECT_NEAR(rating_of(hosts), 336, 1e-6);
  hosts[0].nics.pop_back();
  EXPECT_NEAR(rating_of(hosts), 336, 1e-6);
}

TEST(Fleets, PlanForTheRailsThatAllHostsHave) {
  // The second host's own rings use rail 2, which the first host lacks.
  SimHosts hosts(2, sim::mesh_node(5));
  hosts[0].nics.erase(hosts[0].nics.begin() + 2);
  hosts[1].links.erase({0, 1});
  hosts[1].links.erase({0, 3});
  const double rating = rating_of(hosts, 0);
  hosts[1].nics.erase(hosts[1].nics.begin() + 2);
  EXPECT_GE(rating, rating_of(hosts, 0) - 1e-6);
}

TEST(Fleets, ASlowNicIsNoWorseThanNone) {
  SimHosts slow(8, sim::mesh_node());
  SimHosts without = slow;
  for (int i = 0; i < 8; ++i) {
    slow[i].nics[i].gigabits = 100;
    without[i].nics.erase(without[i].nics.begin() + i);
  }
  EXPECT_NEAR(rating_of(without), 336, 1e-6);
  EXPECT_GE(rating_of(slow), 336 - 1e-6);
}

/// Trays that are in these virtual pods.
SimHosts trays_in(std::initializer_list<int> pods) {
  SimHosts trays;
  for (const int pod : pods) trays.emplace_back(sim::mi455x_tray()).vpod_id = pod;
  return trays;
}

TEST(Pods, AreRatedAlikeByTheLibraryAndTheCommand) {
  for (const auto& [trays, domains, gb_per_s] :
       {std::tuple(trays_in({1, 1, 1}), 1, 1800), std::tuple(trays_in({1, 2, 2, 1}), 2, 768),
        std::tuple(trays_in({1, 1, 2}), 2, 384)}) {
    Processes processes;
    for (const sim::Host& tray : trays) add_host(processes, tray);
    const Communicator job = agreed(launch(processes));
    EXPECT_EQ(job.summary().domains, domains);
    EXPECT_NEAR(job.summary().rings.gb_per_s, gb_per_s, 1e-6);
    EXPECT_NEAR(rating_of(trays), gb_per_s, 1e-6);
  }
}

TEST(Pods, AGpuOffTheFabricOrWithLessOfItIsAWarning) {
  const auto findings_with = [](const std::string& file, const std::string& text) {
    MemorySource files = sim::mi455x_tray().files();
    files.add_file(sim::pci_path(files, "0002:01:00.0") + "/ualink/" + file, text);
    return judge(make_job(Survey{.machine = discover(files, {})})).findings;
  };
  EXPECT_FALSE(has_warning(findings_with("accel_state", "active\n")));
  const Findings off = findings_with("accel_state", "error\n");
  EXPECT_THAT(said(off, "fabric-missing"), HasSubstr("0002:01:00.0"));
  const Findings slow = findings_with("bandwidth", "900000\n");
  EXPECT_THAT(said(slow, "fabric-slow"), HasSubstr("900 GB/s"));
  EXPECT_TRUE(has_warning(slow));
}

}  // namespace
}  // namespace xtopo
