#include "render/json.hpp"
#include "report/reports.hpp"

namespace xtopo {
namespace {

Json channels_json(const Machine& machine, const std::vector<Channel>& channels) {
  Json list = Json::array();
  for (const Channel& channel : channels) {
    const std::vector<DeviceName> gpus = device_names(machine, channel.gpus);
    list.push_back({{"entry_nic", nic_dev(machine, channel.entry)},
                    {"gpus", transformed(gpus, &DeviceName::number)},
                    {"exit_nic", nic_dev(machine, channel.exit)}});
    if (const Json hosts = hosts_json(gpus); !hosts.is_null()) list.back()["gpu_hosts"] = hosts;
    if (channel.entry) add_host(list.back(), "entry_host", device_name(machine, *channel.entry));
    if (channel.exit) add_host(list.back(), "exit_host", device_name(machine, *channel.exit));
  }
  return list;
}

Json rated_json(const Machine& machine, const std::vector<Channel>& channels,
                const Rating& rating) {
  return {{"gb_per_s", gb_per_s_json(rating)},
          {"channels", channels.size()},
          {"class_between_gpus", rating.between_gpus},
          {"class_to_nics", rating.to_nics},
          {"list", channels_json(machine, channels)}};
}

Json seat_json(const Seat& seat) {
  Json trees = Json::array();
  for (const TreeSeat& tree : seat.trees)
    trees.push_back({{"parent", tree.parent}, {"children", tree.children}});
  return {{"previous", seat.previous}, {"next", seat.next}, {"receive_nic", seat.receive_nic},
          {"send_nic", seat.send_nic}, {"trees", trees},    {"tree_nic", seat.tree_nic}};
}

}  // namespace

std::string to_json(const PlanReport& report) {
  const Machine& machine = report.paths.machine();
  const Plan& plan = report.plan;
  Json json = {{"hosts", report.hosts},
               {"domains", plan.hosts},
               {"slowest_host", report.slowest_host},
               {"network_gb_per_s", report.on_network},
               {"rings", rated_json(machine, plan.rings, plan.ring_rating)},
               {"trees", rated_json(machine, plan.trees, plan.tree_rating)},
               {"elapsed_ms", report.elapsed_ms}};
  json["trees"]["bound_gb_per_s"] = plan.tree_rating.moves_data() ? Json(plan.tree_bound) : Json();
  json["trees"]["balanced"] = plan.balanced_trees;
  Json& rings = json["rings"];
  rings["list_on_odd_hosts"] = channels_json(machine, plan.odd_rings);
  rings["bound_gb_per_s"] = plan.ring_rating.moves_data() ? Json(plan.bound.bandwidth) : Json();
  rings["list_on_last_two_hosts"] =
      plan.closing_rings[0].empty() ? Json()
                                    : Json::array({channels_json(machine, plan.closing_rings[0]),
                                                   channels_json(machine, plan.closing_rings[1])});

  rings["optimal"] = plan.optimal;
  rings["bound_reason"] = plan.bound.reason;
  rings["bound_links"] =
      transformed(plan.bound.links, [&](LinkId link) { return link_json(report.paths, link); });
  if (const std::optional<RatedGraphFile>& file = report.graph_file; file && file->rating) {
    json["graph_file"] = rated_json(machine, file->rings, *file->rating);
    json["graph_file"]["bound_gb_per_s"] = file->bound;
    json["graph_file"]["in_rccl"] = {{"channels", file->in_rccl.channels},
                                     {"gb_per_s", file->in_rccl.bandwidth}};
  }
  for (std::size_t rank = 0; rank < report.seats.size(); ++rank) {
    for (const Seat& seat : report.seats[rank]) json["ranks"][rank].push_back(seat_json(seat));
  }
  return report_text(std::move(json));
}

}  // namespace xtopo
