#include <algorithm>

#include "draw/picture_parts.hpp"

#include "base/text.hpp"
#include "report/show_rack.hpp"
#include "topo/tree.hpp"

namespace xtopo {
namespace {

/// What a picture shows of a host besides its devices.
struct HostMarks {
  std::set<NodeId> fabrics;
  std::set<std::pair<std::string, PciAddress>> warnings;
  bool operator==(const HostMarks&) const = default;
};

std::vector<HostMarks> marks_of(const Rack& rack, const Findings& warnings) {
  std::vector<HostMarks> marks(rack.hosts);
  for (const Rack::PodFabric& fabric : rack.fabrics) {
    for (const int host : fabric.hosts) marks[host].fabrics.insert(fabric.node);
  }
  for (const Finding& finding : warnings) {
    for (const auto& [address, host] : finding.devices)
      marks.at(host).warnings.emplace(finding.id, address);
  }
  return marks;
}

}  // namespace

FoldedHosts fold_hosts(const Paths& paths, const Findings& warnings) {
  const std::optional<Rack> rack = rack_of(paths.machine(), paths);
  if (!rack) return {};
  const std::vector<HostMarks> marks = marks_of(*rack, warnings);

  FoldedHosts folded;
  folded.hosts = rack->hosts;
  const ByCpu<int> numbers = host_numbers(paths.machine());
  for (const CpuIndex cpu : numbers.indices()) {
    const NodeId node = paths.graph().cpu_nodes[cpu];
    const int host = numbers[cpu];
    const auto kind = std::ranges::find_if(rack->kinds, [&](const Rack::LikeHosts& each) {
      return std::ranges::binary_search(each.hosts, host);
    });
    auto hosts = filtered(kind->hosts, [&](int other) { return marks[other] == marks[host]; });
    if (hosts.front() != host) {
      folded.hidden.insert(node);
      continue;
    }
    if (hosts.size() > 1) folded.labels[node] = {cat(hosts.size(), " like hosts:"), ranges(hosts)};
    if (kind != rack->kinds.begin()) folded.unusual.insert(node);
  }
  for (const Rack::PodFabric& fabric : rack->fabrics)
    folded.labels[fabric.node] = {members_text(fabric)};
  for (const Rack::LikeHosts& kind : std::span(rack->kinds).subspan(1))
    folded.differences.push_back(kind.differences);
  return folded;
}

}  // namespace xtopo
