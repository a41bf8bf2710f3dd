// The override that gives a virtual machine its host's layout.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "xtopo/machine.hpp"
#include "xtopo/settings.hpp"

namespace xtopo {

/// What a guest has of its host, and the guest's names for it.
struct AddressMap {
  std::map<PciAddress, PciAddress> devices = {};  ///< If empty, every device, at its own address.
  std::map<int, int> numa_nodes = {};
};

/// Parses lines of "HOST GUEST", each two addresses or such as "numa1 numa0". Throws Error if a
/// line is malformed or repeats an address, or if the map is empty.
AddressMap read_address_map(std::string_view text, const std::string& file);

/// Adds each device that `map` leaves out but that `file` has at its host address, which the guest
/// is then taken to keep.
AddressMap with_listed_devices(AddressMap map, const Machine& host, const Machine& file);

/// The host with its GPUs and NICs at their guest addresses. Applying a correct skeleton to this
/// machine changes nothing.
Machine with_guest_addresses(const Machine& host, const AddressMap& map);

/// The host's NUMA nodes, switches and link speeds, and a bare `<pci>` for each GPU and NIC; the
/// guest fills in the rest. A guest that has only some of the GPUs numbers their NUMA nodes from 0,
/// unless the map gives the numbers.
Machine skeleton_of(const Machine& host, const AddressMap& map = {}, const Settings& settings = {});

}  // namespace xtopo
