#include "plan/usable_nics.hpp"

#include <algorithm>
#include <map>

namespace xtopo {

std::vector<NicIndex> usable_nics(const Paths& paths) {
  const ByNic<Nic>& all = paths.machine().nics;
  std::vector<NicIndex> nics = all.indices().to_vector();
  std::map<LinkLayer, double> capacity;
  for (const Nic& nic : all) {
    if (nic.link_layer) capacity[*nic.link_layer] += speed_of(nic).value_or(Bandwidth{}).gb_per_s;
  }
  if (capacity.size() < 2) return nics;
  const LinkLayer best =
      std::ranges::max_element(capacity, {}, [](const auto& entry) { return entry.second; })->first;
  std::erase_if(nics, [&](NicIndex nic) { return all[nic].link_layer.value_or(best) != best; });
  return nics;
}

}  // namespace xtopo
