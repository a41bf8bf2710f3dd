#include "topo/endpoint.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "topo/tree.hpp"

namespace xtopo {
namespace {

std::optional<PciAddress> slot_of(const Machine& machine, const Nic& nic) {
  const std::optional<PciAddress> address = address_of(machine, nic);
  return address ? std::optional(address->with_function(0)) : std::nullopt;
}

const Nic& first_port_of_adapter(const Machine& machine, const Nic& nic) {
  if (!nic.guid) return nic;
  return *std::ranges::find_if(machine.nics, [&](const Nic& other) {
    return other.guid == nic.guid && other.parent.cpu == nic.parent.cpu &&
           slot_of(machine, other) == slot_of(machine, nic);
  });
}

/// Dev numbers shift when a port is down, and bus numbers between firmware releases. Names are the
/// same on like hosts, unless they end in a MAC or GUID.
std::string portable_name(const Machine& machine, const Nic& nic) {
  constexpr std::size_t kMacDigits = 12;
  const std::string name = nic.name.value_or("");
  const bool is_portable =
      !name.empty() && name.size() - name.find_last_not_of("0123456789abcdef") <= kMacDigits;
  const std::optional<PciAddress> address = address_of(machine, nic);
  return is_portable ? name : address ? to_string(*address) : cat(nic.dev.value_or(Dev{}));
}

}  // namespace

ByNic<Endpoint> endpoints_of(const Machine& machine) {
  const ByCpu<int> hosts = host_numbers(machine);
  ByNic<Endpoint> endpoints;
  endpoints.reserve(machine.nics.size());
  for (const Nic& nic : machine.nics) {
    const std::string rail = nic.rail ? cat("rail ", *nic.rail)
                                      : portable_name(machine, first_port_of_adapter(machine, nic));
    endpoints.push_back({hosts[nic.parent.cpu], endpoints.next_index(), hash_text(rail),
                         nic.plane.value_or(nic.port.value_or(0))});
  }
  return endpoints;
}

RailTag rail_tag(const Endpoint& endpoint) {
  const std::uint64_t hash = hash_text(cat(endpoint.rail, ':', endpoint.plane));
  return hash ^ hash >> 16 ^ hash >> 32 ^ hash >> 48;
}

}  // namespace xtopo
