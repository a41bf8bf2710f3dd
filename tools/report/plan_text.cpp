#include <fmt/format.h>

#include "base/text.hpp"
#include "report/reports.hpp"

namespace xtopo {
namespace {

/// "nic0 > 0-7 16-23 8-15 > nic1": the partitions of a GPU stay together.
std::string channel_text(const Machine& machine, const Channel& channel, bool with_exit) {
  std::vector<std::string> parts;
  if (channel.entry) parts.push_back(cat(device_name(machine, *channel.entry), " >"));
  std::vector<DeviceName> devs;
  for (std::size_t i = 0; i < channel.gpus.size(); ++i) {
    const Gpu& gpu = machine.gpus[channel.gpus[i]];
    devs.push_back(device_name(machine, channel.gpus[i]));
    if (i + 1 < channel.gpus.size() && machine.gpus[channel.gpus[i + 1]].pci == gpu.pci) continue;
    parts.push_back(numbers_of(devs));
    devs.clear();
  }
  if (channel.exit && with_exit) parts.push_back(cat("> ", device_name(machine, *channel.exit)));
  return join(parts, " ");
}

std::string channels_text(const Machine& machine, const std::vector<Channel>& channels,
                          bool with_exit) {
  std::string text;
  for (std::size_t i = 0; i < channels.size(); ++i)
    text += wrap(fmt::format("{:>5}  {}", i, channel_text(machine, channels[i], with_exit)), 7);
  return text;
}

std::string rating_text(const Graph& graph, const Rating& rating, std::size_t channels) {
  return fmt::format("{} on {}; {} between GPUs{}", to_string(rating.bandwidth),
                     count_of(channels, "channel"), class_name(graph, rating.between_gpus),
                     rating.to_nics ? fmt::format(", {} to NICs", to_string(*rating.to_nics)) : "");
}

std::string link_text(const Paths& paths, LinkId id) {
  const Link& link = paths.graph().links[id];
  const std::string from = node_name(paths.machine(), paths.graph(), link.from);
  if (link.kind == Link::Kind::staging)
    return cat(from, ": staging ", id == paths.graph().nodes[link.from].staging_out ? "to" : "from",
               " host memory, ", link.capacity);
  if (link.from == link.to) return cat(from, ": ", wire_name(link), ", ", link.capacity);
  return cat(from, " to ", node_name(paths.machine(), paths.graph(), link.to), ": ",
             wire_name(link), ", ", link.capacity, link.assumed ? " (assumed)" : "");
}

std::string bound_text(const Paths& paths, const Bound& bound, const Style& style) {
  constexpr std::size_t kListed = 8;
  std::string text =
      style.bold("Bound") +
      wrap(fmt::format("{:7}{}: {}", "", to_string(bound.bandwidth), bound.reason), 7).substr(5);
  for (std::size_t i = 0; i < std::min(bound.links.size(), kListed); ++i)
    text += fmt::format("{:7}{}\n", "", link_text(paths, bound.links[i]));
  if (bound.links.size() > kListed)
    text += fmt::format("{:7}and {} more, which --json lists\n", "", bound.links.size() - kListed);
  return text;
}

std::string rails_text(const Plan& plan) {
  if (plan.crossing == Crossing::none || plan.odd_rings == plan.rings) return "";
  return wrap(
      fmt::format("{:7}Odd hosts {}, so each ring stays on one rail between hosts{}.", "",
                  plan.crossing == Crossing::mirrored ? "swap channels 0 and 1, 2 and 3, and so on"
                                                      : "run each ring backwards",
                  plan.hosts % 2 == 0 ? ""
                  : plan.closing_rings[0].empty()
                      ? ", except from the last host to the first"
                      : ". The last two hosts close each ring by other NICs"),
      7);
}

std::string graph_file_text(const PlanReport& report, const Style& style) {
  const RatedGraphFile& file = report.graph_file.value();
  const std::optional<Rating>& rating = file.rating;
  std::string text = fmt::format("\n{}   {} is valid\n", style.bold("File"), file.name);
  if (!rating) return text + "       It has no rings to rate.\n";
  text +=
      fmt::format("{:7}{}\n{:7}That is {:.0f}% of what the rings above deliver.\n", "",
                  rating_text(report.paths.graph(), *rating, file.rings.size()), "",
                  100 * rating->bandwidth.gb_per_s / report.plan.ring_rating.bandwidth.gb_per_s);
  if (rating->bandwidth > report.plan.bound.bandwidth)
    text += fmt::format(
        "{:7}The file uses NICs or orders that the bound above excludes. Its bound is {}.\n", "",
        to_string(file.bound));
  text +=
      fmt::format("{:7}Stock RCCL would run {} from it, at {}.\n", "",
                  count_of(file.in_rccl.channels, "channel"), to_string(file.in_rccl.bandwidth));
  if (rating->bottleneck)
    text += fmt::format("{:7}Busiest: {}\n", "", link_text(report.paths, *rating->bottleneck));
  return text;
}

std::string seats_text(const PlanReport& report, const Style& style) {
  const auto dev_text = [](std::optional<Dev> nic) { return nic ? cat("nic", *nic) : ""; };
  const auto tree_text = [](const TreeSeat& tree) {
    const std::vector<int> children =
        transformed(tree.children, [](Rank child) { return number(child); });
    return cat(tree.parent ? cat(*tree.parent) : "-", " / ",
               children.empty() ? "-" : ranges(children));
  };
  Table table({"rank", "channel", "previous", "in by", "next", "out by", "parent / children",
               "second tree", "tree NIC"});
  for (std::size_t rank = 0; rank < report.seats.size(); ++rank) {
    for (std::size_t channel = 0; channel < report.seats[rank].size(); ++channel) {
      const Seat& seat = report.seats[rank][channel];
      table.add({cat(rank), cat(channel), cat(seat.previous), dev_text(seat.receive_nic),
                 cat(seat.next), dev_text(seat.send_nic), tree_text(seat.trees[0]),
                 tree_text(seat.trees[1]), dev_text(seat.tree_nic)});
    }
  }
  return '\n' + table.text(style);
}

}  // namespace

std::string to_text(const PlanReport& report, const Style& style) {
  const Machine& machine = report.paths.machine();
  const Plan& plan = report.plan;
  if (!plan.ring_rating.moves_data())
    return "One whole GPU on one host moves no data, so there is nothing to plan.\n";
  const double share = 100 * plan.ring_rating.bandwidth.gb_per_s / plan.bound.bandwidth.gb_per_s;
  std::string text =
      fmt::format("Plan for {}. Bandwidths are ceilings in the model, not measurements.\n\n",
                  count_of(report.hosts, "host") +
                      (plan.hosts < report.hosts ? " in " + count_of(plan.hosts, "pod") : ""));
  if (report.slowest_host) text += cat("The job is limited by ", *report.slowest_host, ".\n\n");
  if (report.on_network)
    text += cat("The network holds these rings to ", *report.on_network, ".\n\n");
  if (!report.shown_hosts.empty() && !report.shown_hosts.front().empty())
    text += wrap(cat("The hosts differ. These are the rings of ", join_some(report.shown_hosts, 4),
                     '.'),
                 0) +
            '\n';
  text += fmt::format("{}  {};\n       {}\n", style.bold("Rings"),
                      rating_text(report.paths.graph(), plan.ring_rating, plan.rings.size()),
                      plan.optimal ? "the best possible on this wiring"
                                   : fmt::format("{:.1f}% of the bound", share));
  text += channels_text(machine, plan.rings, true) + rails_text(plan);
  text += '\n' + bound_text(report.paths, plan.bound, style);
  text += fmt::format("\n{}  {}\n", style.bold("Trees"),
                      rating_text(report.paths.graph(), plan.tree_rating, plan.trees.size()));
  text += fmt::format("{:7}{}they follow the rings; the bound on any trees is {}\n", "",
                      plan.balanced_trees ? "balanced; " : "", to_string(plan.tree_bound));
  text += channels_text(machine, plan.trees, false);
  if (report.graph_file) text += graph_file_text(report, style);
  if (!report.seats.empty()) text += seats_text(report, style);
  return text + settings_text(report.paths.settings());
}

}  // namespace xtopo
