// A Machine to topology XML.
#include <map>

#include "topo/tree.hpp"
#include "xml/document.hpp"
#include "xml/schema.hpp"
#include "xml/tidy.hpp"
#include "xml/topology_file.hpp"

namespace xtopo {
namespace {

class TopologyWriter {
 public:
  explicit TopologyWriter(const Machine& machine) : machine_(machine) {
    for (const PciDevice& pci : machine.pci) children_[pci.parent].pci.push_back(&pci);
    for (const Gpu& gpu : machine.gpus) children_[below(machine, gpu.pci)].gpus.push_back(&gpu);
    for (const Nic& nic : machine.nics) children_[nic.parent].nics.push_back(&nic);
  }

  std::string write() && {
    open("system", machine_.markup, machine_);
    // Like RCCL, leave out a discovered NUMA node with no device, unless no node has one.
    const bool keep_empty = !machine_.discovered || children_.empty();
    for (const CpuIndex cpu : machine_.cpus.indices()) {
      if (keep_empty || children_.contains({cpu})) write_cpu(cpu);
    }
    out_.close();
    return out_.text();
  }

 private:
  struct Children {
    std::vector<const PciDevice*> pci;
    std::vector<const Gpu*> gpus;
    std::vector<const Nic*> nics;
  };

  template <typename... Elements>
  void open(const char* name, const Markup& markup, const Elements&... elements) {
    out_.open(name);
    [[maybe_unused]] const auto field = [&]<typename Kind>(const char* key, const auto& member,
                                                           Kind) {
      if constexpr (requires { Kind::format(member); }) {
        out_.attribute(key, Kind::format(member));
      } else if (member) {
        out_.attribute(key, Kind::format(*member));
      }
    };
    (fields(elements, field), ...);
    for (const auto& [key, value] : markup.unknown) out_.attribute(key.c_str(), value);
  }

  void leaf(const char* name, const auto& element, const auto&... more) {
    open(name, element.markup, element, more...);
    out_.close();
  }

  void write_cpu(CpuIndex index) {
    Cpu cpu = machine_.cpus[index];
    if (cpu.family && cpu.vendor == "AuthenticAMD") cpu.family = rccl_family(*cpu.family);
    // CPUID's vendor is always twelve characters, and RCCL compares them all.
    if (cpu.vendor == "Shanghai") cpu.vendor = "  Shanghai  ";
    open("cpu", cpu.markup, cpu);
    write_children({index}, cpu.nic);
    out_.close();
  }

  void write_pci(const PciDevice& pci) {
    open("pci", pci.markup, pci);
    for (const SwitchLink& link : pci.switch_links) leaf("pcilink", link);
    write_children(below(machine_, machine_.pci.index_of(pci)), pci.nic);
    out_.close();
  }

  void write_children(Place place, const std::optional<Markup>& nic_element) {
    const Children& children = children_[place];
    for (const Gpu* gpu : children.gpus) write_gpu(*gpu);
    for (const PciDevice* pci : children.pci) write_pci(*pci);
    if (!nic_element && children.nics.empty()) return;
    open("nic", nic_element.value_or(Markup{}));
    for (const Nic* nic : children.nics) write_nic(*nic);
    out_.close();
  }

  void write_nic(Nic nic) {
    if (looks_like_socket(nic)) nic.link_layer.reset();
    leaf(kNicElements.at(static_cast<std::size_t>(nic.kind)), nic);
  }

  void write_gpu(Gpu gpu) {
    if (gpu.lone_partition) gpu.partition = 0;
    if (!gpu.partition && machine_.version == 2) gpu.partition = -1;
    open("gpu", gpu.markup, gpu);
    for (const PeerLink& link : gpu.links) {
      leaf(kLinkElements.at(static_cast<std::size_t>(link.kind)), link,
           link.fabric ? *link.fabric : Fabric{});
    }
    if (gpu.c2c) leaf("c2c", *gpu.c2c);
    out_.close();
  }

  const Machine& machine_;
  std::map<Place, Children> children_;
  DocumentWriter out_;
};

}  // namespace

std::string write_topology(const Machine& machine) {
  return machine.discovered ? TopologyWriter(visible(machine)).write()
                            : TopologyWriter(machine).write();
}

}  // namespace xtopo
