// A fault that is made with --what-if must be the same fault as one that sysfs shows.
#include "judge/what_if.hpp"

#include <random>

#include "support/testing.hpp"
#include "topo/structure.hpp"
#include "xtopo/judge.hpp"

namespace xtopo {
namespace {

Survey survey_of(const MemorySource& files) {
  return {.machine = discover(files, {}), .files = std::make_shared<MemorySource>(files)};
}

/// The ratings and the findings, a line each.
std::string verdict_of(Survey host) {
  const Diagnosis diagnosis = judge(make_job(std::move(host)), {.always_rate = true});
  std::vector<std::string> lines;
  for (const Finding& finding : diagnosis.findings)
    lines.push_back(cat(finding.id, ' ', static_cast<int>(finding.severity), ' ',
                        finding.lost.value_or(Bandwidth{})));
  std::ranges::sort(lines);
  for (const Delivery& rings : diagnosis.deliveries)
    lines.push_back(cat(rings.hosts, " hosts: ", rings.now, " of ", rings.should));
  return join(lines, "\n");
}

/// Makes random faults twice: as what-if changes, and in a simulated host's files.
class Faults {
 public:
  Faults(sim::Host host, unsigned seed) : host_(std::move(host)), random_(seed) {
    // Only one fault changes the partitions, and only one takes a device away, so that the devices
    // of the two machines keep the same numbers.
    for (std::size_t count = below(3); count > 0; --count) slow_something();
    if (below(2) == 0) cut_link();
    switch (below(5)) {
      case 0: remove_gpu(); break;
      case 1: remove_nic(); break;
      case 2: partition(); break;
      default: cut_link();
    }
  }

  [[nodiscard]] const std::vector<std::string>& changes() const { return changes_; }
  [[nodiscard]] MemorySource files() const {
    MemorySource files = host_.files();
    for (const auto& [address, name, text] : rewrites_) {
      if (files.items().contains("/sys/bus/pci/devices/" + address))
        files.add_file(cat(sim::pci_path(files, address), '/', name), text);
    }
    return files;
  }

 private:
  std::size_t below(std::size_t count) { return random_() % count; }

  void slow_link(const std::string& name, const std::string& address) {
    const std::size_t generation = 2 + below(2);
    const std::size_t width = 2U << below(3);
    changes_.push_back(cat(name, "=gen", generation, 'x', width));
    for (const char* which : {"max", "current"}) {
      rewrites_.push_back(
          {address, cat(which, "_link_speed"), generation == 2 ? "5.0 GT/s" : "8.0 GT/s"});
      rewrites_.push_back({address, cat(which, "_link_width"), cat(width)});
    }
  }

  void slow_something() {
    const std::size_t gpu = below(host_.gpus.size());
    const std::size_t port = below(host_.nics.size());
    const sim::Nic& nic = host_.nics[port];
    const std::size_t kind = below(3);
    if (kind == 0) slow_link(cat("gpu", gpu), host_.gpus[gpu].address);
    if (kind == 1) slow_link(cat("nic", port), nic.address);
    if (kind != 2) return;
    const std::size_t speed = 25U << below(3);
    changes_.push_back(cat("nic", port, '=', speed, 'G'));
    rewrites_.push_back(
        {nic.address, cat("infiniband/", nic.name, "/ports/1/rate"), cat(speed, " Gb/sec")});
  }

  void cut_link() {
    if (host_.links.empty()) return;
    const auto link = std::next(host_.links.begin(), static_cast<int>(below(host_.links.size())));
    changes_.push_back(cat("gpu", link->first.first, "-gpu", link->first.second, "=off"));
    host_.links.erase(link);
  }

  void remove_gpu() {
    const std::size_t gone = below(host_.gpus.size());
    changes_.push_back(cat("gpu", gone, "=off"));
    host_.gpus.erase(host_.gpus.begin() + static_cast<int>(gone));
    for (const auto& [ends, count] : std::exchange(host_.links, {})) {
      const auto [a, b] = ends;
      if (a != gone && b != gone)
        host_.links[{a - (a > gone ? 1 : 0), b - (b > gone ? 1 : 0)}] = count;
    }
  }

  void remove_nic() {
    const std::size_t gone = below(host_.nics.size());
    changes_.push_back(cat("nic", gone, "=off"));
    host_.nics.erase(host_.nics.begin() + static_cast<int>(gone));
  }

  void partition() {
    if (!host_.gpus.front().model.partitionable) return;
    const int parts = 2 << below(2);
    changes_.emplace_back(parts == 2 ? "gpus=dpx" : "gpus=qpx");
    for (sim::Gpu& gpu : host_.gpus) gpu.partitions = parts;
  }

  sim::Host host_;
  std::mt19937 random_;
  std::vector<std::string> changes_;
  std::vector<std::array<std::string, 3>> rewrites_;  ///< A device, one of its files, and its text.
};

TEST(WhatIf, AFaultIsRatedAndFoundAsTheSameFaultInSysfsIs) {
  const std::array hosts = {sim::mesh_node(), sim::mesh_node(8, 1, sim::kMi355x),
                            sim::mi250x_node(), sim::pcie_box()};
  for (unsigned seed = 0; seed < 80; ++seed) {
    const sim::Host& host = hosts.at(seed % hosts.size());
    const Faults faults(host, seed);
    SCOPED_TRACE(cat("seed ", seed, ": ", join(faults.changes())));
    Survey changed = survey_of(host.files());
    apply_what_if(changed, faults.changes());
    const Survey real = survey_of(faults.files());
    EXPECT_THAT(texts_of(differences(structure_of(changed.machine), structure_of(real.machine))),
                IsEmpty());
    EXPECT_EQ(verdict_of(changed), verdict_of(real));
  }
}

}  // namespace
}  // namespace xtopo
