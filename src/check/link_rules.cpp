// Rules about the links between GPUs.
#include <algorithm>
#include <utility>

#include "base/finding_ids.hpp"
#include "base/text.hpp"
#include "check/rules.hpp"
#include "graph/figures.hpp"
#include "graph/route.hpp"
#include "topo/architecture.hpp"
#include "topo/catalogue.hpp"
#include "topo/device_name.hpp"
#include "topo/wiring.hpp"

namespace xtopo {
namespace {

using Pair = std::pair<GpuIndex, GpuIndex>;

/// Which pairs of physical GPUs, each named by its first partition, should be linked and are not.
class ExpectedLinks {
 public:
  explicit ExpectedLinks(const Paths& paths) : machine_(paths.machine()), graph_(paths.graph()) {
    for (const Partitions& partitions : physical_gpus(machine_))
      gpus_.push_back(partitions.front());
  }

  [[nodiscard]] std::vector<Pair> missing() const {
    std::vector<Pair> pairs;
    for (const GpuIndex gpu : gpus_) {
      const Board board = board_of(gpu);
      const std::vector<GpuIndex> mates = board_mates(gpu, board);
      // In a full mesh every pair is linked. Otherwise only a whole board shows what is missing.
      const bool is_mesh = board.peers + 1 == board.gpus && !board.optional;
      if (mates.size() > board.gpus || (!is_mesh && mates.size() < board.gpus)) continue;
      const auto is_short = [&](GpuIndex member) {
        return std::cmp_less(
            std::ranges::count_if(mates, [&](GpuIndex mate) { return linked(member, mate); }),
            board.peers);
      };
      for (const GpuIndex mate : mates) {
        if (gpu < mate && !linked(gpu, mate) && is_short(gpu) && is_short(mate))
          pairs.emplace_back(gpu, mate);
      }
    }
    return pairs;
  }

 private:
  /// A link in one direction only is reported as one-way-link, not here.
  [[nodiscard]] bool linked(GpuIndex a, GpuIndex b, bool may_relay = false) const {
    const auto reaches = [&](GpuIndex from, GpuIndex to) {
      return route_between_gpus(graph_, graph_.gpu_nodes[from], graph_.gpu_nodes[to], may_relay)
                 .path_class != PathClass::dis;
    };
    return a != b && (reaches(a, b) || reaches(b, a));
  }

  [[nodiscard]] Board board_of(GpuIndex index) const {
    const Gpu& gpu = machine_.gpus[index];
    if (const Product* const product = product_of(machine_, gpu)) return product->board;
    const bool has_xgmi = !graph_.nodes[graph_.gpu_nodes[index]].across.empty();
    return has_xgmi && architecture_of(gpu).full_mesh ? Board{8, 7} : Board{};
  }

  [[nodiscard]] std::vector<GpuIndex> board_mates(GpuIndex index, const Board& board) const {
    const Gpu& gpu = machine_.gpus[index];
    std::vector<GpuIndex> mates;
    for (std::size_t i = 0; i < gpus_.size() && mates.size() <= board.gpus; ++i) {
      const Gpu& other = machine_.gpus[gpus_[i]];
      const bool alike = host_of(machine_, other) == host_of(machine_, gpu) &&
                         other.arch == gpu.arch &&
                         machine_.pci[other.pci].device == machine_.pci[gpu.pci].device;
      if (alike && (!board.optional || gpus_[i] == index || linked(index, gpus_[i], true)))
        mates.push_back(gpus_[i]);
    }
    return mates;
  }

  const Machine& machine_;
  const Graph& graph_;
  std::vector<GpuIndex> gpus_;
};

/// What the rings would gain if the missing links were there.
std::optional<Bandwidth> bandwidth_lost(const Paths& paths, const std::vector<Pair>& missing) {
  Machine mended = paths.machine();
  for (const auto& [a, b] : missing) {
    mended.gpus[a].links.push_back(gpu_link(alias_of(mended, mended.gpus[b]), 1));
    mended.gpus[b].links.push_back(gpu_link(alias_of(mended, mended.gpus[a]), 1));
  }
  const std::optional<Rating> now = ring_rating(Paths(paths.machine(), paths.settings()));
  const std::optional<Rating> healthy = ring_rating(Paths(std::move(mended), paths.settings()));
  if (!now || !healthy || healthy->bandwidth < now->bandwidth) return {};
  return Bandwidth{healthy->bandwidth.gb_per_s - now->bandwidth.gb_per_s};
}

}  // namespace

void missing_links(const CheckInput& input, Findings& findings) {
  const Machine& machine = input.paths.machine();
  const std::vector<Pair> missing = ExpectedLinks(input.paths).missing();
  if (missing.empty()) return;

  Finding finding{"missing-link",
                  Severity::warning,
                  "",
                  "",
                  "look for XGMI errors in the kernel log, then reset the GPUs; if this is a file, "
                  "add the links",
                  bandwidth_lost(input.paths, missing)};
  std::vector<std::string> names;
  for (const auto& [a, b] : missing) {
    const Gpu& from = machine.gpus[a];
    const Gpu& to = machine.gpus[b];
    finding.devices.insert(finding.devices.end(),
                           {location_of(machine, from.pci), location_of(machine, to.pci)});
    names.push_back(cat(physical_name_of(machine, from), " has none to ", address_of(machine, to)));
  }
  const Gpu& first = machine.gpus[missing.front().first];
  finding.where = locate(machine, first.markup, physical_name_of(machine, first));
  finding.message =
      cat("these GPUs ship with XGMI links that are not there: ", join_some(std::move(names), 4));
  findings.push_back(std::move(finding));
}

void assumed_values(const CheckInput& input, Findings& findings) {
  const Graph& graph = input.paths.graph();
  for (const Link::Kind kind :
       {Link::Kind::pcie, Link::Kind::xgmi, Link::Kind::socket, Link::Kind::network}) {
    std::vector<std::string> places;
    ByNode<bool> listed(graph.nodes.size());
    const Link* example = nullptr;
    for (const Link& link : graph.links) {
      const NodeId far = std::max(link.from, link.to);  // In the tree, the child.
      if (link.kind != kind || !link.assumed || listed[far]) continue;
      listed[far] = true;
      places.push_back(node_name(input.paths.machine(), graph, far));
      if (example == nullptr) example = &link;
    }
    if (example == nullptr || input.paths.machine().gpus.empty()) continue;
    findings.push_back({"assumed-value", Severity::note, places.front(),
                        cat("nothing gives a figure, so ", wire_name(*example), " at ",
                            example->capacity, " is assumed for ", join_some(places, 3)),
                        "if that is wrong, give the true value in an override file"});
  }
}

}  // namespace xtopo
