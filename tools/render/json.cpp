#include "render/json.hpp"

#include <cassert>

#include "base/text.hpp"
#include "render/style.hpp"
#include "topo/finding_ids.hpp"
#include "topo/tree.hpp"

namespace xtopo {
namespace {

/// The GPU, partitions or ports at a PCI device.
std::vector<DeviceName> names_at(const Machine& machine, PciLocation location) {
  const auto is_there = [&](std::optional<PciIndex> pci) {
    return pci && machine.pci[*pci].address == location.address &&
           location_of(machine, *pci) == location;
  };
  std::vector<DeviceName> names;
  for (const GpuIndex gpu : machine.gpus.indices()) {
    if (is_there(machine.gpus[gpu].pci)) names.push_back(device_name(machine, gpu));
  }
  for (const NicIndex nic : machine.nics.indices()) {
    if (is_there(machine.nics[nic].parent.pci)) names.push_back(device_name(machine, nic));
  }
  return names;
}

Json devices_json(const Finding& finding, const Machine& machine) {
  Json list = Json::array();
  for (const PciLocation& device : finding.devices) {
    const std::vector<DeviceName> names = names_at(machine, device);
    if (names.empty()) list.push_back(device.address);
    for (const DeviceName& name : names) list.push_back(to_string(name));
  }
  return list;
}

/// A link joins physical devices, so a partitioned GPU is named by a range such as "gpu8-15".
Json links_json(const Finding& finding, const Machine& machine) {
  const auto end_at = [&](PciLocation device) {
    const std::vector<DeviceName> names = names_at(machine, device);
    return names.empty() ? to_string(device.address) : to_string(names);
  };
  return transformed(finding.links, [&](const auto& ends) { return transformed(ends, end_at); });
}

}  // namespace

Json findings_json(const Findings& findings, const Machine& machine) {
  Json list = Json::array();
  for (const Finding& finding : findings) {
    assert(fits_its_kind(finding));
    list.push_back({{"id", finding.id},
                    {"severity", to_string(finding.severity)},
                    {"message", finding.message},
                    {"fix", finding.fix},
                    {"where", finding.where},
                    {"hosts", finding.hosts},
                    {"lost_gb_per_s", finding.lost},
                    {"devices", devices_json(finding, machine)},
                    {"links", links_json(finding, machine)}});
  }
  return list;
}

std::string report_text(Json report) {
  Json json = {{"version", XTOPO_VERSION}};
  for (auto& [key, value] : report.get_ref<Json::object_t&>()) json[key] = std::move(value);
  return json_text(json);
}

std::string error_json(std::string_view message) {
  return json_text({{"error", printable(message)}});
}

}  // namespace xtopo
