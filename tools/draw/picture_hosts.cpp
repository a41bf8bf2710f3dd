#include "draw/picture_parts.hpp"

#include "base/text.hpp"
#include "report/show_rack.hpp"
#include "topo/tree.hpp"

namespace xtopo {
namespace {

/// What must be the same for one host to stand for another.
struct HostLook {
  std::size_t kind = 0;
  std::set<NodeId> fabrics;
  std::set<std::pair<std::string, PciAddress>> warnings;
  auto operator<=>(const HostLook&) const = default;
};

std::vector<HostLook> looks_of(const Rack& rack, const Findings& findings) {
  std::vector<HostLook> looks(rack.hosts);
  for (std::size_t kind = 0; kind < rack.kinds.size(); ++kind) {
    for (const int host : rack.kinds[kind].hosts) looks[host].kind = kind;
  }
  for (const Rack::PodFabric& fabric : rack.fabrics) {
    for (const int host : fabric.hosts) looks[host].fabrics.insert(fabric.node);
  }
  for (const Finding& finding : findings) {
    if (finding.severity == Severity::note) continue;
    for (const auto& [address, host] : finding.devices)
      looks.at(host).warnings.emplace(finding.id, address);
  }
  return looks;
}

}  // namespace

FoldedHosts fold_hosts(const Paths& paths, const Findings& findings) {
  const std::optional<Rack> rack = rack_of(paths.machine(), paths);
  if (!rack) return {};
  const std::vector<HostLook> looks = looks_of(*rack, findings);
  std::map<HostLook, std::vector<int>> alike;
  for (int host = 0; host < std::ssize(looks); ++host) alike[looks[host]].push_back(host);

  FoldedHosts folded;
  folded.hosts = rack->hosts;
  const ByCpu<int> numbers = host_numbers(paths.machine());
  for (const CpuIndex cpu : numbers.indices()) {
    const NodeId node = paths.graph().cpu_nodes[cpu];
    const HostLook& own = looks[numbers[cpu]];
    const std::vector<int>& hosts = alike.at(own);
    if (hosts.front() != numbers[cpu]) {
      folded.hidden.insert(node);
      continue;
    }
    if (hosts.size() > 1) folded.labels[node] = {cat(hosts.size(), " like hosts:"), ranges(hosts)};
    if (own.kind > 0) folded.unusual.insert(node);
  }
  for (const Rack::PodFabric& fabric : rack->fabrics)
    folded.labels[fabric.node] = {members_text(fabric)};
  for (const Rack::LikeHosts& kind : std::span(rack->kinds).subspan(1))
    folded.differences.push_back(kind.differences);
  return folded;
}

}  // namespace xtopo
