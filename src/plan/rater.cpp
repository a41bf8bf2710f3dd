#include "plan/rater.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "graph/figures.hpp"
#include "topo/device_name.hpp"

namespace xtopo {

Path path_of(const Paths& paths, const Hop& hop) {
  if (const NicIndex* const nic = std::get_if<NicIndex>(&hop.from))
    return paths.nic_to_gpu(*nic, std::get<GpuIndex>(hop.to));
  if (const NicIndex* const nic = std::get_if<NicIndex>(&hop.to))
    return paths.gpu_to_nic(std::get<GpuIndex>(hop.from), *nic);
  return paths.gpu_to_gpu(std::get<GpuIndex>(hop.from), std::get<GpuIndex>(hop.to));
}

std::string name_of(const Machine& machine, const Hop& hop) {
  const auto name = [&](auto index) { return device_name(machine, index); };
  return cat(std::visit(name, hop.from), " to ", std::visit(name, hop.to));
}

void add_ring_hops(const Channel& ring, std::vector<Hop>& hops) {
  for (std::size_t i = 1; i < ring.gpus.size(); ++i)
    hops.push_back({ring.gpus[i - 1], ring.gpus[i]});
  if (ring.entry) {
    hops.push_back({*ring.entry, ring.gpus.front()});
    hops.push_back({ring.gpus.back(), ring.exit.value()});
  } else {
    hops.push_back({ring.gpus.back(), ring.gpus.front()});
  }
}

Rating rate(const Paths& paths, std::span<const Hop> hops, std::size_t channels) {
  const ByLink<Link>& links = paths.graph().links;
  ByLink<double> load(links.size());
  Rating rating;
  for (const Hop& hop : hops) {
    const Path path = path_of(paths, hop);
    for (const LinkId link : path.links) load[link] += hop.share;
    if (std::holds_alternative<NicIndex>(hop.from) || std::holds_alternative<NicIndex>(hop.to)) {
      rating.to_nics = std::max(rating.to_nics.value_or(PathClass::loc), path.path_class);
    } else {
      rating.between_gpus = std::max(rating.between_gpus, path.path_class);
    }
  }

  rating.bandwidth = kSiblingBandwidth;  // If no wire is crossed.
  for (const LinkId link : links.indices()) {
    if (load[link] == 0) continue;
    const Bandwidth allowed{links[link].capacity.gb_per_s * static_cast<double>(channels) /
                            load[link]};
    if (rating.bottleneck && allowed >= rating.bandwidth) continue;
    rating.bandwidth = allowed;
    rating.bottleneck = link;
  }
  if (rating.between_gpus == PathClass::dis || rating.to_nics == PathClass::dis)
    rating.bandwidth = {0};
  return rating;
}

Rating rate_rings(const Paths& paths, std::span<const Channel> rings) {
  if (rings.empty()) throw Error("rate_rings", "there is no ring to rate");
  std::vector<Hop> hops;
  for (const Channel& ring : rings) {
    if (const std::optional<std::string> fault = channel_fault(paths, ring))
      throw Error(cat("ring ", &ring - rings.data()), *fault);
    add_ring_hops(ring, hops);
  }
  return rate(paths, hops, rings.size());
}

std::optional<std::string> channel_fault(const Paths& paths, const Channel& channel) {
  const Machine& machine = paths.machine();
  ByGpu<bool> seen(machine.gpus.size());
  for (const GpuIndex gpu : channel.gpus) {
    if (gpu >= seen.next_index()) return "it has a GPU that the machine does not";
    if (seen[gpu]) return cat("it visits ", device_name(machine, gpu), " twice");
    seen[gpu] = true;
  }
  for (const GpuIndex gpu : seen.indices()) {
    if (!seen[gpu]) return cat("it leaves out ", device_name(machine, gpu));
  }
  if (channel.gpus.empty()) return "it has no GPU";
  if (channel.entry.has_value() != channel.exit.has_value()) return "it has a NIC at only one end";
  if (std::max(channel.entry, channel.exit) >= machine.nics.next_index())
    return "it has a NIC that the machine does not";
  return {};
}

}  // namespace xtopo
