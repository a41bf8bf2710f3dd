// set_up() is the whole pipeline. It makes three small gathers over the job, and one of
// descriptions within a domain.
#include "api/setup.hpp"

#include <algorithm>

#include "api/profile.hpp"
#include "topo/description.hpp"
#include "topo/text.hpp"
#include "xtopo/limits.hpp"
#include "xtopo/xml.hpp"

namespace xtopo {
namespace {

Profile profile_of(const Newcomer& self, Rank rank) {
  Profile profile{self.description, rules_in(self.settings)};
  profile.description.gpus.at(0).rank = rank;
  // By content, since each host of a pod may have its own copy.
  profile.rules.push_back(
      {"the hash of NCCL_GRAPH_FILE",
       self.graph_file ? hex(hash_text(write_graph_file(*self.graph_file))) : "unset", ""});
  return profile;
}

Machine gather_domain(Exchange& exchange, std::span<const Rank> members, const Rows& introductions,
                      std::vector<std::byte> own) {
  const auto introduction = [&](Rank rank) {
    return introductions.get<Introduction>(number(rank), sizeof(Envelope));
  };
  for (const Rank member : members)
    own.resize(std::max<std::size_t>(own.size(), introduction(member).profile_size));
  const Rows rows = exchange.gather_among(members, own);

  const auto profile = [&](std::size_t i) {
    return decode(profile_in(rows.row(i), introduction(members[i]), members[i]));
  };
  const Profile first = profile(0);
  std::vector<Machine> descriptions;
  for (std::size_t i = 0; i < members.size(); ++i) {
    Profile next = profile(i);
    require_same_rules(first, next);
    descriptions.push_back(std::move(next.description));
  }
  return fuse(std::move(descriptions));
}

Offer offer_of(const Plan& plan, const Settings& settings) {
  return {plan.ring_rating.bandwidth, static_cast<std::uint32_t>(plan.rings.size()),
          std::min<std::uint32_t>(settings.max_nchannels.value_or(0), kMaxChannels)};
}

std::size_t agree_on_channels(const Roster& roster, const Rows& rows) {
  std::vector<Offer> offers;
  offers.reserve(roster.domains());
  for (int domain = 0; domain < roster.domains(); ++domain)
    offers.push_back(rows.get<Offer>(number(roster.members(domain).front()), sizeof(Envelope)));
  return common_channel_count(offers);
}

Plan fit(const Newcomer& self, const Paths& paths, Plan plan, std::size_t channels) {
  if (self.graph_file && channels % plan.rings.size() != 0)
    throw Error(self.graph_file->file, cat("its ", count_of(plan.rings.size(), "channel"),
                                           " do not divide the job's ", channels));
  return with_channel_count(paths, std::move(plan), channels);
}

Findings dump(const Newcomer& self, const std::optional<std::string>& path, const auto& make_text) {
  return path ? write_dump(*path, make_text(),
                           {self.input, self.settings.topo_file, self.settings.graph_file})
              : Findings{};
}

Findings rail_changes(const Seating& seating, const Settings& settings) {
  const std::optional<int> domain = seating.first_rail_change();
  if (!domain) return {};
  return {{"rails-cross", settings.cross_nic == 0 ? Severity::warning : Severity::note,
           cat("rank ", seating.roster().members(*domain).front()),
           "some rings or trees reach this rank's host on another rail than they set out on",
           "if rails are not connected to each other, set NCCL_CROSS_NIC=0, and give every host "
           "the same GPUs and NICs"}};
}

}  // namespace

Newcomer look_around(int device, const SurveyOptions& options, const Exchange& exchange) {
  auto [settings, machine] = survey(options);
  exchange.report(settings.findings);
  exchange.report(machine.findings);
  const auto own = std::ranges::find(machine.gpus, Rank{device}, &Gpu::rank);
  if (own == machine.gpus.end())
    throw Error(cat("device ", device),
                cat("no such GPU: this process sees ", visible(machine).gpus.size()));

  const std::size_t gpu = own - machine.gpus.begin();
  Newcomer self{std::move(settings), describe(std::move(machine), gpu), {}, options.input};
  if (const std::optional<std::string> text = read_named_file(self.settings, "NCCL_GRAPH_FILE"))
    self.graph_file = read_graph_file(*text, self.settings.graph_file.value_or(""));
  return self;
}

Member set_up(const Group& group, const std::function<Newcomer(const Exchange&)>& arrive) {
  Exchange exchange(group);
  Newcomer self;
  std::vector<std::byte> profile;
  Introduction introduction;
  exchange.attempt([&] {
    self = arrive(exchange);
    profile = encode(profile_of(self, group.rank));
    introduction = introduce(self.description, self.settings, profile);
  });
  const Rows introductions = exchange.gather_one(introduction);
  Roster roster(introductions);
  const int domain = roster.domain_of(group.rank);

  const Settings& settings = self.settings;
  std::optional<Paths> paths;
  Plan plan;
  exchange.attempt([&] {
    paths.emplace(
        gather_domain(exchange, roster.members(domain), introductions, std::move(profile)),
        settings, Job{roster.domains(), group.ranks});
    exchange.report(paths->graph().findings);
    if (group.rank == Rank{settings.topo_dump_file_rank})
      exchange.report(
          dump(self, settings.topo_dump_file, [&] { return write_topology(paths->machine()); }));
    plan = make_plan(*paths);
    if (self.graph_file) plan = follow(*paths, *self.graph_file, std::move(plan));
  });
  const std::size_t channels =
      agree_on_channels(roster, exchange.gather_one(offer_of(plan, settings)));

  std::vector<std::byte> record(Seating::record_size(channels));
  exchange.attempt([&] {
    plan = fit(self, *paths, std::move(plan), channels);
    exchange.report(plan.findings);
    if (group.rank == Rank{settings.graph_dump_file_rank})
      exchange.report(dump(self, settings.graph_dump_file,
                           [&] { return write_graph_file(graph_file_of(*paths, plan)); }));
    record = Seating::record(*paths, plan, domain, paths->gpu_of(group.rank).value());
  });
  Seating seating(std::move(roster), exchange.gather(record), channels);
  exchange.report(rail_changes(seating, settings));
  return {group.rank, std::move(self), std::move(*paths), std::move(plan), std::move(seating)};
}

}  // namespace xtopo
