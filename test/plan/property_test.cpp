// Seeded random machines: dead links, missing NICs, subsets, partitions and shuffled numbering.
#include <algorithm>
#include <random>

#include "support/testing.hpp"
#include "xtopo/plan.hpp"

namespace xtopo {
namespace {

Machine random_machine(std::mt19937& random, unsigned most_gpus) {
  const auto gpus = static_cast<int>(2 + random() % (most_gpus - 1));
  sim::Host host = sim::mesh_node(gpus, random() % 3 == 0 ? 2 : 1);
  const unsigned dead = random() % 4;
  for (auto& [pair, count] : host.links)
    count = random() % 4 < dead ? 0 : static_cast<int>(1 + random() % 3 / 2);
  host.nics.resize(1 + random() % gpus);
  host.nics.back().gigabits = random() % 2 == 0 ? 100 : 400;
  host.intel = random() % 2 == 0;
  Machine machine = machine_of(host);
  if (random() % 3 == 0)
    machine.gpus[static_cast<GpuIndex>(random() % machine.gpus.size())].rank.reset();
  return machine;
}

Machine renumbered(Machine machine, std::mt19937& random) {
  std::ranges::shuffle(machine.gpus, random);
  std::ranges::shuffle(machine.nics, random);
  for (const GpuIndex gpu : machine.gpus.indices()) machine.gpus[gpu].dev = static_cast<Dev>(gpu);
  for (const NicIndex nic : machine.nics.indices()) machine.nics[nic].dev = static_cast<Dev>(nic);
  return machine;
}

/// Every ring that keeps partitions together and uses no class worse than the plan does.
std::vector<Channel> all_rings(const Paths& paths, const Rating& limits) {
  std::vector<Partitions> order = physical_gpus(paths.machine());
  const std::size_t nics = paths.job().hosts > 1 ? paths.machine().nics.size() : 1;
  std::vector<Channel> rings;
  do {
    Channel ring;
    for (const auto& partitions : order)
      ring.gpus.insert(ring.gpus.end(), partitions.begin(), partitions.end());
    for (std::size_t ends = 0; ends < nics * nics; ++ends) {
      if (paths.job().hosts > 1)
        ring = {ring.gpus, static_cast<NicIndex>(ends / nics), static_cast<NicIndex>(ends % nics)};
      const Rating rating = rate_rings(paths, {&ring, 1});
      if (rating.between_gpus <= limits.between_gpus && rating.to_nics <= limits.to_nics)
        rings.push_back(ring);
    }
  } while (std::next_permutation(order.begin() + (paths.job().hosts > 1 ? 0 : 1), order.end()));
  return rings;
}

/// The best of every multiset of at most `room` more rings.
double brute_force(const Paths& paths, std::span<const Channel> rings, std::vector<Channel>& chosen,
                   int room) {
  double best = chosen.empty() ? 0 : rate_rings(paths, chosen).bandwidth.gb_per_s;
  for (std::size_t i = 0; room > 0 && i < rings.size(); ++i) {
    chosen.push_back(rings[i]);
    best = std::max(best, brute_force(paths, rings.subspan(i), chosen, room - 1));
    chosen.pop_back();
  }
  return best;
}

TEST(PlanProperties, PlansAreValidHonestAndBlindToNumbering) {
  int optimal = 0;
  constexpr int kSeeds = 150;
  for (int seed = 0; seed < kSeeds; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const Machine machine = random_machine(random, 8);
    const Job job{1 + seed % 2};
    const Paths paths(machine, {}, job);
    const Plan plan = make_plan(paths);
    for (const Channel& ring : plan.rings) {
      const std::vector<GpuIndex> all = paths.machine().gpus.indices().to_vector();
      EXPECT_TRUE(std::ranges::is_permutation(ring.gpus, all));
    }
    EXPECT_LE(plan.rings.size(), 32U);
    EXPECT_EQ(plan.optimal, plan.findings.empty()) << ::testing::PrintToString(plan.findings);
    EXPECT_EQ(rate_rings(paths, plan.odd_rings).bandwidth, plan.ring_rating.bandwidth);
    EXPECT_EQ(make_plan(paths).rings, plan.rings);
    EXPECT_EQ(make_plan(Paths(renumbered(machine, random), {}, job)).ring_rating.bandwidth,
              plan.ring_rating.bandwidth);
    optimal += plan.optimal ? 1 : 0;
  }
  EXPECT_GE(optimal, kSeeds * 9 / 10);
}

TEST(PlanProperties, NeitherBoundNorPlanIsBelowBruteForce) {
  for (int seed = 0; seed < 120; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const Job job{1 + seed % 2};
    const Paths paths(random_machine(random, job.hosts == 1 ? 5 : 4), {}, job);
    const Plan plan = make_plan(paths);
    const std::vector<Channel> rings = all_rings(paths, plan.ring_rating);
    std::vector<Channel> chosen;
    const double best = brute_force(paths, rings, chosen,
                                    rings.size() <= 6    ? 8
                                    : rings.size() <= 24 ? 3
                                                         : 2);
    EXPECT_GE(plan.bound.bandwidth.gb_per_s, best - 1e-6);
    EXPECT_GE(plan.ring_rating.bandwidth.gb_per_s, 0.99 * best);
  }
}

}  // namespace
}  // namespace xtopo
