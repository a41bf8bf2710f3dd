#include "topo/endpoint.hpp"

#include "base/text.hpp"
#include "topo/device_name.hpp"
#include "topo/tree.hpp"

namespace xtopo {
namespace {

/// Virtual functions are on the rail of the first port that shares their wire.
NicIndex first_on_wire(const Machine& machine, const Nic& nic) {
  if (!nic.physical_port) return machine.nics.index_of(nic);
  return machine.nics
      .find_if([&](const Nic& other) {
        return other.parent == nic.parent && other.physical_port == nic.physical_port;
      })
      .value();
}

/// Dev numbers shift when a port is down, and bus numbers between firmware releases. Names are the
/// same on like hosts, unless they end in a MAC or GUID.
std::string portable_name(const Machine& machine, const Nic& nic) {
  constexpr std::size_t kMacDigits = 12;
  const std::string name = nic.name.value_or("");
  const bool is_portable =
      !name.empty() && name.size() - name.find_last_not_of("0123456789abcdef") <= kMacDigits;
  const std::optional<PciAddress> address = address_of(machine, nic);
  if (is_portable) return port_name(machine, nic);
  return address ? cat(*address, ':', nic.port.value_or(0)) : cat(nic.dev.value_or(Dev{}));
}

}  // namespace

std::string rail_name(const Machine& machine, const Nic& nic) {
  return nic.rail ? cat("rail ", *nic.rail)
                  : portable_name(machine, machine.nics[first_on_wire(machine, nic)]);
}

ByNic<Endpoint> endpoints_of(const Machine& machine) {
  const ByCpu<int> hosts = host_numbers(machine);
  ByNic<Endpoint> endpoints;
  endpoints.reserve(machine.nics.size());
  for (const Nic& nic : machine.nics) {
    endpoints.push_back({hosts[nic.parent.cpu], endpoints.next_index(), nic.link_layer,
                         hash_text(rail_name(machine, nic)), nic.plane});
  }
  return endpoints;
}

}  // namespace xtopo
