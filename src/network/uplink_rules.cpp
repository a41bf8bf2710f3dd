// A switch's "peers" are the switches of its level in the same group of the level above. They show
// how many uplinks the switch should have, and at what rate.
#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "network/switch_groups.hpp"
#include "topo/finding_ids.hpp"
#include "topo/loss.hpp"

namespace xtopo {
namespace {

constexpr std::size_t kUplinksNamed = 4;

struct SwitchCables {
  std::vector<const Network::Uplink*> up;
  int down = 0;
  Bandwidth fastest;  ///< The rate of the switch's fastest port.
};

BySwitch<SwitchCables> cables_of(const Network& network) {
  BySwitch<SwitchCables> cables(network.switches.size());
  const auto note_rate = [&](SwitchIndex at, std::optional<Bandwidth> rate) {
    if (rate) cables[at].fastest = std::max(cables[at].fastest, *rate);
  };
  for (const SwitchIndex at : network.switches.indices())
    cables[at].down = network.switches[at].unnamed_ports;
  for (const Network::Host& host : network.hosts) {
    for (const Network::Port& port : host.ports) {
      ++cables[port.leaf].down;
      note_rate(port.leaf, port.rate);
    }
  }
  for (const Network::Uplink& link : network.uplinks) {
    note_rate(link.lower, link.rate);
    note_rate(link.upper, link.rate);
    if (network.switches[link.lower].level == network.switches[link.upper].level) continue;
    cables[link.lower].up.push_back(&link);
    ++cables[link.upper].down;
  }
  return cables;
}

class PeerSwitches {
 public:
  PeerSwitches(const Network& network, const BySwitch<SwitchCables>& cables,
               const std::vector<SwitchIndex>& peers)
      : network_(network), cables_(cables) {
    std::map<SwitchIndex, std::size_t> links_to;
    for (const SwitchIndex peer : peers) {
      up_.add(static_cast<int>(cables[peer].up.size()));
      down_.add(cables[peer].down);
      for (const Network::Uplink* link : cables[peer].up) {
        ++links_to[link->upper];
        if (link->rate) rate_.add(*link->rate);
      }
    }
    for (const auto& [upper, links] : links_to) {
      const std::size_t rounded_mean = (2 * links + peers.size()) / (2 * peers.size());
      if (rounded_mean > 0) usual_links_to_[upper] = static_cast<int>(rounded_mean);
    }
  }

  void check_count(SwitchIndex at, Findings& findings) const {
    const SwitchCables& own = cables_[at];
    const auto count = static_cast<int>(own.up.size());
    const int usual = up_.winner();
    if (count >= usual || 2 * up_.for_winner() < up_.total()) return;
    // A switch with few hosts may have been given few uplinks to match.
    if (2 * own.down <= down_.winner() && count * down_.winner() >= usual * own.down) return;

    std::map<SwitchIndex, int> lacking = usual_links_to_;
    for (const Network::Uplink* link : own.up) --lacking[link->upper];
    std::vector<std::string> gaps;
    for (const auto& [upper, links] : lacking) {
      if (links > 0) gaps.push_back(cat(links, " to ", network_.switches[upper].name));
    }
    const std::string& name = network_.switches[at].name;
    findings.push_back(
        {"cable-missing", severity_of_loss({1.0 * count}, {1.0 * usual}), name,
         cat(name, " has ", count_of(count, "uplink"), ", and ", up_.for_winner(),
             up_.for_winner() == 1 ? " switch like it has " : " switches like it have ", usual,
             gaps.empty() ? "" : ". It lacks ", join_some(gaps, kUplinksNamed)),
         "check those cables, and the ports at both ends"});
  }

  void check_rates(SwitchIndex at, Findings& findings) const {
    std::vector<std::string> faults;
    double lost = 0;
    double expected_sum = 0;
    for (const Network::Uplink* link : cables_[at].up) {
      if (!link->rate) continue;
      // A switch of an older generation runs all its ports more slowly, and that is no fault.
      const Bandwidth expected =
          std::min({rate_.winner(), cables_[at].fastest, cables_[link->upper].fastest});
      expected_sum += expected.gb_per_s;
      if (*link->rate >= expected) continue;
      lost += expected.gb_per_s - link->rate->gb_per_s;
      faults.push_back(cat(network_.switches[link->upper].name, " at ", cable_rate(*link->rate)));
    }
    if (faults.empty()) return;
    const std::string& name = network_.switches[at].name;
    findings.push_back({"cable-slow", severity_of_loss({expected_sum - lost}, {expected_sum}), name,
                        cat(name, " is linked to ", join_some(faults, kUplinksNamed),
                            ". Most such links run at ", cable_rate(rate_.winner())),
                        "reseat or replace the cable"});
  }

 private:
  const Network& network_;
  const BySwitch<SwitchCables>& cables_;
  Votes<int> up_;
  Votes<int> down_;
  Votes<Bandwidth> rate_;
  std::map<SwitchIndex, int> usual_links_to_;
};

}  // namespace

BySwitch<Findings> check_uplinks(const Network& network, const SwitchGroups& groups) {
  std::map<std::pair<std::size_t, SwitchIndex>, std::vector<SwitchIndex>> peers_by_group;
  for (const SwitchIndex at : network.switches.indices()) {
    const std::size_t above = network.switches[at].level + 1;
    if (above < groups.size()) peers_by_group[{above, groups[above][at]}].push_back(at);
  }

  const BySwitch<SwitchCables> cables = cables_of(network);
  BySwitch<Findings> findings(network.switches.size());
  for (const auto& [group, peers] : peers_by_group) {
    const PeerSwitches rules(network, cables, peers);
    for (const SwitchIndex at : peers) {
      rules.check_count(at, findings[at]);
      rules.check_rates(at, findings[at]);
    }
  }
  return findings;
}

}  // namespace xtopo
