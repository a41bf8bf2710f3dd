#include "report/reports.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "render/json.hpp"
#include "render/table.hpp"
#include "topo/device_name.hpp"

namespace xtopo {
namespace {

void add_nic_decisions(GpuIndex gpu, NicIndex nic, Direction direction, PathReport& report) {
  const Paths& paths = report.paths;
  report.decisions.push_back({"gdr", "GPUDirect", paths.gdr(gpu, nic, direction)});
  if (direction == Direction::send) {
    const PxnDecision pxn = paths.pxn(gpu, nic);
    report.decisions.push_back({"pxn", "PXN", {pxn.relay.has_value(), pxn.reason}});
  }
  const NicChoice choice = paths.local_nics(gpu);
  const std::string names = join(texts_of(device_names(paths.machine(), choice.nics)));
  report.decisions.push_back(
      {"local_nic",
       "Local NIC",
       {std::ranges::count(choice.nics, nic) > 0,
        cat(device_name(paths.machine(), gpu), " uses ", names, ", by ", choice.reason)}});
}

/// Whether `is_spelling` accepts `text`, after removing the device's "hostN:" prefix if present.
bool spells(std::string_view text, const DeviceName& device, auto is_spelling) {
  const std::string host = cat("host", device.host.value_or(0), ':');
  return is_spelling(text.starts_with(host) ? text.substr(host.size()) : text);
}

/// Also accepts a bus id as rccl-tests prints it, with no function number.
bool is_bus_id(std::string_view text, std::optional<PciAddress> address) {
  return address &&
         (PciAddress::parse(text) == address || PciAddress::parse(cat(text, ".0")) == address);
}

std::vector<DeviceName> gpus_called(const Machine& machine, std::string_view text) {
  std::vector<DeviceName> names;
  for (const GpuIndex index : machine.gpus.indices()) {
    const Gpu& gpu = machine.gpus[index];
    const DeviceName name = device_name(machine, index);
    if ((gpu.rank && lower(text) == cat("rank", *gpu.rank)) ||
        spells(text, name, [&](auto rest) { return is_bus_id(rest, alias_of(machine, gpu)); }))
      names.push_back(name);
  }
  if (!names.empty()) return names;
  // A GPU's address is partition 0's alias. If partition 0 is hidden, use the first visible one.
  for (const Partitions& partitions : physical_gpus(machine)) {
    const DeviceName name = device_name(machine, partitions.front());
    const PciAddress address = address_of(machine, machine.gpus[partitions.front()]);
    if (spells(text, name, [&](auto rest) { return is_bus_id(rest, address); }))
      names.push_back(name);
  }
  return names;
}

std::vector<DeviceName> nics_called(const Machine& machine, std::string_view text) {
  std::vector<DeviceName> names;
  for (const NicIndex index : machine.nics.indices()) {
    const Nic& nic = machine.nics[index];
    const auto is_this_nic = [&](std::string_view rest) {
      return is_bus_id(rest, address_of(machine, nic)) ||
             (nic.name && (rest == port_name(machine, nic) ||
                           rest == cat(*nic.name, ':', nic.port.value_or(1))));
    };
    const DeviceName name = device_name(machine, index);
    if (spells(text, name, is_this_nic)) names.push_back(name);
  }
  return names;
}

[[noreturn]] void throw_unknown_device(const Machine& machine, const std::string& name) {
  std::vector<std::string> known = {to_string(device_names(machine, machine.gpus.indices())),
                                    to_string(device_names(machine, machine.nics.indices())),
                                    to_string(device_names(machine, machine.cpus.indices()))};
  std::erase(known, "");
  throw Error(name, cat("no such endpoint is visible; there are ", join(known),
                        ". A rank such as rank0, a bus id or a NIC's name is also accepted"));
}

/// Resolves a device name ("gpu3"), a rank ("rank3"), a bus id, a partition's alias or a NIC's name
/// ("mlx5_0", "mlx4_0:2"). In a pod, all but a rank may follow a host ("host1:mlx5_0"). Throws
/// Error unless `text` names exactly one device of `machine`.
DeviceName find_path_end(const Machine& machine, const std::string& text) {
  const std::optional<DeviceName> name = DeviceName::parse(text);
  if (name &&
      (find_device(machine, machine.gpus, *name) || find_device(machine, machine.nics, *name) ||
       find_device(machine, machine.cpus, *name)))
    return *name;
  std::vector<DeviceName> found = gpus_called(machine, trim(text));
  if (found.empty()) found = nics_called(machine, trim(text));
  if (found.empty()) throw_unknown_device(machine, text);
  if (found.size() > 1)
    throw Error(text, cat("this name is ambiguous: it matches ", to_string(found), "; name one"));
  return found.front();
}

}  // namespace

PathReport report_path(const Paths& paths, const std::string& from, const std::string& to) {
  using enum DeviceName::Kind;
  const Machine& machine = paths.machine();
  PathReport report{paths, find_path_end(machine, from), find_path_end(machine, to)};
  const auto first = [&](const auto& list) {
    return find_device(machine, list, report.from).value();
  };
  const auto second = [&](const auto& list) {
    return find_device(machine, list, report.to).value();
  };
  const std::pair kinds(report.from.kind, report.to.kind);
  if (kinds == std::pair(gpu, gpu)) {
    report.path = paths.gpu_to_gpu(first(machine.gpus), second(machine.gpus));
    report.decisions.push_back(
        {"p2p", "P2P", paths.p2p(first(machine.gpus), second(machine.gpus))});
  } else if (kinds == std::pair(gpu, nic)) {
    report.path = paths.gpu_to_nic(first(machine.gpus), second(machine.nics));
    add_nic_decisions(first(machine.gpus), second(machine.nics), Direction::send, report);
  } else if (kinds == std::pair(nic, gpu)) {
    report.path = paths.nic_to_gpu(first(machine.nics), second(machine.gpus));
    add_nic_decisions(second(machine.gpus), first(machine.nics), Direction::receive, report);
  } else if (kinds == std::pair(gpu, cpu)) {
    report.path = paths.gpu_to_cpu(first(machine.gpus), second(machine.cpus));
  } else {
    throw Error(cat(from, ' ', to),
                "a path runs from a GPU to a GPU, NIC or CPU, or from a NIC to a GPU");
  }
  return report;
}

std::string to_json(const PathReport& report) {
  Json json = path_json(report.path);
  json["from"] = to_string(report.from);
  json["to"] = to_string(report.to);
  json["links"] =
      transformed(report.path.links, [&](LinkId link) { return link_json(report.paths, link); });
  for (const auto& [key, title, decision] : report.decisions)
    json[key] = {{"allowed", decision.allowed}, {"reason", decision.reason}};
  return report_text(std::move(json));
}

std::string to_text(const PathReport& report, const Style& style) {
  const Paths& paths = report.paths;
  const Path& path = report.path;
  std::string text =
      fmt::format("{} to {}: {}, {}\n\n", to_string(report.from), to_string(report.to),
                  style.of(path.path_class, class_name(paths.graph(), path.path_class)),
                  to_string(path.bandwidth));
  Table hops({"from", "to", "wire", "GB/s", ""});
  for (const LinkId id : path.links) {
    const Link& link = paths.graph().links[id];
    std::vector<std::string> remarks;
    if (link.capacity == path.bandwidth) remarks.emplace_back("bottleneck");
    if (link.assumed) remarks.emplace_back("assumed");
    hops.add({node_name(paths.machine(), paths.graph(), link.from),
              node_name(paths.machine(), paths.graph(), link.to), wire_name(link),
              decimal(link.capacity.gb_per_s), join(remarks)});
  }
  text += path.links.empty() ? "It crosses no wire.\n" : hops.text(style);
  if (!report.decisions.empty()) text += '\n';
  for (const auto& [key, title, decision] : report.decisions) {
    text += wrap(
        fmt::format("{:<11}{:<5}{}", title, decision.allowed ? "on" : "off", decision.reason), 16);
  }
  return text + settings_text(paths.settings());
}

}  // namespace xtopo
