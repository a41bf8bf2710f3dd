// Rules about the links between GPUs.
#include <algorithm>
#include <utility>

#include "check/rules.hpp"
#include "graph/figures.hpp"
#include "graph/route.hpp"
#include "topo/catalogue.hpp"
#include "topo/text.hpp"
#include "topo/wiring.hpp"

namespace xtopo {
namespace {

using Pair = std::pair<std::size_t, std::size_t>;

/// Which pairs of physical GPUs, each named by its first partition, should be linked and are not.
class LinkSurvey {
 public:
  explicit LinkSurvey(const Paths& paths) : machine_(paths.machine()), graph_(paths.graph()) {
    for (const std::vector<std::size_t>& partitions : physical_gpus(machine_))
      gpus_.push_back(partitions.front());
  }

  [[nodiscard]] std::vector<Pair> missing() const {
    std::vector<Pair> pairs;
    for (const std::size_t gpu : gpus_) {
      const Board board = board_of(gpu);
      const std::vector<std::size_t> mates = board_mates(gpu, board);
      // In a full mesh every pair is linked. Otherwise only a whole board shows what is missing.
      const bool is_mesh = board.peers + 1 == board.gpus && !board.optional;
      if (mates.size() > board.gpus || (!is_mesh && mates.size() < board.gpus)) continue;
      const auto is_short = [&](std::size_t member) {
        return std::cmp_less(
            std::ranges::count_if(mates, [&](std::size_t mate) { return linked(member, mate); }),
            board.peers);
      };
      for (const std::size_t mate : mates) {
        if (gpu < mate && !linked(gpu, mate) && is_short(gpu) && is_short(mate))
          pairs.emplace_back(gpu, mate);
      }
    }
    return pairs;
  }

 private:
  /// A link in one direction only is another rule's business.
  [[nodiscard]] bool linked(std::size_t a, std::size_t b, bool may_relay = false) const {
    const auto reaches = [&](std::size_t from, std::size_t to) {
      return route_between_gpus(graph_, graph_.gpu_nodes[from], graph_.gpu_nodes[to], may_relay)
                 .path_class != PathClass::dis;
    };
    return a != b && (reaches(a, b) || reaches(b, a));
  }

  [[nodiscard]] Board board_of(std::size_t index) const {
    const Gpu& gpu = machine_.gpus[index];
    if (const Product* const product = product_of(machine_, gpu)) return product->board;
    // Every known product of these generations that has XGMI at all is a full mesh.
    const bool has_xgmi = !graph_.nodes[graph_.gpu_nodes[index]].across.empty();
    return has_xgmi && (has_arch(gpu, "gfx94") || has_arch(gpu, "gfx95")) ? Board{8, 7} : Board{};
  }

  [[nodiscard]] std::vector<std::size_t> board_mates(std::size_t index, const Board& board) const {
    const Gpu& gpu = machine_.gpus[index];
    std::vector<std::size_t> mates;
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
  std::vector<std::size_t> gpus_;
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

void missing_links(const Patient& patient, Findings& findings) {
  const Machine& machine = patient.paths.machine();
  const std::vector<Pair> missing = LinkSurvey(patient.paths).missing();
  if (missing.empty()) return;

  Finding finding{"missing-link",
                  Severity::warning,
                  "",
                  "",
                  "look for XGMI errors in the kernel log, then reset the GPUs; if this is a file, "
                  "add the links",
                  bandwidth_lost(patient.paths, missing)};
  std::vector<std::string> names;
  for (const auto& [a, b] : missing) {
    const PciAddress from = address_of(machine, machine.gpus[a]);
    const PciAddress to = address_of(machine, machine.gpus[b]);
    finding.devices.insert(finding.devices.end(), {from, to});
    names.push_back(cat("GPU ", from, " has none to ", to));
  }
  const Gpu& first = machine.gpus[missing.front().first];
  finding.where = locate(machine, first.markup, cat("GPU ", address_of(machine, first)));
  finding.message =
      cat("these GPUs ship with XGMI links that are not there: ", join_some(std::move(names), 4));
  findings.push_back(std::move(finding));
}

void assumed_values(const Patient& patient, Findings& findings) {
  const Graph& graph = patient.paths.graph();
  for (const Link::Kind kind :
       {Link::Kind::pcie, Link::Kind::xgmi, Link::Kind::socket, Link::Kind::network}) {
    std::vector<std::string> places;
    std::vector<bool> listed(graph.nodes.size());
    const Link* example = nullptr;
    for (const Link& link : graph.links) {
      const NodeId far = std::max(link.from, link.to);  // In the tree, the child.
      if (link.kind != kind || !link.assumed || listed[far]) continue;
      listed[far] = true;
      places.push_back(node_name(patient.paths.machine(), graph, far));
      if (example == nullptr) example = &link;
    }
    if (example == nullptr || patient.paths.machine().gpus.empty()) continue;
    findings.push_back({"assumed-value", Severity::note, places.front(),
                        cat("nothing gives a figure, so ", wire_name(*example), " at ",
                            example->capacity, " is assumed for ", join_some(places, 3)),
                        "if that is wrong, give the true value in an override file"});
  }
}

}  // namespace xtopo
