// `xtopo plan`, and its JSON.
#include "plan.hpp"

#include <chrono>

#include "json.hpp"
#include "xtopo/xml.hpp"

namespace xtopo::cli {
namespace {

std::optional<Dev> nic_dev(const Machine& machine, std::optional<std::size_t> nic) {
  return nic ? machine.nics[*nic].dev : std::nullopt;
}

Json channels_json(const Machine& machine, const std::vector<Channel>& channels) {
  Json list = Json::array();
  for (const Channel& channel : channels) {
    Json gpus = Json::array();
    for (const std::size_t gpu : channel.gpus) gpus.push_back(machine.gpus[gpu].dev);
    list.push_back({{"entry_nic", nic_dev(machine, channel.entry)},
                    {"gpus", gpus},
                    {"exit_nic", nic_dev(machine, channel.exit)}});
  }
  return list;
}

Json rated_json(const Machine& machine, const std::vector<Channel>& channels,
                const Rating& rating) {
  return {{"gb_per_s", rating.bandwidth},
          {"channels", channels.size()},
          {"class_between_gpus", rating.between_gpus},
          {"class_to_nics", rating.to_nics},
          {"list", channels_json(machine, channels)}};
}

Json seats_json(const PlanReport& report) {
  Json ranks = Json::array();
  for_each_seat(report, [&](Rank rank, std::size_t /*channel*/, const Seat& seat) {
    Json trees = Json::array();
    for (const TreeSeat& tree : seat.trees)
      trees.push_back({{"parent", tree.parent}, {"children", tree.children}});
    ranks[number(rank)].push_back({{"previous", seat.previous},
                                   {"next", seat.next},
                                   {"receive_nic", seat.receive_nic},
                                   {"send_nic", seat.send_nic},
                                   {"trees", trees},
                                   {"tree_nic", seat.tree_nic}});
  });
  return ranks;
}

Json plan_json(const PlanReport& report, double elapsed_ms) {
  const Machine& machine = report.paths.machine();
  const Plan& plan = report.plan;
  Json json = {{"hosts", plan.hosts},
               {"rings", rated_json(machine, plan.rings, plan.ring_rating)},
               {"trees", rated_json(machine, plan.trees, plan.tree_rating)},
               {"elapsed_ms", elapsed_ms}};
  Json& rings = json["rings"];
  rings["list_on_odd_hosts"] = channels_json(machine, plan.odd_rings);
  rings["bound_gb_per_s"] = plan.bound.bandwidth;
  rings["optimal"] = plan.optimal;
  rings["bound_reason"] = plan.bound.reason;
  rings["bound_links"] = Json::array();
  for (const LinkId link : plan.bound.links)
    rings["bound_links"].push_back(link_json(report.paths, link));
  if (report.theirs.rating)
    json["graph_file"] = rated_json(machine, report.theirs.rings, *report.theirs.rating);
  if (report.list_ranks) json["ranks"] = seats_json(report);
  return json;
}

}  // namespace

void for_each_seat(const PlanReport& report,
                   const std::function<void(Rank, std::size_t, const Seat&)>& visit) {
  constexpr std::size_t kMostSeats = 200'000;
  const std::size_t ranks = report.plan.hosts * report.paths.machine().gpus.size();
  if (ranks * report.plan.rings.size() > kMostSeats)
    throw Error("--ranks", "ranks times channels is above the limit of 200000; use the library");
  for (std::size_t index = 0; index < ranks; ++index) {
    const Rank rank{static_cast<int>(index)};
    for (std::size_t channel = 0; channel < report.plan.rings.size(); ++channel) {
      visit(rank, channel, join_like_hosts(report.paths, report.plan, channel, rank));
    }
  }
}

int plan(const Options& options, const PlanOptions& wanted) {
  const bool for_rccl = wanted.format == "graph-xml" || wanted.format == "rings";
  if (for_rccl) refuse_json(options, "it cannot be combined with --format " + wanted.format);

  const auto start = std::chrono::steady_clock::now();
  const Input input = open_input(options);
  print_diagnostics(input);
  // Somebody who is writing a new graph file does not need the old one to be right.
  const std::optional<GraphFile> theirs =
      wanted.graph_file || !for_rccl ? open_graph_file(input, wanted.graph_file) : std::nullopt;
  const Paths paths(input.machine, input.settings,
                    {wanted.hosts.value_or(theirs && spans_hosts(*theirs) ? 2 : 1)});
  print_diagnostics(paths.graph().findings);
  const Plan plan = make_plan(paths);
  const std::chrono::duration<double, std::milli> elapsed =
      std::chrono::steady_clock::now() - start;

  const PlanReport report{paths, plan, theirs ? theirs->file : "",
                          theirs ? review(paths, *theirs) : GraphReview{}, wanted.list_ranks};
  print_diagnostics(plan.findings);
  print_diagnostics(report.theirs.findings);
  if (!report.theirs.findings.empty()) {
    throw Error(wanted.graph_file.value_or(cite(input.settings, "NCCL_GRAPH_FILE")),
                "this graph file does not fit the job");
  }

  if (const std::optional<std::string>& path = input.settings.graph_dump_file) {
    print_diagnostics(write_dump(*path, write_graph_file(graph_file_of(paths, plan)),
                                 {options.input, wanted.graph_file, input.settings.graph_file}));
  }
  if (for_rccl) {
    print_diagnostics(numbering_caveats(paths, plan));
    const std::string text = wanted.format == "rings"
                                 ? rings_string(paths, plan) + '\n'
                                 : write_graph_file(graph_file_of(paths, plan));
    if (wanted.format != "rings")
      print_diagnostics(rccl_objections(text, options.output.value_or("standard output")));
    write_result(options, text);
  } else if (options.json || wanted.format == "json") {
    write_json(options, plan_json(report, elapsed.count()));
  } else {
    write_result(options,
                 plan_text(report, Style::for_results(options)) + settings_text(input.settings));
  }
  return kFine;
}

}  // namespace xtopo::cli
