#include "support/sim_network.hpp"

#include <algorithm>
#include <deque>
#include <map>

#include "base/text.hpp"

namespace xtopo::sim {
namespace {

struct ScanNode {
  struct Peer {
    const ScanNode* node;
    std::size_t port;
    std::string rate;
  };
  bool is_switch;
  std::size_t number;  ///< Its GUID and its LID.
  std::string description;
  std::vector<Peer> peers = {};  ///< From port 1.

  [[nodiscard]] std::string id() const {
    return cat(is_switch ? "\"S-" : "\"H-", bare_hex(number, 16), '"');
  }
  [[nodiscard]] std::string port(std::size_t at) const {
    return cat('[', at, ']', is_switch ? "" : cat('(', bare_hex(number), ") "));
  }
  [[nodiscard]] std::string end(std::size_t at) const {
    return cat(is_switch ? "SW " : "CA ", number, ' ', at, ' ', hex(number, 16));
  }
};

std::deque<ScanNode> scan(const Cabling& cabling) {
  std::deque<ScanNode> nodes;
  const auto connect = [](ScanNode& one, ScanNode& other, const std::string& rate) {
    one.peers.push_back({&other, other.peers.size() + 1, rate});
    other.peers.push_back({&one, one.peers.size(), rate});
  };
  const auto add = [&](bool is_switch, const std::string& description) -> ScanNode& {
    return nodes.emplace_back(ScanNode{is_switch, nodes.size() + 1, description});
  };
  std::map<std::string, ScanNode*> switches;
  const auto switch_named = [&](const std::string& name) -> ScanNode& {
    ScanNode*& node = switches[name];
    if (node == nullptr) node = &add(true, cat("MF0;", name, ":MQM9700/U1"));
    return *node;
  };
  for (const Cabling::Port& port : cabling.ports) {
    ScanNode& leaf = switch_named(port.leaf);
    connect(leaf, add(false, port.description), port.rate);
  }
  for (const Cabling::Uplink& link : cabling.uplinks) {
    ScanNode& lower_switch = switch_named(link.lower);
    connect(lower_switch, switch_named(link.upper), link.rate);
  }
  for (const auto& [name, node] : switches)
    connect(*node, add(false, "Mellanox Technologies Aggregation Node"), "4xNDR");
  return nodes;
}

std::string record_of(const ScanNode& node) {
  std::string text =
      cat("\nvendid=0x2c9\n", node.is_switch ? "switchguid=" : "caguid=", hex(node.number), '\n',
          node.is_switch ? "Switch\t" : "Ca\t", node.peers.size(), ' ', node.id(), "\t\t# \"",
          node.description, '"',
          node.is_switch ? cat(" enhanced port 0 lid ", node.number, " lmc 0\n") : "\n");
  std::size_t port = 0;
  for (const ScanNode::Peer& peer : node.peers) {
    text += cat(node.port(++port), '\t', peer.node->id(), peer.node->port(peer.port), "\t\t# ",
                node.is_switch ? "" : cat("lid ", node.number, " lmc 0 "), '"',
                peer.node->description, "\" lid ", peer.node->number, ' ', peer.rate, '\n');
  }
  return text;
}

std::string five_digits(int number) { return std::to_string(100'000 + number).substr(1); }

int groups_for(int items, int size) { return (items + size - 1) / size; }

}  // namespace

std::string node_name(int host) { return "node" + five_digits(host); }

std::vector<std::string> node_names(int hosts) {
  std::vector<std::string> names;
  for (int host = 0; host < hosts; ++host) names.push_back(node_name(host));
  return names;
}

std::string three_level_conf(int hosts, int hosts_per_leaf, int leaves_per_spine) {
  const int leaves = groups_for(hosts, hosts_per_leaf);
  const int spines = groups_for(leaves, leaves_per_spine);
  std::string text = cat("SwitchName=core Switches=spine[0-", spines - 1, "]\n");
  for (int spine = 0; spine < spines; ++spine) {
    text += cat("SwitchName=spine", spine, " Switches=leaf[", spine * leaves_per_spine, '-',
                std::min(leaves, (spine + 1) * leaves_per_spine) - 1, "]\n");
  }
  for (int leaf = 0; leaf < leaves; ++leaf) {
    text += cat("SwitchName=leaf", leaf, " Nodes=node[", five_digits(leaf * hosts_per_leaf), '-',
                five_digits(std::min(hosts, (leaf + 1) * hosts_per_leaf) - 1), "]\n");
  }
  return text;
}

std::string three_level_address(int host, int hosts_per_leaf, int leaves_per_spine) {
  const int leaf = host / hosts_per_leaf;
  return cat("core.spine", leaf / leaves_per_spine, ".leaf", leaf, '.', node_name(host));
}

std::vector<Cabling::Port>::iterator Cabling::port(int host, int rail) {
  return std::ranges::find(ports, cat(node_name(host), " mlx5_", rail), &Port::description);
}

std::string Cabling::ibnetdiscover() const {
  const std::deque<ScanNode> nodes = scan(*this);
  std::string text = "#\n# Topology file: generated on Thu Jan  1 00:00:00 2026\n#\n";
  for (const bool switches : {true, false}) {
    for (const ScanNode& node : nodes) {
      if (node.is_switch == switches) text += record_of(node);
    }
  }
  return text;
}

std::string Cabling::ibnetdiscover_ports() const {
  std::string text;
  for (const ScanNode& node : scan(*this)) {
    std::size_t port = 0;
    for (const ScanNode::Peer& peer : node.peers) {
      const std::size_t speed = peer.rate.find('x') + 1;
      text += cat(node.end(++port), ' ', peer.rate.substr(0, speed), ' ', peer.rate.substr(speed),
                  " - ", peer.node->end(peer.port), " ( '", node.description, "' - '",
                  peer.node->description, "' )\n");
    }
  }
  return text;
}

Cabling rail_optimised(const RailShape& shape) {
  Cabling cabling;
  for (int host = 0; host < shape.hosts; ++host) {
    for (int rail = 0; rail < shape.rails; ++rail) {
      cabling.ports.push_back({cat(node_name(host), " mlx5_", rail),
                               cat("leaf", host / shape.hosts_per_unit, '-', rail)});
    }
  }
  const auto join_to_all = [&](const std::string& from, const std::string& prefix, int switches,
                               int links) {
    for (int link = 0; link < switches * links; ++link)
      cabling.uplinks.push_back({from, cat(prefix, link / links)});
  };
  const int units = groups_for(shape.hosts, shape.hosts_per_unit);
  const int units_per_pod = shape.units_per_pod > 0 ? shape.units_per_pod : units;
  for (int unit = 0; unit < units; ++unit) {
    for (int rail = 0; rail < shape.rails; ++rail) {
      join_to_all(cat("leaf", unit, '-', rail), cat("spine", unit / units_per_pod, '-'),
                  shape.spines, shape.links_per_spine);
    }
  }
  for (int pod = 0; pod < groups_for(units, units_per_pod); ++pod) {
    for (int spine = 0; spine < shape.spines; ++spine)
      join_to_all(cat("spine", pod, '-', spine), cat("core", spine, '-'), shape.cores,
                  shape.links_per_core);
  }
  return cabling;
}

}  // namespace xtopo::sim
