// Plants each kind of fault, at each severity, on each sample machine. What a fault costs is found
// by planning the machine with and without it, and whatever costs a tenth must be named.
#include <algorithm>
#include <random>

#include "support/testing.hpp"
#include "xtopo/judge.hpp"

namespace xtopo {
namespace {

constexpr int kSeverities = 3;

/// A sample machine, with ways to damage it. Each does more harm as `severity` goes from 0 to 2.
class Victim {
 public:
  Victim(sim::Host host, std::size_t severity, std::mt19937& random)
      : host_(std::move(host)), severity_(severity), random_(random) {
    std::erase_if(host_.nics, [](const sim::Nic& nic) { return nic.name.empty(); });
  }

  void cut_links() {
    if (host_.links.empty()) return;
    const auto link = std::next(host_.links.begin(), std::ssize(host_.links) * pick(100) / 100);
    const std::size_t gpu = link->first.first;
    if (severity_ == 0) host_.links.erase(link);
    std::erase_if(host_.links, [&](const auto& other) {
      return severity_ == 2 ||
             (severity_ == 1 && (other.first.first == gpu || other.first.second == gpu));
    });
    culprit = host_.gpus[gpu].address;
  }
  void narrow_gpus() { set_in_gpus("current_link_width", {"8", "4", "1"}); }
  void slow_gpu_slots() {
    set_in_gpus("max_link_speed", {"8.0 GT/s PCIe", "5.0 GT/s PCIe", "2.5 GT/s PCIe"});
  }
  void narrow_nic_slots() {
    if (host_.nics.size() < 2) return;
    for (const sim::Nic* nic : some(host_.nics, host_.nics.size() - 1))
      edits_.push_back({culprit = nic->address, "max_link_width", severity_ == 0 ? "4" : "1"});
  }
  void slow_nics() {
    if (host_.nics.size() < 2) return;
    for (sim::Nic* nic : some(host_.nics, host_.nics.size() - 1)) {
      nic->gigabits /= 4;
      culprit = nic->name;
    }
  }
  void ports_down() {
    for (const sim::Nic* nic : some(host_.nics, host_.nics.size())) {
      edits_.push_back({nic->address, cat("infiniband/", nic->name, "/ports/1/state"), "1: DOWN"});
      culprit = nic->name;
    }
  }
  void remove_nics() {
    if (host_.nics.size() < 4) return;
    // With one NIC left, only a catalogued board shows that there should be more.
    std::vector<sim::Nic*> removed = some(host_.nics, host_.nics.size() - 2);
    // One NIC for every few GPUs may be a design.
    if (host_.nics.size() % (host_.nics.size() - removed.size()) == 0) removed.pop_back();
    for (sim::Nic* nic : removed) nic->address.clear();
    std::erase_if(host_.nics, [](const sim::Nic& nic) { return nic.address.empty(); });
    culprit = "lack";
  }
  void no_peer_memory() {
    if (severity_ > 0) return;
    host_.peer_memory = false;
    culprit = "GPUDirect";
    settings = settings_of({"NCCL_DMABUF_ENABLE=0"});
  }
  void bad_setting() {
    constexpr std::array<std::string_view, kSeverities> kLines = {
        "NCCL_NET_GDR_LEVEL=LOC", "NCCL_P2P_DISABLE=1", "NCCL_IB_DISABLE=1"};
    settings = settings_of({kLines.at(severity_)});
    culprit = split(kLines.at(severity_), '=').front();
  }

  [[nodiscard]] MemorySource files() const {
    MemorySource files = host_.files();
    for (const auto& [address, file, text] : edits_)
      files.add_file(cat(sim::pci_path(files, address), '/', file), text + '\n');
    return files;
  }

  std::string culprit;  ///< What a warning must say. Empty if the machine cannot have the fault.
  Settings settings;

 private:
  std::ptrdiff_t pick(std::size_t count) { return static_cast<std::ptrdiff_t>(random_() % count); }

  /// One device, two, or `most`.
  template <typename Device>
  std::vector<Device*> some(std::vector<Device>& devices, std::size_t most) {
    std::vector<Device*> chosen;
    chosen.reserve(devices.size());
    for (Device& device : devices) chosen.push_back(&device);
    while (chosen.size() > (severity_ == 2 ? most : std::min(most, severity_ + 1)))
      chosen.erase(chosen.begin() + pick(chosen.size()));
    return chosen;
  }

  void set_in_gpus(const char* file, std::array<const char*, kSeverities> texts) {
    for (const sim::Gpu* gpu : some(host_.gpus, 2))
      edits_.push_back({culprit = gpu->address, file, texts.at(severity_)});
  }

  sim::Host host_;
  std::size_t severity_;
  std::mt19937& random_;
  std::vector<std::array<std::string, 3>> edits_;  ///< A PCI address, a file of it, and its text.
};

double rings_on(int hosts, const Machine& machine, const Settings& settings = {}) {
  try {
    return make_plan(Paths(machine, settings, {hosts})).ring_rating.bandwidth.gb_per_s;
  } catch (const Error&) {
    return 0;
  }
}

std::string warnings_on(const MemorySource& files, const Settings& settings) {
  std::string text;
  for (const Finding& finding : check(files, settings)) {
    if (finding.severity != Severity::note) text += cat(finding.where, ": ", finding.message, '\n');
  }
  return text;
}

class Planted : public ::testing::TestWithParam<std::string> {};

TEST_P(Planted, EveryFaultThatCostsATenthIsNamed) {
  const sim::Host host = sim::healthy_samples().at(GetParam());
  const Machine healthy = discover(host.files(), {});
  EXPECT_EQ(warnings_on(host.files(), {}), "");
  const std::array should = {rings_on(1, healthy), rings_on(2, healthy)};

  std::mt19937 random(static_cast<unsigned>(hash_text(GetParam())));
  int costly = 0;
  for (const auto plant : {&Victim::cut_links, &Victim::narrow_gpus, &Victim::slow_gpu_slots,
                           &Victim::narrow_nic_slots, &Victim::slow_nics, &Victim::ports_down,
                           &Victim::remove_nics, &Victim::no_peer_memory, &Victim::bad_setting}) {
    for (std::size_t severity = 0; severity < kSeverities; ++severity) {
      Victim victim(host, severity, random);
      (victim.*plant)();
      if (victim.culprit.empty()) continue;
      const MemorySource files = victim.files();
      const Machine machine = discover(files, victim.settings);
      const std::string warnings = warnings_on(files, victim.settings);
      if (warnings.find(victim.culprit) != std::string::npos) {
        ++costly;
        continue;
      }
      for (const int hosts : {1, 2}) {
        EXPECT_GT(rings_on(hosts, machine, victim.settings), 0.9 * should.at(hosts - 1))
            << victim.culprit << " at severity " << severity << " on " << hosts << " is not in:\n"
            << warnings;
      }
    }
  }
  EXPECT_GE(costly, 8);
}

std::vector<std::string> sample_names() {
  std::vector<std::string> names;
  for (const auto& [name, host] : sim::healthy_samples()) names.push_back(name);
  return names;
}

INSTANTIATE_TEST_SUITE_P(Samples, Planted, ::testing::ValuesIn(sample_names()));

}  // namespace
}  // namespace xtopo
