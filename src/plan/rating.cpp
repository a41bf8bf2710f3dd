// Validating and rating channels, on the paths of the real partitions. It shares nothing with the
// search, so it can judge the search's plans as well as other people's.
#include "plan/rating.hpp"

#include <algorithm>

#include "graph/figures.hpp"
#include "topo/text.hpp"

namespace xtopo {

void Tally::add(const Path& path, bool to_nic, double share) {
  for (const LinkId link : path.links) load_[link] += share;
  if (to_nic) {
    worst_.to_nics = std::max(worst_.to_nics.value_or(PathClass::loc), path.path_class);
  } else {
    worst_.between_gpus = std::max(worst_.between_gpus, path.path_class);
  }
}

void Tally::add_between(std::size_t from, std::size_t to) {
  add(paths_.gpu_to_gpu(from, to), false, 1);
}
void Tally::add_entry(std::size_t nic, std::size_t gpu, double share) {
  add(paths_.nic_to_gpu(nic, gpu), true, share);
}
void Tally::add_exit(std::size_t gpu, std::size_t nic, double share) {
  add(paths_.gpu_to_nic(gpu, nic), true, share);
}

Rating Tally::rating(std::size_t channels) const {
  Rating rating = worst_;
  rating.bandwidth = kSiblingBandwidth;  // If no wire is crossed.
  for (LinkId link = 0; link < load_.size(); ++link) {
    if (load_[link] == 0) continue;
    const Bandwidth allowed{paths_.graph().links[link].capacity.gb_per_s *
                            static_cast<double>(channels) / load_[link]};
    if (rating.bottleneck && allowed >= rating.bandwidth) continue;
    rating.bandwidth = allowed;
    rating.bottleneck = link;
  }
  if (rating.between_gpus == PathClass::dis || rating.to_nics == PathClass::dis)
    rating.bandwidth = {0};
  return rating;
}

Rating rate_rings(const Paths& paths, std::span<const Channel> rings) {
  Tally tally(paths);
  for (const Channel& ring : rings) {
    for (std::size_t i = 1; i < ring.gpus.size(); ++i)
      tally.add_between(ring.gpus[i - 1], ring.gpus[i]);
    if (ring.entry && ring.exit) {
      tally.add_entry(*ring.entry, ring.gpus.front());
      tally.add_exit(ring.gpus.back(), *ring.exit);
    } else {
      tally.add_between(ring.gpus.back(), ring.gpus.front());
    }
  }
  return tally.rating(rings.size());
}

std::optional<std::string> fault_in(const Paths& paths, const Channel& channel) {
  const Machine& machine = paths.machine();
  std::vector<bool> seen(machine.gpus.size());
  for (const std::size_t gpu : channel.gpus) {
    if (gpu >= seen.size()) return "it has a GPU that the machine does not";
    if (seen[gpu]) return cat("it visits gpu", machine.gpus[gpu].dev, " twice");
    seen[gpu] = true;
  }
  for (std::size_t gpu = 0; gpu < seen.size(); ++gpu) {
    if (!seen[gpu]) return cat("it leaves out gpu", machine.gpus[gpu].dev);
  }
  if (channel.gpus.empty()) return "it has no GPU";
  if (channel.entry.has_value() != channel.exit.has_value()) return "it has a NIC at only one end";
  if (std::max(channel.entry, channel.exit) >= machine.nics.size())
    return "it has a NIC that the machine does not";
  return {};
}

}  // namespace xtopo
