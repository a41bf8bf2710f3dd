#include "api/graph_export.hpp"

#include <algorithm>

#include "base/finding_ids.hpp"
#include "base/text.hpp"
#include "topo/device_name.hpp"
#include "topo/tree.hpp"

namespace xtopo {
namespace {

constexpr int kTreePattern = 3;  // The first GPU does all the traffic between hosts.
constexpr int kRingPattern = 4;

GraphFile::Graph graph_of(const Machine& machine, const std::vector<Channel>& channels,
                          const Rating& rating) {
  const ByCpu<int> hosts = host_numbers(machine);
  GraphFile::Graph graph;
  graph.speed_intra = graph.speed_inter =
      rating.bandwidth.gb_per_s / static_cast<double>(channels.size());
  graph.type_intra = rating.between_gpus;
  graph.type_inter = rating.to_nics.value_or(graph.type_inter);
  for (const Channel& channel : channels) {
    std::vector<GraphFile::Step>& steps = graph.channels.emplace_back().steps;
    const auto add_nic = [&](std::optional<NicIndex> index) {
      if (!index) return;
      const Nic& nic = machine.nics[*index];
      steps.push_back({true, hosts[nic.parent.cpu], nic.dev.value()});
    };
    add_nic(channel.entry);
    for (const GpuIndex index : channel.gpus) {
      const Gpu& gpu = machine.gpus[index];
      steps.push_back({false, hosts[machine.pci[gpu.pci].parent.cpu], gpu.dev});
    }
    add_nic(channel.exit);
  }
  return graph;
}

}  // namespace

GraphFile graph_file_of(const Paths& paths, const Plan& plan) {
  const Machine& machine = paths.machine();
  GraphFile file;
  file.comment.push_back(
      cat("Planned by xtopo for ", plan.hosts == 1 ? "one host" : "several hosts", ": ",
          plan.ring_rating.bandwidth, " in its model, of at most ", plan.bound.bandwidth));
  for (const Gpu& gpu : machine.gpus)
    file.comment.push_back(cat("gpu ", hex(number(gpu.dev)), " is ", name_of(machine, gpu)));
  for (const Nic& nic : machine.nics) {
    const std::optional<PciAddress> address = address_of(machine, nic);
    if (plan.hosts > 1)
      file.comment.push_back(cat("net ", hex(number(nic.dev.value())), " is ",
                                 name_of(machine, nic), address ? cat(" at ", *address) : ""));
  }

  file.graphs = {graph_of(machine, plan.rings, plan.ring_rating),
                 graph_of(machine, plan.trees, plan.tree_rating)};
  file.graphs[0].pattern = kRingPattern;
  file.graphs[0].cross_nic = static_cast<int>(plan.crossing);
  file.graphs[1].id = GraphFile::Graph::kTrees;
  file.graphs[1].pattern = kTreePattern;
  return file;
}

std::string rings_string(const Paths& paths, const Plan& plan) {
  std::vector<std::string> rings;
  for (const GraphFile::Steps& ring :
       graph_of(paths.machine(), plan.rings, plan.ring_rating).channels) {
    std::vector<std::string> steps;
    steps.reserve(ring.steps.size());
    for (const GraphFile::Step& step : ring.steps) {
      if (step.host != 0)
        throw Error(paths.machine().file,
                    "NCCL_RINGS cannot name the devices of a pod, whose numbers repeat on each "
                    "host; use --format graph-xml");
      steps.push_back(cat(step.is_nic ? "N" : "", step.dev));
    }
    rings.push_back(join(steps, " "));
  }
  return join(rings, "|");
}

Findings numbering_caveats(const Paths& paths, const Plan& plan) {
  // A network plugin gives every NIC a maxconn, which sysfs does not have.
  const Machine& machine = paths.machine();
  const bool from_rccl =
      !machine.discovered && std::ranges::all_of(machine.nics, [](const Nic& nic) {
        return nic.max_connections.has_value();
      });
  if (plan.hosts == 1 || from_rccl) return {};
  return {{"nic-numbers", Severity::warning, "plan",
           "NICs are named by number, and RCCL's network plugin may number them differently; "
           "compare with its log, or plan from its own dump",
           "run the job once with NCCL_TOPO_DUMP_FILE set, and give that file to -i"}};
}

}  // namespace xtopo
