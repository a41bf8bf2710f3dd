#include "plan/search_space.hpp"

#include <algorithm>
#include <bitset>

#include "base/text.hpp"
#include "topo/device_name.hpp"
#include "topo/tree.hpp"

namespace xtopo {
namespace {

std::vector<PathClass> classes(std::size_t rows, std::size_t columns, PathClass worst,
                               auto class_of) {
  std::bitset<16> seen;
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t column = 0; column < columns; ++column)
      seen.set(static_cast<std::size_t>(class_of(row, column)));
  }
  std::vector<PathClass> found;
  for (std::size_t i = 0; i <= static_cast<std::size_t>(worst); ++i) {
    if (seen[i]) found.push_back(static_cast<PathClass>(i));
  }
  return found;
}

PathClass class_that_covers(const HopTable& hops) {
  std::vector<PathClass> by_gpu(hops.gpus().size(), PathClass::dis);
  std::vector<PathClass> by_nic(hops.nics().size(), PathClass::dis);
  for (std::size_t gpu = 0; gpu < by_gpu.size(); ++gpu) {
    for (std::size_t nic = 0; nic < by_nic.size(); ++nic) {
      by_gpu[gpu] = std::min(by_gpu[gpu], hops.exit(gpu, nic).path_class);
      by_nic[nic] = std::min(by_nic[nic], hops.exit(gpu, nic).path_class);
    }
  }
  return std::min(std::ranges::max(by_gpu), std::ranges::max(by_nic));
}

[[noreturn]] void explain_no_ring(const Paths& paths, const HopTable& hops) {
  const Machine& machine = paths.machine();
  const auto name = [&](std::size_t gpu) {
    return name_of(machine, machine.gpus[hops.gpus()[gpu].front()]);
  };
  for (std::size_t gpu = 1; gpu < hops.gpus().size(); ++gpu) {
    if (std::max(hops.between(0, gpu).path_class, hops.between(gpu, 0).path_class) >
        PathClass::sys) {
      throw Error(name(gpu), cat("there is no ring: it is cut off from ", name(0),
                                 ", which is on another host and shares no fabric with it"));
    }
  }
  if (paths.settings().cross_nic == 0 && !machine.nics.empty() &&
      !machine.nics.front().users.empty())
    throw Error(cite(paths.settings(), "NCCL_CROSS_NIC"),
                "there is no ring: it needs a NIC that both its first and its last rank have");
  throw Error(name_of(machine, machine.nics[NicIndex{}]),
              "there is no ring: it is cut off from the GPUs, as all the NICs are");
}

}  // namespace

std::vector<PathClass> classes_between_gpus(const HopTable& hops, PathClass worst) {
  if (hops.gpus().size() == 1) return {PathClass::loc};
  return classes(hops.gpus().size(), hops.gpus().size(), worst,
                 [&](auto from, auto to) { return hops.between(from, to).path_class; });
}

std::vector<PathClass> classes_to_nics(const HopTable& hops, PathClass worst) {
  if (hops.nics().empty()) return {PathClass::loc};
  return classes(hops.gpus().size(), hops.nics().size(), worst, [&](auto gpu, auto nic) {
    const auto [better, worse] =
        std::minmax({hops.exit(gpu, nic).path_class, hops.entry(nic, gpu).path_class});
    return worse == PathClass::dis ? better : worse;
  });
}

SearchSpace find_search_space(const Paths& paths, const HopTable& hops, solve::Budget& budget) {
  SearchSpace space;
  space.limits.one_rail = paths.settings().cross_nic == 0;
  const auto has_ring = [&](PathClass between_gpus, PathClass to_nics) {
    space.limits.between_gpus = between_gpus;
    space.limits.to_nics = to_nics;
    space.problem = make_problem(paths.graph(), hops, space.limits);
    solve::TourFinder::Result found = any_tour(space.problem, budget);
    space.certain = space.certain && (found.exact || !found.tour.empty());
    space.tour = std::move(found.tour);
    return !space.tour.empty();
  };

  std::vector<PathClass> to_nics = classes_to_nics(hops, PathClass::sys);
  if (!hops.nics().empty())
    std::erase_if(to_nics,
                  [least = class_that_covers(hops)](PathClass to_nic) { return to_nic < least; });
  const auto loosen_nics = [&](PathClass between_gpus) {
    return std::ranges::any_of(to_nics,
                               [&](PathClass to_nic) { return has_ring(between_gpus, to_nic); });
  };
  for (const PathClass between_gpus : classes_between_gpus(hops, PathClass::sys)) {
    space.best_between_gpus = between_gpus;
    if (loosen_nics(between_gpus) &&
        (between_gpus != PathClass::nvb || loosen_nics(PathClass::sys)))
      return space;
  }
  explain_no_ring(paths, hops);
}

}  // namespace xtopo
