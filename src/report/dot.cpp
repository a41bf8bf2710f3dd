#include "report/dot.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "base/text.hpp"
#include "graph/build.hpp"
#include "report/layout.hpp"
#include "topo/catalogue.hpp"
#include "topo/device_name.hpp"
#include "topo/tree.hpp"

namespace xtopo {
namespace {

constexpr std::string_view kRed = "#d00000";
constexpr std::string_view kGreen = "#2e8b57";
/// None is red, which is kept for faults.
constexpr auto kRingColours = std::to_array<std::string_view>(
    {"#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#6a3d9a", "#8c6d31", "#333333"});

/// A quoted label of these lines. Graphviz gives a meaning to backslashes and to entities.
std::string label(const std::vector<std::string>& lines) {
  std::vector<std::string> escaped;
  for (const std::string& line : lines) {
    if (line.empty()) continue;
    std::string& out = escaped.emplace_back();
    for (const char letter : printable(line.substr(0, 200))) {
      if (letter == '"' || letter == '\\') out += '\\';
      out += letter;
      if (letter == '&') out += "amp;";
    }
  }
  return cat('"', join(escaped, "\\n"), '"');
}

std::string dot_id(NodeId node) { return cat('n', static_cast<std::uint32_t>(node)); }

class Drawing {
 public:
  Drawing(const Paths& paths, const Findings& findings)
      : machine_(paths.machine()), graph_(paths.graph()), boxes_(lay_out(graph_)) {
    for (const Box& box : boxes_) box_of_[box.node] = &box;
    for (const Finding& finding : findings) {
      if (finding.severity == Severity::note) continue;
      captions_.push_back(cat(finding.id, ": ", finding.message));
      (finding.id == "pcie-narrow" ? bad_uplinks_ : bad_devices_)
          .insert(finding.devices.begin(), finding.devices.end());
      for (std::size_t i = 1; i < finding.devices.size(); i += 2)
        bad_links_.emplace_back(finding.devices[i - 1], finding.devices[i]);
    }
  }

  std::string draw(std::span<const Channel> rings) && {
    constexpr std::size_t kCaptions = 5;
    if (captions_.size() > kCaptions + 1) {
      captions_[kCaptions] = cat("and ", captions_.size() - kCaptions, " more: run xtopo check");
      captions_.resize(kCaptions + 1);
    }
    out_ =
        cat("graph machine {\n  graph [layout=neato, outputorder=edgesfirst, pad=0.2, "
            "fontname=Helvetica, fontcolor=\"",
            kRed, "\", label=", label(captions_), "];\n",
            "  node [shape=box, style=\"filled,rounded\", fontname=Helvetica, fontsize=11, "
            "color=\"#555555\", margin=0.05, height=0.4, width=",
            kBoxWidth, "];\n", "  edge [fontname=Helvetica, fontsize=10, color=\"#777777\"];\n");
    for (const Box& box : boxes_) {
      draw_box(box);
      draw_uplink(box);
    }
    draw_peer_links(rings.empty() ? kGreen : "#dddddd");
    draw_bad_links();
    for (std::size_t ring = 0; ring < rings.size(); ++ring)
      draw_ring(rings[ring], kRingColours.at(ring % kRingColours.size()));
    return out_ + "}\n";
  }

 private:
  [[nodiscard]] std::optional<PciLocation> location(NodeId node) const {
    const Node& at = graph_.nodes[node];
    if (!at.place.pci || at.kind == Node::Kind::fabric) return {};
    return location_of(machine_, *at.place.pci);
  }

  [[nodiscard]] std::vector<std::string> gpu_lines(NodeId node) const {
    Partitions parts;
    for (const GpuIndex gpu : machine_.gpus.indices()) {
      if (graph_.gpu_nodes[gpu] == node) parts.push_back(gpu);
    }
    const Gpu& first = machine_.gpus[parts.front()];
    const Product* const product = product_of(machine_, first);
    const std::string_view name = product != nullptr
                                      ? product->name.substr(product->name.find(' ', 4) + 1)
                                  : first.arch ? *first.arch
                                               : std::string_view();
    return {cat(to_string(device_names(machine_, parts)), "  ", name),
            to_string(address_of(machine_, first)),
            first.partition ? count_of(parts.size(), "partition") : ""};
  }

