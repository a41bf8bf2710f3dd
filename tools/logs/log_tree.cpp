// A device's children are indented to the column at which its own name starts.
#include "logs/log_tree.hpp"

#include <algorithm>
#include <bit>

#include "base/limits.hpp"
#include "io/scanner.hpp"

namespace xtopo {
namespace {

/// Enough for the maximum number of partitions, each linked to a few hundred others.
constexpr std::size_t kMaxTreeLines = 65536;
constexpr double kFastestPrintedLink = 1e6;

/// By PrintedNode::Kind.
constexpr std::array kPrintedKinds = {"CPU", "PCI", "DEV", "GPU", "NIC", "NET", "NVS"};
/// By PrintedNode::Link.
constexpr std::array kPrintedLinks = {"PCI", "XGMI", "NVL", "C2C", "LOC", "SYS", "NET"};

PrintedNode::Link printed_link(std::string_view name) {
  if (name == "QPI") return PrintedNode::Link::socket;
  return enumerator_named<PrintedNode::Link>(kPrintedLinks, name)
      .value_or(PrintedNode::Link::other);
}

/// "47000", or with the number of its host, "0-47000".
std::optional<std::uint64_t> take_node_id(Scanner& scan) {
  const std::optional<std::uint64_t> first = scan.hex_number();
  if (!first || !scan.rest().starts_with('-')) return first;
  scan.take("-");
  const std::optional<std::uint64_t> local = scan.hex_number();
  if (!local) return {};
  return *first << std::countr_zero(packed::kSystem) | (*local & ~packed::kSystem);
}

/// Reads the bracketed fields into `node.detail`. Returns false if there are none.
bool take_node_detail(Scanner& scan, PrintedNode& node) {
  const auto inside = scan.take("(") ? scan.take_through(")") : std::nullopt;
  if (!inside) return false;
  std::vector<std::string_view> fields = split(*inside, '/');
  const bool is_port = node.kind == PrintedNode::Kind::net;
  // A port's last three fields are GUID, port number and bandwidth. New releases prepend more.
  if (is_port && fields.size() > 3) fields.erase(fields.begin(), fields.end() - 3);
  const bool is_decimal =
      node.kind == PrintedNode::Kind::cpu || node.kind == PrintedNode::Kind::gpu;
  for (std::size_t i = 0; i < std::min(fields.size(), node.detail.size()); ++i) {
    const int base = is_decimal || (is_port && i > 0) ? 10 : 16;
    node.detail.at(i) = parse_integer<std::uint64_t>(fields[i], base).value_or(0);
  }
  return true;
}

bool is_valid_child(const PrintedNode& node, const PrintedNode& parent) {
  using enum PrintedNode::Kind;
  switch (node.link) {
    case PrintedNode::Link::pci:
      return node.kind != cpu && (parent.kind == cpu || parent.kind == pci);
    case PrintedNode::Link::xgmi:
    case PrintedNode::Link::nvlink:
      return parent.kind != pci && (parent.kind != cpu || node.kind != cpu);
    case PrintedNode::Link::network: return parent.kind == nic;
    default: return true;
  }
}

}  // namespace

PciAddress alias_in(std::uint64_t id) {
  const std::uint64_t partition =
      (id & packed::kPartitionIndex) >> std::countr_zero(packed::kPartitionIndex);
  return {static_cast<std::uint32_t>((id & packed::kBusId) >> 20),
          static_cast<std::uint8_t>(id >> 12), static_cast<std::uint8_t>(id >> 4),
          static_cast<std::uint8_t>((id & 0xf) | partition)};
}

bool PrintedTree::add_line(std::string_view text) {
  PrintedNode node;
  Scanner scan(text);
  if (scan.take("+ ")) {
    node.link = printed_link(scan.take_through("[").value_or(""));
    node.gb_per_s = scan.real().value_or(-1);
    if (node.gb_per_s < 0 || node.gb_per_s > kFastestPrintedLink || !scan.take("] - "))
      return false;
    const std::size_t column = text.find('+');
    while (!open_.empty() && open_.back().child_column > column) open_.pop_back();
    if (open_.empty() || open_.back().child_column != column) return false;
    node.parent = open_.back().index;
  } else {
    open_.clear();
  }

  const std::size_t name_column = node.parent < 0 ? 0 : text.size() - scan.rest().size();
  node.kind =
      enumerator_named<PrintedNode::Kind>(kPrintedKinds, scan.take_through("/").value_or(""))
          .value_or(PrintedNode::Kind::other);
  const std::optional<std::uint64_t> id = take_node_id(scan);
  if (!id || nodes_.size() >= kMaxTreeLines || open_.size() > kMaxNesting) return false;
  node.id = *id;
  const bool has_detail = take_node_detail(scan, node);
  if (node.kind == PrintedNode::Kind::gpu && node.is_device() && !has_detail) return false;
  if (node.parent < 0 ? node.kind != PrintedNode::Kind::cpu
                      : !is_valid_child(node, nodes_[node.parent]))
    return false;

  if (node.is_device()) open_.push_back({name_column, static_cast<int>(nodes_.size())});
  nodes_.push_back(node);
  return true;
}

std::map<std::uint64_t, int> PrintedTree::gpus_by_host() const {
  std::map<std::uint64_t, int> counts;
  std::uint64_t host = 0;
  for (const PrintedNode& node : nodes_) {
    if (node.parent < 0) host = node.host();
    if (node.is_gpu()) ++counts[host];
  }
  return counts;
}

void PrintedTree::add_host(const PrintedTree& other, std::uint64_t from, std::uint64_t to) {
  bool is_wanted = false;
  int shift = 0;
  for (int index = -1; PrintedNode node : other.nodes_) {
    ++index;
    if (node.parent < 0) {
      is_wanted = node.host() == from;
      shift = static_cast<int>(nodes_.size()) - index;
    } else {
      node.parent += shift;
    }
    // A link to another host's GPU is the fabric, which is added later.
    if (!node.is_device() && node.kind != PrintedNode::Kind::gpu_switch && node.host() != from &&
        (node.link == PrintedNode::Link::xgmi || node.link == PrintedNode::Link::nvlink))
      node.link = PrintedNode::Link::other;
    node.id = (node.id & ~packed::kSystem) | to << std::countr_zero(packed::kSystem);
    if (is_wanted) nodes_.push_back(node);
  }
}

std::tuple<int, int, std::size_t, double> PrintedTree::extent() const {
  double gb_per_s = 0;
  for (const PrintedNode& node : nodes_) gb_per_s += node.gb_per_s;
  return {std::ranges::count_if(nodes_, &PrintedNode::is_gpu),
          std::ranges::count(nodes_, PrintedNode::Kind::net, &PrintedNode::kind), nodes_.size(),
          -gb_per_s};
}

}  // namespace xtopo
