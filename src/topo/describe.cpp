#include "topo/description.hpp"
#include "topo/wiring.hpp"

namespace xtopo {

Machine describe(Machine machine, std::size_t gpu) {
  require_one_host(machine);
  spell_out_links(machine);
  Gpu own = machine.gpus.at(gpu);
  // A file gives a GPU's place in its pod only in the entries of its peers.
  for (const Gpu& peer : machine.gpus) {
    for (const PeerLink& link : peer.links) {
      if (link.over_fabric == true && link.fabric && link.target == alias_of(machine, own))
        own.driver.fabric = *link.fabric;
    }
  }
  machine.gpus = {std::move(own)};
  std::erase_if(machine.nics, [](const Nic& nic) { return !usable(nic); });
  machine.findings.clear();
  return machine;
}

}  // namespace xtopo