  void draw_box(const Box& box) {
    const Node& node = graph_.nodes[box.node];
    std::vector<std::string> lines = {node_name(machine_, graph_, box.node)};
    std::string_view fill = "#eeeeee";
    if (node.kind == Node::Kind::gpu || node.kind == Node::Kind::fabric) fill = "#d8f0dc";
    if (node.kind == Node::Kind::gpu) lines = gpu_lines(box.node);
    if (node.kind == Node::Kind::cpu) {
      fill = "#dbe8fa";
      if (const std::string cpus = to_list(cpus_of(machine_.cpus[node.place.cpu]));
          !cpus.empty() && cpus.size() < 24)
        lines.push_back("CPUs " + cpus);
    } else if (node.nic) {
      fill = "#fdf0cf";
      const Nic& nic = machine_.nics[*node.nic];
      const std::optional<Bandwidth> speed = speed_of(nic);
      lines = {cat(device_name(machine_, *node.nic), "  ", nic.name.value_or("")),
               speed ? to_string(*speed) : ""};
    }
    const std::optional<PciLocation> at = location(box.node);
    out_ += cat("  ", dot_id(box.node), " [pos=\"", box.x, ',', box.y, "!\", fillcolor=\"", fill,
                "\", label=", label(lines),
                at && bad_devices_.contains(*at) ? cat(", penwidth=3, color=\"", kRed, '"') : "",
                "];\n");
  }

  /// The side of a box that faces the middle of the drawing, or away from it.
  [[nodiscard]] std::string side(NodeId node, bool inner) const {
    if (graph_.nodes[node].kind == Node::Kind::fabric) return dot_id(node);
    return cat(dot_id(node), box_of_.at(node)->on_left == inner ? ":e" : ":w");
  }

  void draw_uplink(const Box& box) {
    if (!box.parent) return;
    const Link* narrowest = nullptr;
    bool is_bad = false;
    std::vector<std::string> hops;
    for (const LinkId id : box.uplinks) {
      const Link& link = graph_.links[id];
      hops.push_back(node_name(machine_, graph_, link.from));
      if (const auto at = location(link.from))
        is_bad = is_bad || bad_uplinks_.contains(*at) ||
                 (link.from != box.node && bad_devices_.contains(*at));
      if (link.kind == Link::Kind::pcie &&
          (narrowest == nullptr || link.capacity < narrowest->capacity))
        narrowest = &link;
    }
    out_ += cat(
        "  ", side(*box.parent, true), " -- ", side(box.node, false),
        " [tooltip=", label({join(hops)}), ", label=",
        label({narrowest == nullptr ? ""
                                    : cat('x', narrowest->width, narrowest->assumed ? "?" : "")}),
        is_bad ? cat(", penwidth=3, color=\"", kRed, "\", fontcolor=\"", kRed, '"') : "", "];\n");
  }

  void draw_peer_links(std::string_view colour) {
    for (const Link& link : graph_.links) {
      const bool is_peer_link = link.kind == Link::Kind::xgmi || link.kind == Link::Kind::c2c;
      if (!is_peer_link || (link.from > link.to && link_across(graph_, link.to, link.from)))
        continue;
      out_ += cat("  ", side(link.from, true), " -- ", side(link.to, true), " [color=\"", colour,
                  "\", penwidth=", 1.3 * std::min(link.width, 4),
                  link.width > 1 && colour == kGreen
                      ? cat(", fontcolor=\"", kGreen, "\", label=\" x", link.width, " \"")
                      : "",
                  "];\n");
    }
  }

  void draw_bad_links() {
    std::map<PciLocation, NodeId> gpus;
    for (const NodeId node : graph_.gpu_nodes) gpus.emplace(location(node).value(), node);
    for (const auto& [from, to] : bad_links_) {
      if (!gpus.contains(from) || !gpus.contains(to)) continue;
      out_ += cat("  ", side(gpus[from], true), " -- ", side(gpus[to], true),
                  " [style=dashed, penwidth=3, color=\"", kRed, "\"];\n");
    }
  }

  void draw_ring(const Channel& ring, std::string_view colour) {
    std::vector<NodeId> nodes;
    if (ring.entry) nodes.push_back(graph_.nic_nodes[*ring.entry]);
    for (const GpuIndex gpu : ring.gpus) nodes.push_back(graph_.gpu_nodes[gpu]);
    nodes.push_back(ring.exit ? graph_.nic_nodes[*ring.exit] : nodes.front());
    for (std::size_t i = 1; i < nodes.size(); ++i) {
      if (nodes[i - 1] != nodes[i])
        out_ += cat("  ", side(nodes[i - 1], true), " -- ", side(nodes[i], true),
                    " [dir=forward, arrowsize=0.6, penwidth=1.5, color=\"", colour, "\"];\n");
    }
  }

  const Machine& machine_;
  const Graph& graph_;
  std::vector<Box> boxes_;
  std::map<NodeId, const Box*> box_of_;
  std::vector<std::string> captions_;
  std::set<PciLocation> bad_devices_;
  std::set<PciLocation> bad_uplinks_;
  std::vector<std::pair<PciLocation, PciLocation>> bad_links_;
  std::string out_;
};

}  // namespace

std::string to_dot(const Paths& paths, const Findings& findings, std::span<const Channel> rings) {
  return Drawing(paths, findings).draw(rings);
}

}  // namespace xtopo
