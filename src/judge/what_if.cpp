#include "judge/what_if.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "discover/discover.hpp"
#include "job/job.hpp"
#include "job/kinds.hpp"
#include "network/network.hpp"
#include "plan/usable_nics.hpp"
#include "topo/architecture.hpp"
#include "topo/catalogue.hpp"
#include "topo/device_name.hpp"
#include "topo/edits.hpp"
#include "topo/wiring.hpp"

namespace xtopo {
namespace {

/// One change, split at its "=", in lower case and with no blanks.
struct Change {
  std::string where;  ///< What an error cites.
  std::string devices;
  std::string state;

  explicit Change(std::string_view text) : where("--what-if " + quote(text)) {
    std::string plain = lower(text);
    std::erase_if(plain, [](char letter) { return contains(kBlanks, {&letter, 1}); });
    const std::vector<std::string_view> sides = split(plain, '=');
    if (sides.size() != 2 || sides[0].empty() || sides[1].empty())
      refuse(
          "a change is one DEVICES=STATE, such as gpu0-gpu1=off, nics=200G or gpus=cpx; repeat the "
          "option for more");
    devices = sides[0];
    state = sides[1];
  }
  [[noreturn]] void refuse(std::string_view why) const { throw Error(where, why); }
};

/// "200g", "200gb/s" or "1.6t", as megabits per second.
std::optional<int> parse_port_speed(const Change& change) {
  constexpr double kFastest = 100'000;  // In Gb/s.
  std::string_view rest = change.state;
  double speed = take_real(rest).value_or(0);
  if (rest.starts_with('t')) speed *= 1000;
  constexpr std::array kEndings = {"", "b", "b/s", "bps", "bit", "bit/s", "be"};
  if ((!rest.starts_with('g') && !rest.starts_with('t')) ||
      std::ranges::count(kEndings, rest.substr(1)) == 0)
    return {};
  if (speed < 1 || speed > kFastest) change.refuse("a port's speed must be from 1G to 100T");
  return static_cast<int>(std::lround(speed * 1000));
}

/// "gen3x8", or either half of it. A half that is left out is 0.
std::optional<PciLink> parse_link(const Change& change) {
  const std::vector<std::string_view> halves = split(change.state, 'x');
  const bool has_generation = halves[0].starts_with("gen");
  if (!has_generation && !change.state.starts_with('x')) return {};
  const auto generation = has_generation ? parse_integer<std::size_t>(halves[0].substr(3)) : 0;
  const auto width = halves.size() == 2 ? parse_integer<int>(halves[1]) : 0;
  constexpr std::array kWidths = {1, 2, 4, 8, 16, 32};
  if ((has_generation && (generation < 1U || generation > kPcieSpeeds.size())) ||
      (halves.size() > 1 && std::ranges::count(kWidths, width) == 0))
    change.refuse(
        cat("a PCIe link is gen1 to gen", kPcieSpeeds.size(), ", then x1, x2, x4, x8, x16 or x32"));
  return PciLink{has_generation ? kPcieSpeeds.at(generation.value() - 1) : 0, width.value()};
}

/// A faster device would be of no use behind the bridges on its own card, so they keep up with it.
void change_link(Machine& machine, PciIndex device, PciLink link, const Change& change) {
  PciDevice& own = machine.pci[device];
  const PciLink given = link;
  if (link.gt_per_s == 0) link.gt_per_s = own.gt_per_s.value_or(0);
  if (link.width == 0) link.width = own.width.value_or(0);
  if (link.gt_per_s == 0 || link.width == 0)
    change.refuse(
        cat("the link of ", own.address, " is not known, so give both halves, as in gen4x16"));
  set_link(own, link);
  // A half that the change does not give stays as it is, even if it trained low.
  for (const PciIndex index : with_own_bridges(machine, device)) {
    PciDevice& bridge = machine.pci[index];
    raise_link(bridge, given);
    if (given.gt_per_s > 0) bridge.trained_gt_per_s = bridge.idle_gt_per_s = std::nullopt;
    if (given.width > 0) bridge.trained_width.reset();
  }
}

/// The physical GPUs of "gpus", or of a list.
std::vector<PciIndex> gpus_named(const Machine& machine, std::string_view list,
                                 const Change& change) {
  const std::vector<GpuIndex> named = list == "gpus" ? machine.gpus.indices().to_vector()
                                                     : parse_gpu_list(machine, list, change.where);
  std::set<PciIndex> gpus;
  for (const GpuIndex gpu : named) gpus.insert(machine.gpus[gpu].pci);
  if (gpus.empty()) change.refuse("the machine has no GPU");
  return {gpus.begin(), gpus.end()};
}

constexpr std::array<std::string_view, 5> kModes = {"spx", "dpx", "tpx", "qpx", "cpx"};

void change_mode(Machine& machine, PciIndex pci, const Change& change) {
  const std::vector<Gpu> parts =
      filtered(machine.gpus, [&](const Gpu& gpu) { return gpu.pci == pci; });
  const Gpu& gpu = parts.front();
  const std::string name = cat("GPU ", address_of(machine, gpu));
  const Product* const product = product_of(machine, gpu);
  if (!architecture_of(gpu).has_partitions)
    change.refuse(cat(name, " is a ", gpu.arch.value_or("GPU of another maker"),
                      ", which has no partition modes"));
  if (address_of(machine, gpu).function != 0)
    change.refuse(name + " is not at function 0, so its partitions would have no addresses");
  const int units = product != nullptr ? product->compute_units
                                       : gpu.sm.value_or(0) * static_cast<int>(parts.size());
  const int dies = product != nullptr ? product->dies : dies_with(units);
  if (dies == 0)
    change.refuse(
        cat("the dies of ", name, " are not known, since it is no product in the catalogue"));
  const auto position = static_cast<int>(std::ranges::find(kModes, change.state) - kModes.begin());
  const int count = change.state == "cpx" ? dies : position + 1;
  if (dies % count != 0)
    change.refuse(
        cat(name, " has ", dies, " dies, which do not divide into ", count, " partitions"));
  require_within(machine.gpus.size() - parts.size() + count, kMaxGpus, "GPUs", change.where);

  set_partitions(machine, pci, count, units);
  for (Gpu& part : machine.gpus) {
    DriverFacts& driver = part.driver;
    if (part.pci != pci || !driver.compute_partition) continue;
    driver.compute_partition = cat(static_cast<char>(std::toupper(change.state.front())), "PX");
    // Memory cannot be divided more finely than the GPU is.
    if (driver.memory_partition > cat("NPS", count)) driver.memory_partition = "NPS1";
  }
}

void change_gpus(Machine& machine, const Change& change) {
  const std::vector<PciIndex> gpus = gpus_named(machine, change.devices, change);
  if (change.state == "off") {
    if (gpus.size() == physical_gpus(machine).size()) change.refuse("that would leave no GPU");
    remove_gpus(machine, gpus);
  } else if (const std::optional<PciLink> link = parse_link(change)) {
    const std::vector<PciIndex> cards = filtered(gpus, [&](PciIndex gpu) {
      return std::ranges::find(machine.gpus, gpu, &Gpu::pci)->integrated != true;
    });
    if (cards.empty()) change.refuse("an integrated GPU is part of the CPU, and has no slot");
    for (const PciIndex card : cards) change_link(machine, card, *link, change);
  } else if (std::ranges::count(kModes, change.state) > 0) {
    for (const PciIndex gpu : gpus) change_mode(machine, gpu, change);
  } else {
    change.refuse(
        "a GPU can be off, have a PCIe link such as gen3x8, or be in a partition mode: spx, dpx, "
        "tpx, qpx or cpx");
  }
}

/// `dash` is where `change.devices` divides into its two GPUs, as in "gpu0-gpu1".
void change_xgmi_link(Machine& machine, std::size_t dash, const Change& change) {
  const std::string_view both = change.devices;
  const std::vector<PciIndex> a = gpus_named(machine, both.substr(0, dash), change);
  const std::vector<PciIndex> b = gpus_named(machine, both.substr(dash + 1), change);
  if (a.size() != 1 || b.size() != 1) change.refuse("a link joins two GPUs, as in gpu0-gpu1");
  if (change.state != "off")
    change.refuse("a link between GPUs can only be off; for a range of GPUs, write gpu0-3");
  if (a == b)
    change.refuse("both ends are on one physical GPU, whose partitions have no link to lose");
  const Gpu& gpu = *std::ranges::find(machine.gpus, a.front(), &Gpu::pci);
  if (fabric_of(machine, gpu))
    change.refuse("these GPUs are joined by a fabric's switches, and not by a link of their own");
  if (!cut_links(machine, a.front(), b.front())) change.refuse("no XGMI link joins those two GPUs");
}

void change_nics(Machine& machine, const Settings& settings, const Change& change) {
  const bool is_all = change.devices == "nics";
  const std::vector<NicIndex> ports = is_all
                                          ? machine.nics.indices().to_vector()
                                          : parse_nic_list(machine, change.devices, change.where);
  if (ports.empty()) change.refuse("the machine has no NIC");
  if (change.state == "off") {
    remove_ports(machine, ports);
    return;
  }
  // Nobody who asks about faster NICs means the front-end ones, which rings would then start to
  // use.
  std::set<std::pair<HostId, std::optional<Dev>>> in_rings;
  const Paths paths(machine, settings, {2});
  for (const NicIndex nic : candidate_nics(paths)) {
    const Nic& port = paths.machine().nics[nic];
    in_rings.emplace(host_of(paths.machine(), port.parent), port.dev);
  }
  const std::optional<int> speed = parse_port_speed(change);
  const std::optional<PciLink> link = parse_link(change);
  if (!speed && !link)
    change.refuse(
        "a NIC can be off, have a port speed such as 200G, or have a PCIe link such as gen3x8");
  for (const NicIndex index : ports) {
    Nic& nic = machine.nics[index];
    const bool is_meant =
        !is_all || in_rings.empty() || in_rings.contains({host_of(machine, nic.parent), nic.dev});
    if (speed && (is_meant || nic.mbit_per_s > speed)) nic.mbit_per_s = speed;
    if (link && !is_all && !nic.parent.pci)
      change.refuse(name_of(machine, nic) + " is no PCI device");
    if (link && is_meant && nic.parent.pci) change_link(machine, *nic.parent.pci, *link, change);
  }
}

void change_machine(Machine& machine, const Settings& settings, const Change& change) {
  const std::string_view devices = change.devices;
  // In a pod's dump, a name may start with its host.
  const std::string_view first =
      devices.substr(devices.starts_with("host") ? devices.find(':') + 1 : 0);
  const std::size_t dash = std::min(devices.find("-gpu"), devices.find("-host"));
  if (first.starts_with("nic") && contains(devices, "-nic")) {
    change.refuse("for a range of NICs, write nic4-7");
  } else if (first.starts_with("nic")) {
    change_nics(machine, settings, change);
  } else if (first.starts_with("gpu") && dash != std::string_view::npos) {
    change_xgmi_link(machine, dash, change);
  } else if (first.starts_with("gpu")) {
    change_gpus(machine, change);
  } else if (devices == "uplinks") {
    change.refuse("only a job with a network file has uplinks");
  } else {
    change.refuse(
        "the devices must be such as gpu2, gpus, nic4-7, nics, the link gpu0-gpu1, or uplinks");
  }
}

/// A file that lists no cables has no rates, so each host's ports get those of its best NICs.
void assume_port_rates(const Job& job, Network& network) {
  const Survey& host = *reference_of(job).survey;
  const Paths paths(host.machine, host.settings, {2});
  double total = 0;
  for (const NicIndex nic : usable_nics(paths))
    total += speed_of(paths.machine().nics[nic]).value_or(Bandwidth{}).gb_per_s;
  for (Network::Host& each : network.hosts) {
    for (Network::Port& port : each.ports)
      port.rate = Bandwidth{total / static_cast<double>(each.ports.size())};
  }
}

/// Gives each leaf's uplinks, together, the rate of its hosts' ports divided by `ratio`.
void oversubscribe(Network& network, double ratio) {
  BySwitch<double> downwards(network.switches.size());
  BySwitch<int> uplinks(network.switches.size());
  for (const Network::Host& host : network.hosts) {
    for (const Network::Port& port : host.ports)
      downwards[port.leaf] += port.rate.value_or(Bandwidth{}).gb_per_s;
  }
  for (const Network::Uplink& link : network.uplinks) ++uplinks[link.lower];
  for (Network::Uplink& link : network.uplinks) {
    if (downwards[link.lower] > 0)
      link.rate = Bandwidth{downwards[link.lower] / ratio / uplinks[link.lower]};
  }
}

}  // namespace

void apply_what_if(Survey& host, std::span<const std::string> changes) {
  if (changes.empty()) return;
  const auto what_if =
      std::make_shared<WhatIf>(WhatIf{{changes.begin(), changes.end()}, host.machine});
  host.what_if = what_if;
  Machine& machine = host.machine;
  for (const std::string& text : changes) {
    Change change(text);
    if (!host.name.empty()) change.where += " on " + printable(host.name);
    try {
      change_machine(machine, host.settings, change);
    } catch (const Error& error) {
      if (std::string_view(error.what()).starts_with(change.where)) throw;
      change.refuse(error.what());
    }
  }
  // Until now the devices have kept their numbers, so that each change could name them as before.
  if (machine.gpus.size() != host.as_found().gpus.size()) {
    renumber_gpus(machine);
    if (host.files) apply_device_lists_again(*host.files, host.settings, machine);
  }
  what_if->ranks = gpus_in_rank_order(machine).size();
  if (machine.nics.size() != host.as_found().nics.size()) renumber_ports(machine);
}

bool is_about_network(std::string_view change) { return Change(change).devices == "uplinks"; }

void change_network(Job& job, const std::string& text) {
  constexpr double kWidestRatio = 1000;
  const Change change(text);
  if (!job.network) change.refuse("only a job with a network file has uplinks");
  Network network = *job.network;
  if (network.uplinks.empty() || network.shape != Network::Shape::switches)
    change.refuse("the network file has no links between switches");
  const auto is_absent = [](const Network::Host& host) { return host.ports.empty(); };
  if (std::ranges::all_of(ports_of(network, host_names(job)), is_absent))
    change.refuse(
        "the network file has none of the job's hosts; if one machine stands for all "
        "those of the file, give it with -i");
  if (!network.unchanged) network.unchanged = job.network;
  network.change = text;

  std::string_view rest = change.state;
  const double down = take_real(rest).value_or(0);
  const bool is_ratio = rest.starts_with(':');
  rest.remove_prefix(is_ratio ? 1 : 0);
  const double up = take_real(rest).value_or(0);
  if (!is_ratio || !rest.empty() || down <= 0 || up <= 0 ||
      std::max(down / up, up / down) > kWidestRatio)
    change.refuse(
        "the uplinks take a ratio of the hosts' bandwidth to theirs, such as 2:1, up to 1000:1");
  if (!network.lists_cables) assume_port_rates(job, network);
  oversubscribe(network, down / up);
  job.network = std::make_shared<Network>(std::move(network));
}

}  // namespace xtopo
