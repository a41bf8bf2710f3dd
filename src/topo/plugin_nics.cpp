#include <algorithm>
#include <utility>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "topo/device_name.hpp"
#include "topo/finding_ids.hpp"
#include "topo/tree.hpp"

namespace xtopo {

Machine with_nics(Machine machine, const PluginNics& nics) {
  require_within(nics.size(), kMaxNics, "NICs", "the network plugin");
  if (machine.cpus.empty()) machine.cpus.emplace_back();
  const ByNic<Nic> own = std::exchange(machine.nics, {});
  for (const auto& [given, address] : nics) {
    Nic& nic = machine.nics.emplace_back(given);
    nic.dev = Dev{static_cast<int>(machine.nics.size() - 1)};
    nic.parent = {};
    if (nic.name) nic.name = printable(*nic.name);

    const auto pci = std::ranges::find(machine.pci, address, &PciDevice::address);
    const auto namesake = std::ranges::find(own, nic.name, &Nic::name);
    if (pci != machine.pci.end()) {
      nic.parent = below(machine, machine.pci.index_of(*pci));
    } else if (nic.name && namesake != own.end()) {
      nic.parent = namesake->parent;
    } else if (address) {
      machine.findings.push_back({"nic-unplaced", Severity::warning, name_of(machine, nic),
                                  cat("the machine has no PCI device at ", *address,
                                      ", so it hangs under the first NUMA node"),
                                  "check the PCI path that the network plugin gives"});
    }
  }
  return machine;
}

}  // namespace xtopo
