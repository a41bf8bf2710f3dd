// Every pair of ranks in a job that has set up has a route, however the job's hosts are degraded.
#include "exchange/jobs.hpp"
#include "support/sim_faults.hpp"
#include "support/testing.hpp"

namespace xtopo {
namespace {

/// The name of the NIC to which `rank` gives this number. Like names are on one rail.
std::string nic_name(const std::vector<Joined>& all, Rank rank, std::optional<Dev> nic) {
  const Communicator& job = all[number(rank)].job.value();
  return job.paths().machine().nics[job.nic_of(rank, nic.value())].name.value();
}

/// Checks that both ends agree on the route, and that it names NICs and relays that exist.
void check_route(const std::vector<Joined>& all, Rank from, Rank to, std::size_t channel,
                 bool keeps_rails) {
  const Communicator& sender = all[number(from)].job.value();
  const auto domain_of = [&](Rank rank) { return sender.whereabouts(rank).domain; };
  const Route out = sender.route(from, to, channel);
  const Route in = all[number(to)].job.value().route(from, to, channel);
  ASSERT_EQ(out.transport == Route::Transport::net, domain_of(from) != domain_of(to));
  if (out.transport != Route::Transport::net) return;
  EXPECT_EQ(std::tie(out.receive_nic, out.receive_relay, out.receive_relay_nic),
            std::tie(in.receive_nic, in.receive_relay, in.receive_relay_nic));
  const Rank last_sender = out.relay.value_or(from);
  const Rank first_receiver = in.receive_relay.value_or(to);
  EXPECT_EQ(domain_of(last_sender), domain_of(from));
  EXPECT_EQ(domain_of(first_receiver), domain_of(to));
  const std::string leaves = nic_name(all, last_sender, out.relay ? out.relay_nic : out.send_nic);
  const std::string enters =
      nic_name(all, first_receiver, in.receive_relay ? in.receive_relay_nic : in.receive_nic);
  EXPECT_TRUE(!keeps_rails || leaves == enters) << leaves << " sends to " << enters;
}

/// Sets up the job, checks every route, and returns rank 0's view.
Communicator with_every_route(const Processes& processes, const std::string& cross_nic) {
  const std::vector<Joined> all = launch(with(processes, "NCCL_CROSS_NIC", cross_nic));
  const Communicator job = agreed(all);
  for (int from = 0; from < job.summary().ranks; ++from) {
    for (int to = 0; to < job.summary().ranks; ++to) {
      SCOPED_TRACE(cat("from rank ", from, " to rank ", to));
      for (const std::size_t channel : {0, 1, 5})
        check_route(all, Rank{from}, Rank{to}, channel, cross_nic == "0");
    }
  }
  return job;
}

sim::Host tray_of_pod(int pod) {
  sim::Host tray = sim::mi455x_tray();
  tray.vpod_id = pod;
  return tray;
}

TEST(RoutesOfAPod, UseAnotherRailOfBothTraysIfOneLacksANic) {
  sim::Host lacking = tray_of_pod(1);
  lacking.nics.erase(lacking.nics.begin() + 2);
  const Communicator job =
      with_every_route(job_of({lacking, tray_of_pod(1), tray_of_pod(2), tray_of_pod(2)}), "0");
  ASSERT_EQ(job.summary().domains, 2);
  const Route route = job.route(Rank{0}, Rank{10}, 0);
  EXPECT_NE(route.receive_nic, Dev{2});
  EXPECT_FALSE(route.relay || route.receive_relay);
}

TEST(RoutesOfAPod, GoThroughAnotherTrayIfOneHasNoNic) {
  sim::Host bare = tray_of_pod(1);
  bare.nics.clear();
  const Communicator job = with_every_route(job_of({bare, tray_of_pod(1), tray_of_pod(2)}), "0");
  const Route out = job.route(Rank{0}, Rank{8}, 0);
  EXPECT_EQ(out.send_nic, std::nullopt);
  EXPECT_EQ(job.whereabouts(out.relay.value()).host, 1);
  const Route in = job.route(Rank{8}, Rank{0}, 0);
  EXPECT_EQ(in.receive_nic, std::nullopt);
  EXPECT_EQ(job.whereabouts(in.receive_relay.value()).host, 1);
}

TEST(RoutesOfAHost, GoThroughTheRankThatSeesTheReceiversRail) {
  // Each rank sees its own NIC and the next one, so ranks 0 and 6 share no rail.
  Processes processes = job_of({sim::mesh_node(4), sim::mesh_node(4)});
  for (sim::Process& process : processes)
    process.options.settings = {
        {"NCCL_IB_HCA", cat("mlx5_", process.device, ",mlx5_", (process.device + 1) % 4), ""}};
  const Route route = with_every_route(processes, "0").route(Rank{0}, Rank{6}, 0);
  // The receiver's nearest NIC is on rail 2, which is rank 1's second and rank 2's first.
  EXPECT_EQ(route.send_nic, std::nullopt);
  EXPECT_THAT(std::pair(route.relay.value(), route.relay_nic.value()),
              testing::AnyOf(std::pair(Rank{1}, Dev{1}), std::pair(Rank{2}, Dev{0})));
}

/// Gives the host up to three faults. The first NIC stays, so that the job has a common rail.
sim::Host degraded(sim::Host host, std::mt19937& random) {
  const sim::Nic first = host.nics.front();
  for (auto faults = random() % 4; faults > 0; --faults) add_random_fault(host, random);
  if (host.nics.front().name != first.name) host.nics.insert(host.nics.begin(), first);
  return host;
}

class RoutesOfADegradedJob : public testing::TestWithParam<int> {};

TEST_P(RoutesOfADegradedJob, JoinEveryPair) {
  std::mt19937 random(GetParam());
  const bool has_pods = GetParam() % 2 == 0;
  Processes processes;
  for (int domain = 1, domains = 2 + static_cast<int>(random() % 2); domain <= domains; ++domain) {
    add_host(processes, degraded(has_pods ? tray_of_pod(domain) : sim::mesh_node(4), random));
    if (!has_pods) continue;
    // A pod's second tray may lack any of its NICs, or all of them.
    sim::Host tray = tray_of_pod(domain);
    std::erase_if(tray.nics, [&](const sim::Nic& /*nic*/) { return random() % 2 == 0; });
    add_host(processes, tray, 1 + static_cast<int>(random() % 4));
  }
  processes = with(processes, "NCCL_PXN_DISABLE", cat(random() % 2));
  for (const char* cross_nic : {"0", "2"}) with_every_route(processes, cross_nic);
}

INSTANTIATE_TEST_SUITE_P(Seeds, RoutesOfADegradedJob, testing::Range(0, 16));

}  // namespace
}  // namespace xtopo
